"""spaCy's text classifiers: the one-token case, where the tag is the class."""

from collections.abc import Sequence

import numpy as np
from spacy.language import Language

from ...neural.encoding import make_docs
from ...registry import predictors
from ...tasc.classifier import PAD
from ...tasc.wrapper import is_tasc, rank_words
from .classes import Classes
from .pipes import Component
from .protocol import Case, Request, Tagged, TargetKind


class TextcatPredictor(Component):
    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        exclusive = nlp.get_pipe_meta(name).factory == "textcat"
        self._classes = Classes(name, self.pipe.labels, exclusive, self.pipe.cfg["threshold"])
        self.cases = self._classes.cases

    @property
    def mask_token(self) -> str | None:
        return PAD if is_tasc(self.pipe.model) else super().mask_token

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        with self.placed(requests) as (docs, _):
            return self._classes.decide(
                self.pipe.model.ops.to_numpy(self.pipe.predict(docs)), requests
            )

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        if not is_tasc(self.pipe.model):
            return super().ranking(case, kind)
        doc = make_docs([case.sentence], self.pipe.vocab)[0]
        return rank_words(self.pipe.model, doc)["alpha" if kind == "attention" else kind]


for _factory in ("textcat", "textcat_multilabel"):
    predictors.register(
        _factory, func=TargetKind(TextcatPredictor, lambda _, doc: doc.cats or None)
    )
