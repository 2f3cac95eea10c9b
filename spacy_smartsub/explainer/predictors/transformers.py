"""A Hugging Face token or text classifier, as the `smartsub_transformers` pipe holds it."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...errors import SmartsubError
from ...registry import predictors
from ...text.sentences import fits, get_sentences
from .classes import Classes
from .context import variant_text
from .ner import entities
from .pipes import break_up, gold_spans
from .protocol import Case, Request, Tagged, TargetKind, Track, in_words, keep_spans_open
from .variants import unchanged


class TransformersPredictor:
    def __init__(self, nlp: Language, name: str) -> None:
        self._name, self._pipe = name, cast(Any, nlp.get_pipe(name))
        self._model = model = self._pipe.classifier
        self._classes = Classes(
            name, [] if model.tags_words else model.labels, model.exclusive, 0.5
        )
        self.mask_token = model.tokenizer.mask_token

    def cases(self, doc: Doc) -> list[Case]:
        if not self._model.tags_words:
            return self._classes.cases(doc)
        spans, gold = [(e.label_, e.start, e.end) for e in doc.ents], gold_spans(doc, self._name)
        return [
            Case(s.as_written(), [Track(self._model.tagset, in_words(s, spans), wanted)])
            for s in filter(fits, get_sentences(doc, unbroken=[span[1:] for span in spans]))
            for wanted in [None if gold is None else in_words(s, gold)]
        ]

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        masked = any(variant.masks for _, variant in requests)
        special = self._model.tokenizer.all_special_tokens if masked else []
        texts = [variant_text(case.sentence, break_up(v, special)) for case, v in requests]
        outputs = self._model.predict(*zip(*texts, strict=True), masked=masked)
        if not self._model.tags_words:
            return self._classes.decide(np.stack(outputs), requests)
        decoded = zip(outputs, list(map(self._pipe.decode, outputs)), requests, strict=True)
        return [[(keep_spans_open(chances, request), tags)] for chances, tags, request in decoded]

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        if kind != "attention":
            raise SmartsubError(f"The method {kind!r} needs a textcat built on TaSc.")
        return self._model.attention(*variant_text(case.sentence, unchanged(case.sentence)))


def _gold(pipe: Any, doc: Doc) -> Any:
    return entities(pipe, doc) if pipe.classifier.tags_words else doc.cats or None


predictors.register(
    "smartsub_transformers", func=TargetKind(TransformersPredictor, _gold, lambda pipe: True)
)
