"""The encoder that gives words their vectors for choosing, and the tagger that goes with it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
import spacy
import torch
from spacy.language import Language
from torch.nn.functional import embedding_bag

from ...errors import SmartsubError
from ...neural.encoding import encode, find_listeners, find_transformer, make_docs
from ...neural.modes import one_thread
from ...srl.component import SemanticRoleLabeller
from ...srl.inference import Reading
from ...text.sentences import Sentence, Words, clean_word

# (part of speech, fine-grained tag)
WordClass = tuple[str, str]
_FINGERPRINTS: WeakKeyDictionary[Any, tuple[list[float], np.ndarray]] = WeakKeyDictionary()


@dataclass(frozen=True)
class Text:
    words: Sequence[str]
    spaces: Sequence[bool]


@lru_cache(maxsize=20_000)
def _pieces(tokenizer: Any, word: str) -> np.ndarray:
    return np.array(tokenizer(f" {word}", add_special_tokens=False)["input_ids"] or [0])


class WordEncoder:
    """The encoder in or of one pipeline component."""

    def __init__(self, pipe: Any) -> None:
        self.pipe = pipe
        has_sublayer = not hasattr(pipe, "add_listener")
        self._model = pipe.model.get_ref("tok2vec") if has_sublayer else pipe.model

    @property
    def name(self) -> str:
        transformer = find_transformer(self._model)
        return f"{self.pipe.name} ({transformer.attrs['name']})" if transformer else self.pipe.name

    @property
    def _srl(self) -> SemanticRoleLabeller | None:
        return self.pipe if isinstance(self.pipe, SemanticRoleLabeller) else None

    @property
    def is_ready(self) -> bool:
        """Whether it has weights, or can load them."""
        if self._srl is not None:
            return bool(self._srl.cfg["pretrained"] or self._srl.model.shims)
        if (transformer := find_transformer(self._model)) is not None:
            return transformer.attrs["has_transformer"]
        return any(node.has_param(name) for node in self._model.walk() for name in node.param_names)

    def vectors(self, sentences: Sequence[Words]) -> np.ndarray:
        """RETURNS: (n_words, width) for all the sentences in a row, averaged over pieces."""
        if self._srl is not None:
            self._srl.load()
        cleaned = [Text([clean_word(word) for word in s.words], s.spaces) for s in sentences]
        model = self._model
        if "set_transformer" in model.attrs:
            from spacy_transformers.layers import trfs2arrays
            from thinc.api import reduce_mean

            outputs = model.predict(make_docs(cleaned, self.pipe.vocab)).doc_data
            vectors = model.ops.xp.concatenate(trfs2arrays(reduce_mean(), 1.0).predict(outputs))
        else:
            vectors = encode(model, self.pipe.vocab, cleaned)[0]
        return model.ops.to_numpy(vectors)

    def count_pieces(self, word: str) -> int:
        transformer = find_transformer(self._model)
        return len(_pieces(transformer.tokenizer, word)) if transformer else 1

    def embeddings(self, words: Sequence[str]) -> np.ndarray | None:
        """(n_words, width): what a transformer reads, averaged over pieces. None without one."""
        if (transformer := find_transformer(self._model)) is None:
            return None
        tokenizer, table = transformer.tokenizer, transformer.transformer.get_input_embeddings()
        bags = [_pieces(tokenizer, word) for word in words]
        rows = table.weight.detach()[torch.from_numpy(np.concatenate(bags))].cpu().double()
        starts = torch.tensor([0, *map(len, bags[:-1])]).cumsum(0)
        return embedding_bag(torch.arange(len(rows)), rows, starts, mode="mean").numpy()

    @property
    def can_tag(self) -> bool:
        return self._srl is not None and bool(self._srl.label_data["word_classes"])

    def tag(self, vectors: np.ndarray, sentences: Sequence[Words]) -> list[list[WordClass]]:
        if self._srl is None or not self.can_tag:
            raise SmartsubError(
                "The text has no parts of speech, and the encoder of the candidate table cannot "
                "tag. Put a component that sets token.pos_ before the explainer."
            )
        on_device = self._model.ops.asarray(vectors)
        return Reading(self._srl.head, self._srl.schema, on_device, sentences).word_classes

    def fingerprint(self) -> np.ndarray:
        """Its vectors for a fixed sentence. They are computed again only if the weights changed."""
        if self._srl is not None:
            self._srl.load()
        stamp = self._stamp()
        if (known := _FINGERPRINTS.get(self.pipe)) is None or known[0] != stamp:
            with one_thread():
                vectors = self.vectors([Text(["Rain", "fills", "rivers"], [True, True, False])])
            known = _FINGERPRINTS[self.pipe] = stamp, vectors
        return known[1]

    def _stamp(self) -> list[float]:
        """A number from each array of weights. Training or loading moves some of them."""
        nodes = list(self._model.walk())
        arrays = [n.get_param(name) for n in nodes for name in n.param_names if n.has_param(name)]
        modules = [shim._model for node in nodes for shim in node.shims if shim._model is not None]
        arrays += [weight.detach() for module in modules for weight in module.parameters()]
        return [float(array.reshape(-1)[:256].sum()) for array in arrays]

    def matches(self, fingerprint: np.ndarray) -> bool:
        current = self.fingerprint()
        tolerance = 0.005 * np.linalg.norm(fingerprint)
        return (
            current.shape == fingerprint.shape
            and np.linalg.norm(current - fingerprint) <= tolerance
        )


def stored_classes(sentence: Sentence) -> list[WordClass] | None:
    """The Doc's own tags, if it has any here."""
    tokens = [sentence.doc[i] for i in sentence.indices]
    if not any(token.pos for token in tokens):
        return None
    return [(token.pos_, token.tag_ or str(token.morph)) for token in tokens]


def pipeline_encoders(nlp: Language) -> Iterator[WordEncoder]:
    """Each encoder that a component owns or is, `srl`'s first."""
    pipes = [pipe for _, pipe in nlp.pipeline]
    for pipe in sorted(pipes, key=lambda pipe: not isinstance(pipe, SemanticRoleLabeller)):
        if hasattr(pipe, "add_listener"):
            yield WordEncoder(pipe)
        elif (model := getattr(pipe, "model", None)) is not None and hasattr(model, "has_ref"):
            # The parser's "tok2vec" ends in its own state layers, and gives no word vectors.
            usable = model.has_ref("tok2vec") and not hasattr(pipe, "moves")
            if usable and not find_listeners(model):
                yield WordEncoder(pipe)


def blank_default_encoder(base_encoder: str | None = None) -> WordEncoder:
    return WordEncoder(spacy.blank("en").add_pipe("srl", config={"base_encoder": base_encoder}))


default_encoder = cache(blank_default_encoder)
