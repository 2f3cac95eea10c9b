"""Reading sentences in the number format that the setting `precision` asks for."""

from collections.abc import Callable, Sequence
from functools import partial
from threading import Lock
from typing import Any, TypeVar

import torch
from spacy.vocab import Vocab
from thinc.api import Model
from torch import nn

from ..errors import SmartsubError
from ..neural.encoding import encode, find_transformer
from ..neural.pieces import cut_into_pieces
from ..neural.windows import sentence_windows
from ..text.sentences import Words
from .labels import Labels
from .network import Head
from .reader import Reader

PRECISIONS = ("auto", "float32", "int8")
Module = TypeVar("Module", bound=nn.Module)


def why_not_int8(tok2vec: Model) -> str | None:
    layer = find_transformer(tok2vec)
    config = layer.transformer.config if layer is not None else None
    if (
        config is None
        or config.model_type not in ("bert", "roberta")
        or config.hidden_act != "gelu"
    ):
        return "needs an srl with a BERT or RoBERTa encoder of its own."
    if layer.transformer.device.type != "cpu":
        return "runs on the CPU only. On a GPU, keep float32."
    return None


class Int8Copies:
    """Made on first use, and again whenever the weights have changed."""

    def __init__(self) -> None:
        self._made: dict[str, tuple[list[tuple[int, float]], Any]] = {}

    def _get(self, name: str, module: nn.Module, make: Callable[[], Module]) -> Module:
        # A fused optimiser leaves the version as it was, but moves the biases.
        versions = [(p._version, p.dim() == 1 and p.sum().item()) for p in module.parameters()]
        if name not in self._made or self._made[name][0] != versions:
            self._made[name] = versions, make()
        return self._made[name][1]

    @torch.no_grad()
    def reader(
        self, precision: str, tok2vec: Model, head: Head, labels: Labels, vocab: Vocab
    ) -> Reader:
        def through_thinc(sentences: Sequence[Words]) -> Any:
            return encode(tok2vec, vocab, sentences)[0]

        reason = why_not_int8(tok2vec)
        if reason and precision == "int8":
            raise SmartsubError(f"precision='int8' {reason}")
        if reason or precision == "float32":
            return Reader(head, labels, through_thinc)
        from ..neural.int8_encoder import Int8Encoder
        from .int8_head import int8_head

        layer, tokenising = find_transformer(tok2vec), Lock()
        encoder = self._get("encoder", layer.transformer, partial(Int8Encoder, layer.transformer))
        head = self._get("head", head, partial(int8_head, head))

        def directly(sentences: Sequence[Words]) -> Any:
            with tokenising:
                pieces = cut_into_pieces(layer.tokenizer, sentences)
            return pieces.run(encoder)

        if _is_plain(tok2vec, layer):
            return Reader(head, labels, directly, is_shareable=True)

        def installed(sentences: Sequence[Words]) -> Any:
            with encoder.installed(layer):
                return through_thinc(sentences)

        return Reader(head, labels, installed)


def _is_plain(tok2vec: Model, layer: Any) -> bool:
    """Whether words get their vectors as in the shipped models."""
    takes_mean = any(node.name == "reduce_mean" for node in tok2vec.walk())
    return takes_mean and layer.attrs["get_spans"] is sentence_windows and layer.tokenizer.is_fast
