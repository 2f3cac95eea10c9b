"""Which predictions to explain."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..annotation.frames import STATED, current_spans, read_frames
from ..annotation.roles import normalise_role
from ..text.inflection import possible_lemmas
from ..text.sentences import Sentence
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
        # Most frames are stated, which needs no explaining unless it is wrong or asked for.
        is_plain = label == STATED and prediction.predicate and prediction.mended is None
        if is_plain and self.labels is None:
            return False
        if self.predicates is not None:
            place = prediction.predicate
            word = spell_predicate(sentence.words, *place) if place else ""
            names = {n for w in self.predicates for n in (spell_predicate([w], 0, 1), w.lower())}
            if not names & {*possible_lemmas(word), *_frame_lemmas(sentence, place)}:
                return False
        if SPANS_KEY not in sentence.doc.spans:
            return True
        return any(
            sentence.to_words(span.start, span.end) == prediction.words
            and span.label_ in ("", label)
            for span in current_spans(sentence.doc.spans[SPANS_KEY])
        )


def _frame_lemmas(sentence: Sentence, place: tuple[int, int] | None) -> set[str]:
    """ "inhibit" for "inhibition"."""
    frames = read_frames(sentence.doc) if place else []
    start = sentence.indices[place[0]] if place else None
    return {
        name
        for f in frames
        if f.predicate.start == start
        for name in (f.lemma, f.predicate.text.lower())
    }
