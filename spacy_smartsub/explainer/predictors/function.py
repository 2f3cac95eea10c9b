"""Any tagger or classifier, given as a plain function."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ...errors import SmartsubError
from ...text.bio import LabelledSpan, TagSet
from ...text.sentences import Sentence, fits
from .classes import Classes
from .context import variant_text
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
        weights = _as_array(self.attention(list(case.sentence.words)))
        if weights.shape != (len(case.sentence),) * 2:
            raise SmartsubError(
                f"`attention` returned the shape {weights.shape} for {len(case.sentence)} words."
            )
        return weights


@dataclass
class FunctionClassifier:
    """function: maps a list of texts to (n_texts, n_classes) probabilities."""

    function: Callable[[list[str]], Any]
    classes: Classes
    mask_token: str | None = "[MASK]"

    def cases(self, doc: Doc) -> list[Case]:
        doc.cats = dict(zip(self.classes.labels, self._score([doc.text])[0].tolist(), strict=True))
        return self.classes.cases(doc)

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        texts = [variant_text(case.sentence, variant)[0] for case, variant in requests]
        return self.classes.decide(self._score(texts), requests)

    def _score(self, texts: list[str]) -> np.ndarray:
        scores, shape = _as_array(self.function(texts)), (len(texts), len(self.classes.labels))
        if scores.shape != shape:
            raise SmartsubError(
                f"`predict` returned the shape {scores.shape} for {shape[0]} texts and {shape[1]} "
                "classes. A tagger's `labels` are BIO tags, such as ['O', 'B-PER', 'I-PER']."
            )
        return _checked(scores, shape)

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        raise SmartsubError(f"The method {kind!r} needs a model's insides, which a function hides.")


def _as_array(output: Any) -> np.ndarray:
    return np.asarray(
        output.detach().cpu().double() if hasattr(output, "detach") else output, dtype=float
    )


def _checked(output: Any, shape: tuple[int, int]) -> np.ndarray:
    array = _as_array(output)
    if array.shape != shape:
        raise SmartsubError(
            f"`predict` returned the shape {array.shape} for {shape[0]} words and {shape[1]} "
            "labels. It must give one row a word, not a word piece."
        )
    if not ((array >= -1e-6).all() and np.allclose(array.sum(axis=1), 1, atol=0.02)):
        raise SmartsubError(
            "`predict` returned rows that are not probabilities: each must be finite, not "
            "negative, and sum to 1. Apply a softmax to logits."
        )
    return array
