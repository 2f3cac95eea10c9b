"""The `smartsub_transformers` pipe."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import compile_infix_regex, compile_prefix_regex, filter_spans

from ..corpus.metadata import get_metadata
from ..corpus.records import PAIR_GAP, PAIR_KEY
from ..errors import SmartsubError
from ..neural.turns import take_turn
from ..pretrained import FUNCTION
from ..text.bio import LabelledSpan
from .batches import Texts
from .classifiers import Classifier, check_answer
from .opening import Model, fetch

# Chinese and Japanese have no spaces, so each of their characters is a token.
_IDEOGRAPH = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff1f]"


class TransformersPipe:
    """Sets `doc.ents` or `doc.cats` to the model's answer for the whole text.

    source: the model's name or folder. A saved pipeline keeps that, and not the weights.
    threshold: for a model that gives one number, where its answer counts as changed.
    """

    def __init__(
        self,
        name: str,
        source: str | None,
        classes: Sequence[str] | None = None,
        threshold: float | None = None,
    ) -> None:
        if (source or "").startswith(FUNCTION):
            raise SmartsubError("A config cannot name a function: loading it would run its code.")
        self.name, self.source, self.classes, self.threshold = name, source, classes, threshold
        self._external: Model | None = None

    @property
    def external(self) -> Model:
        with take_turn():
            if self._external is None:
                self._external = fetch(self.source or "", self.classes, None)
            return self._external

    @external.setter
    def external(self, model: Model) -> None:
        self._external = model

    def __call__(self, doc: Doc) -> Doc:
        model, texts = self.external, texts_of(doc)
        if not doc.text.strip():
            return doc
        with take_turn():
            if isinstance(model, Classifier):
                scores = model.score([texts])[0]
                check_answer(model, texts, scores)
                doc.cats = dict(zip(model.labels, scores.tolist(), strict=True))
            else:
                spans = model.find([texts])[0][0]
                model.check(texts, spans)
                shift = len(PAIR_GAP) * (len(texts) > 1)
                _set_entities(doc, [(label, a + shift, b + shift) for label, a, b in spans])
        return doc


def texts_of(doc: Doc) -> Texts:
    start = get_metadata(doc).get(PAIR_KEY)
    return (doc.text,) if start is None else (doc.text[: start - len(PAIR_GAP)], doc.text[start:])


def _set_entities(doc: Doc, spans: Sequence[LabelledSpan]) -> None:
    """A token that holds a span's edge is split there: the model's span is the one to explain."""
    text, edges = doc.text, {edge for span in spans for edge in span[1:]}
    with doc.retokenize() as retokenizer:
        for token in (token for token in doc if not token.is_space):
            if cuts := [i for i in range(1, len(token)) if token.idx + i in edges]:
                parts = [token.text[a:b] for a, b in pairwise([0, *cuts, len(token)])]
                retokenizer.split(token, parts, heads=[(token, k) for k in range(len(parts))])
    entities = []
    for label, start, end in spans:
        start += len(text[start:end]) - len(text[start:end].lstrip())
        entities.append(doc.char_span(start, end, label, alignment_mode="expand"))
    doc.ents = filter_spans(span for span in entities if span is not None and len(span))


def widen_tokenizer(nlp: Language) -> Language:
    """For other people's models, whose text may be in any language, or hold "@names"."""
    infixes = [*(nlp.Defaults.infixes or ()), _IDEOGRAPH]
    prefixes = [*(nlp.Defaults.prefixes or ()), "@"]
    tokenizer: Any = nlp.tokenizer
    tokenizer.infix_finditer = compile_infix_regex(infixes).finditer
    tokenizer.prefix_search = compile_prefix_regex(prefixes).search
    return nlp
