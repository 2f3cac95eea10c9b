"""What every predictor provides."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
from spacy.tokens import Doc

from ...text.bio import LabelledSpan, TagSet
from ...text.sentences import Sentence
from .variants import Variant

# Probabilities (n_rows, n_tags), and decoded tags (n_rows,).
Tagged = tuple[np.ndarray, np.ndarray]


@dataclass
class Layer:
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
    # Whether the layer's own spans are predicates.
    finds_predicates: bool = False
    # What the predictor needs to compute this layer again.
    query: Any = None


@dataclass(eq=False)
class Case:
    """One sentence, and the predictions in it."""

    sentence: Sentence
    layers: list[Layer] = field(default_factory=list)


Request = tuple[Case, Variant]


class Predictor(Protocol):
    @property
    def mask_token(self) -> str | None: ...

    def cases(self, doc: Doc) -> list[Case]:
        """The predictions that the model left on `doc`, with any gold."""

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        """For each request and each layer of its case, a row for each of the variant's words
        (one row for a unit). None stands for a layer of nothing but O. No variant is empty.
        """

    def weights(self, case: Case, kind: str) -> np.ndarray:
        """The model's own weights on the words, such as "attention".

        RETURNS: (n_words, n_words) from each word to each, or (n_words,) for a classifier.
        """


def in_words(sentence: Sentence, spans: Iterable[LabelledSpan]) -> list[LabelledSpan]:
    """Token ranges as word ranges, without those outside the sentence."""
    located = ((label, *sentence.to_words(start, end)) for label, start, end in spans)
    return [span for span in located if span[1] < span[2]]
