"""Which predictions to explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..annotation.frames import current_spans
from ..annotation.roles import normalise_role
from ..text.inflection import possible_lemmas
from ..text.terms import spell_predicate
from .predictors.protocol import Case
from .scoring.task import Prediction

SPANS_KEY = "smartsub_spans"


@dataclass(frozen=True)
class Selection:
    """labels: roles, entity types or classes. predicates: words or their lemmas.

    A Doc's `spans["smartsub_spans"]`, if set, narrows the choice to those spans.
    """

    labels: Sequence[str] | None = None
    predicates: Sequence[str] | None = None

    def __call__(self, case: Case, prediction: Prediction) -> bool:
        sentence, label = case.sentence, prediction.span[0]
        if self.labels is not None and label not in {
            *self.labels,
            *map(normalise_role, self.labels),
        }:
            return False
        if self.predicates is not None:
            place = prediction.predicate
            word = spell_predicate(sentence.words, *place) if place else ""
            names = {spell_predicate([wanted], 0, 1) for wanted in self.predicates}
            if not names & set(possible_lemmas(word)):
                return False
        if SPANS_KEY not in sentence.doc.spans:
            return True
        return any(
            sentence.to_words(span.start, span.end) == prediction.words
            and span.label_ in ("", label)
            for span in current_spans(sentence.doc.spans[SPANS_KEY])
        )
