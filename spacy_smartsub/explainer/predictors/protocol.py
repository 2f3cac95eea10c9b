"""What every predictor provides."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc, Span

from ...text.bio import LabelledSpan, TagSet
from ...text.sentences import Sentence
from ..scoring.formulas import log_odds
from .variants import Variant

# Probabilities (n_rows, n_tags), and decoded tags (n_rows,).
Tagged = tuple[np.ndarray, np.ndarray]


@dataclass(eq=False)
class Track:
    """One sequence of tags over a sentence. Offsets count the sentence's words."""

    tagset: TagSet
    spans: list[LabelledSpan]
    gold: list[LabelledSpan] | None = None
    # If False, a span with no gold counterpart is unknown and not wrong.
    gold_complete: bool = True
    # Set for a frame: its predicate.
    predicate: tuple[int, int] | None = None
    # Set for a classifier's decision: the words that its one row stands for.
    unit: tuple[int, int] | None = None
    # Whether the track's own spans are predicates.
    finds_predicates: bool = False
    # Whether a span may move, as an argument or an answer does, and still be the same prediction.
    may_move: bool = False
    # What the predictor needs to compute this track again.
    query: Any = None
    # The rest differ only for a plain score, whose "probability" is the score itself.
    # -1 if the score lies under its threshold, so that raising it is what changes the answer.
    lean: int = 1
    # -1 if the gold tag's probability rises where the score moves away from the gold score.
    useful: int = 1
    # (probabilities, tags) -> each token's log-odds
    odds: Callable[[np.ndarray, np.ndarray], np.ndarray] = log_odds

    def __post_init__(self) -> None:
        self.may_move |= self.predicate is not None


@dataclass(eq=False)
class Case:
    """One sentence, and the predictions in it."""

    sentence: Sentence
    tracks: list[Track] = field(default_factory=list)
    # In a long text, the only words worth scoring; empty for all.
    focus: Collection[int] = ()
    # Of a pair of texts, the words of the shorter. They stay while the other is read in passages.
    pinned: Collection[int] = ()


Request = tuple[Case, Variant]


class Predictor(Protocol):
    """It may also have `batch_words`: how many words it wants in one call of `predict`; and
    `model_name`, for a page's heading.
    """

    @property
    def mask_token(self) -> str | None: ...

    def cases(self, doc: Doc) -> list[Case]:
        """The predictions that the model left on `doc`, with any gold."""

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        """For each request and each track of its case, a row for each of the variant's words
        (one row for a unit). None stands for a track of nothing but O. No variant is empty.
        """

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        """The model's own weights on the words, such as "attention".

        RETURNS: (n_words, n_words) from each word to each, or (n_words,) for a classifier.
        """


def in_words(sentence: Sentence, spans: Iterable[LabelledSpan]) -> list[LabelledSpan]:
    """Token ranges as word ranges, without those outside the sentence."""
    located = ((label, *sentence.to_words(start, end)) for label, start, end in spans)
    return [span for span in located if span[1] < span[2]]


def _has_weights(pipe: Any) -> bool:
    nodes = list(pipe.model.walk())
    parameters = [node.has_param(name) for node in nodes for name in node.param_names]
    return bool(pipe.labels) and (
        any(parameters) or any(shim._model is not None for node in nodes for shim in node.shims)
    )


@dataclass(frozen=True)
class TargetKind:
    """All that the rest of the package knows about explaining one kind of component.

    predictor: makes one from the pipeline and the component's name.
    gold: from the component and an annotated Doc, its spans or its classes; None if it has none.
    is_trained: asked of the component.
    """

    predictor: Callable[[Language, str], Predictor]
    gold: Callable[[Any, Doc], Sequence[Span] | Mapping[str, float] | None]
    is_trained: Callable[[Any], bool] = _has_weights


def keep_spans_open(probabilities: np.ndarray, request: Request) -> np.ndarray:
    """For a tagger of one track that may open a span with I: read those words as B, in place."""
    (track,), variant = request[0].tracks, request[1]
    for label, start, _ in track.spans:
        if place := variant.locate(start, start + 1):
            track.tagset.keep_open(probabilities, place[0], label)
    return probabilities
