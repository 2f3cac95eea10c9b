"""The `smartsub_transformers` pipe."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..neural.turns import take_turn
from ..text.sentences import Sentence, get_sentences
from .model import Classifier


class TransformersPipe:
    """Sets `doc.ents` from a token classifier, sentence by sentence, or `doc.cats`.

    source: the model's name or folder. A saved pipeline keeps that, and not the weights.
    """

    def __init__(self, name: str, source: str | None) -> None:
        self.name, self.source = name, source
        self._classifier: Classifier | None = None

    @property
    def classifier(self) -> Classifier:
        with take_turn():
            if self._classifier is None:
                self._classifier = Classifier.fetch(self.source or "")
            return self._classifier

    @classifier.setter
    def classifier(self, classifier: Classifier) -> None:
        self._classifier = classifier

    def decode(self, chances: np.ndarray) -> np.ndarray:
        """chances: (n_words, n_tags). An I that opens a span becomes B there too."""
        self.classifier.tagset.open_spans(chances[None])
        return self.classifier.tagset.decode(chances[None], np.array([len(chances)]))[0]

    def __call__(self, doc: Doc) -> Doc:
        model = self.classifier
        whole = [Sentence.from_range(doc, 0, len(doc))]
        sentences = get_sentences(doc) if model.tags_words else [s for s in whole if s.words]
        if not sentences:
            return doc
        with take_turn():
            outputs = model.predict([s.span.text for s in sentences], list(map(_bounds, sentences)))
        if model.tags_words:
            doc.ents = list(self._entities(sentences, outputs))
        else:
            doc.cats = dict(zip(model.labels, outputs[0].tolist(), strict=True))
        return doc

    def _entities(self, sentences: Sequence[Sentence], outputs: Any) -> Iterator[Span]:
        for sentence, chances in zip(sentences, outputs, strict=True):
            for label, start, end in self.classifier.tagset.spans(self.decode(chances)):
                yield Span(sentence.doc, *sentence.to_tokens(start, end), label)


def _bounds(sentence: Sentence) -> list[tuple[int, int]]:
    tokens, start = [sentence.doc[i] for i in sentence.indices], sentence.span.start_char
    return [(token.idx - start, token.idx - start + len(token)) for token in tokens]
