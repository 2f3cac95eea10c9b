"""A BERT or RoBERTa encoder in int8.

Sequences run unpadded, since rounding to 8 bits would magnify the noise that padding adds.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from torch import Tensor, nn

from .graphs import RUNTIME, Graph, Program

# So many pieces' states stay in a core's cache from one operator to the next.
_RUN_PIECES = 256


def _export(module: Any) -> Program:
    """The layers, from embeddings (batch, n_pieces, width) to the last states."""
    graph, states = Graph(), "embeddings"

    def add(states: str, update: str, norm: nn.LayerNorm) -> str:
        total = graph("Add", states, update)
        return graph("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    for layer in module.encoder.layer:
        attention, output = layer.attention.self, layer.attention.output
        inputs = graph.linear(states, attention.query, attention.key, attention.value)
        heads = module.config.num_attention_heads
        context = graph("MultiHeadAttention", *inputs, num_heads=heads, domain=RUNTIME)
        states = add(states, graph.linear(context, output.dense)[0], output.LayerNorm)
        (hidden,) = graph.linear(states, layer.intermediate.dense)
        (update,) = graph.linear(graph("Gelu", hidden, domain=RUNTIME), layer.output.dense)
        states = add(states, update, layer.output.LayerNorm)
    return graph.finish({"embeddings": np.float32}, states)


class Int8Encoder(nn.Module):
    """Stands in for the module of a spacy-transformers layer, for prediction only."""

    def __init__(self, layer: Any) -> None:
        super().__init__()
        module = layer.transformer
        self.config, self.device, self.embeddings = module.config, module.device, module.embeddings
        self._shim = layer.layers[0].shims[0]
        self._layers = _export(module)

    @contextmanager
    def installed(self) -> Iterator[None]:
        original, self._shim._model = self._shim._model, self
        try:
            yield
        finally:
            self._shim._model = original

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Tensor) -> Any:
        from transformers.modeling_outputs import BaseModelOutput

        states = self.embeddings.eval()(input_ids=input_ids.long())
        lengths = attention_mask.sum(dim=1).long()
        for length in lengths.unique().tolist():
            for rows in (lengths == length).nonzero()[:, 0].split(max(1, _RUN_PIECES // length)):
                states[rows, :length] = self._layers(embeddings=states[rows, :length])
        return BaseModelOutput(last_hidden_state=states)
