"""Which predictions to explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..annotation.frames import current_spans
from ..annotation.roles import normalise_role
from ..text.inflection import possible_lemmas
from .predictors.base import Case
from .scoring.task import Subject

SPANS_KEY = "smartsub_spans"


@dataclass(frozen=True)
class Selection:
    """labels: roles, entity types or classes. predicates: words or their lemmas.

    A Doc's `spans["smartsub_spans"]`, if set, narrows the choice to those spans.
    """

    labels: Sequence[str] | None = None
    predicates: Sequence[str] | None = None

    def __call__(self, case: Case, subject: Subject) -> bool:
        sentence, label = case.sentence, subject.span[0]
        if self.labels is not None and label not in {
            *self.labels,
            *map(normalise_role, self.labels),
        }:
            return False
        if self.predicates is not None:
            word = sentence.words[subject.predicate[0]].lower() if subject.predicate else ""
            if not {wanted.lower() for wanted in self.predicates} & set(possible_lemmas(word)):
                return False
        if SPANS_KEY not in sentence.doc.spans:
            return True
        return any(
            sentence.to_words(span.start, span.end) == subject.words and span.label_ in ("", label)
            for span in current_spans(sentence.doc.spans[SPANS_KEY])
        )
