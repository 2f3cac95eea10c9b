"""spaCy's text classifiers: the one-token case, where the tag is the class."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...errors import SmartsubError
from ...tasc.architecture import is_tasc, rank_words
from ...tasc.network import PAD
from ...text.bio import TagSet
from ...text.sentences import Sentence, fits
from .base import Case, Layer, Request, Tagged
from .decisions import decision_layer, two_tags
from .pipes import Component
from .variants import unchanged


class TextcatPredictor(Component):
    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.labels = list(self.pipe.labels)
        self.exclusive = nlp.get_pipe_meta(name).factory == "textcat"
        # O is the class of a text with every word deleted.
        self.tagset = TagSet(["O", *(f"B-{label}" for label in self.labels)])
        self.threshold = self.pipe.cfg["threshold"]

    @property
    def mask_token(self) -> str | None:
        return PAD if is_tasc(self.pipe.model) else super().mask_token

    def cases(self, doc: Doc) -> list[Case]:
        sentence = Sentence.from_range(doc, 0, len(doc)).as_written()
        if not sentence.words or not fits(sentence):
            return []
        if any(label not in doc.cats for label in self.labels):
            raise SmartsubError(
                f"The Doc has no categories. Run {self.name!r} before the explainer."
            )
        whole, gold = (0, len(sentence)), doc._.cats_gold or {}
        if self.exclusive:
            best = max(self.labels, key=doc.cats.__getitem__)
            wanted = [(label, 0, 1) for label, value in gold.items() if value >= 0.5][:1]
            return [
                Case(sentence, [Layer(self.tagset, [(best, 0, 1)], wanted or None, unit=whole)])
            ]
        layers = [
            decision_layer(
                label,
                whole,
                predicted=doc.cats[label] >= self.threshold,
                gold=gold[label] >= 0.5 if label in gold else None,
            )
            for label in self.labels
        ]
        return [Case(sentence, layers)]

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        with self.real_masks([variant for _, variant in requests]) as variants:
            scores = self.pipe.model.ops.to_numpy(self.pipe.predict(self.encode(variants)))
        if self.exclusive:
            padded = np.pad(scores, ((0, 0), (1, 0)))[:, None]
            return [[(row, row.argmax(axis=1))] for row in padded]
        return [
            [
                two_tags(score, score >= self.threshold)
                for score in (row[self.labels.index(layer.query)] for layer in case.layers)
            ]
            for row, (case, _) in zip(scores, requests, strict=True)
        ]

    def weights(self, case: Case, kind: str) -> np.ndarray:
        if not is_tasc(self.pipe.model):
            return super().weights(case, kind)
        doc = self.encode([unchanged(case.sentence)])[0]
        return rank_words(self.pipe.model, doc)["alpha" if kind == "attention" else kind]
