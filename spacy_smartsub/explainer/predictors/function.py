"""Any tagger, given as a plain function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...errors import SmartsubError
from ...external.classifiers import as_array, check_probabilities
from ...text.bio import LabelledSpan, TagSet
from ...text.sentences import Sentence, fits
from .protocol import Case, Request, Tagged, Track, in_words, keep_spans_open
from .variants import unchanged

Predict = Callable[[list[list[str]]], Sequence[Any]]


@dataclass
class FunctionPredictor:
    function: Predict
    tagset: TagSet
    gold: list[LabelledSpan] | None = None
    attention: Callable[[list[str]], Any] | None = None
    mask_token: str | None = "[MASK]"
    # Its model may never have met that token, so `smart` uses real words only.
    reads_masks = False

    def cases(self, doc: Doc) -> list[Case]:
        sentence = Sentence.from_range(doc, 0, len(doc)).as_written()
        if not sentence.words or not fits(sentence):
            return []
        gold = None if self.gold is None else in_words(sentence, self.gold)
        tags = self._tag([unchanged(sentence).words])[0][1]
        return [Case(sentence, [Track(self.tagset, self.tagset.spans(tags), gold)])]

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        outputs = zip(self._tag([v.words for _, v in requests]), requests, strict=True)
        return [[(keep_spans_open(chances, request), tags)] for (chances, tags), request in outputs]

    def _tag(self, sentences: Sequence[Sequence[str]]) -> list[Tagged]:
        outputs = list(self.function([list(words) for words in sentences]))
        if len(outputs) != len(sentences):
            raise SmartsubError(
                f"`predict` returned {len(outputs)} arrays for {len(sentences)} word lists."
            )
        lengths = np.array([len(words) for words in sentences])
        padded = np.zeros((len(sentences), lengths.max(), len(self.tagset)))
        for i, output in enumerate(outputs):
            padded[i, : lengths[i]] = _checked(output, (int(lengths[i]), len(self.tagset)))
        self.tagset.open_spans(padded)
        tags = self.tagset.decode(padded, lengths)
        return [(padded[i, :n], tags[i, :n]) for i, n in enumerate(lengths)]

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        if kind != "attention" or self.attention is None:
            raise SmartsubError(
                f"The method {kind!r} needs a model's insides. A plain function can offer only "
                "'attention': pass attention=, which maps a word list to a (words x words) array."
            )
        weights = as_array(self.attention(list(case.sentence.words)))
        if weights.shape != (len(case.sentence),) * 2:
            raise SmartsubError(
                f"`attention` returned the shape {weights.shape} for {len(case.sentence)} words."
            )
        return weights


def _checked(output: Any, shape: tuple[int, int]) -> np.ndarray:
    array = as_array(output)
    if array.shape != shape:
        raise SmartsubError(
            f"`predict` returned the shape {array.shape} for {shape[0]} words and {shape[1]} "
            "labels. It must give one row a word, not a word piece."
        )
    check_probabilities(array)
    return array
