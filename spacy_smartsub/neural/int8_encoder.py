"""A BERT or RoBERTa encoder in int8.

Rounding to 8 bits would magnify the noise that padding adds. So the matrix products see no
padding, and attention pads a sequence by an amount that its own length decides.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .balancing import measure_inputs
from .graphs import RUNTIME, Graph, Program
from .modes import share_out

# So many pieces' states stay in a core's cache from one operator to the next.
_RUN_PIECES = 320
# Attention pads each sequence to a multiple of this.
_STEP = 8
# GELU is never far below 0, so a low code for 0 nearly doubles its resolution.
_LEAST_GELU, _GELU_ZERO = -0.17, 16


def _export(module: Any) -> Program:
    """The layers, from embeddings (n_pieces, width) to the last states. See `_layout`."""
    graph, states, width = Graph(), "embeddings", module.config.hidden_size
    head_width = width // module.config.num_attention_heads
    sizes = measure_inputs(module)

    def add(states: str, update: str, output: Any, **bounds: Any) -> str:
        total = graph("Add", graph.linear(update, output.dense, **bounds), states)
        norm = output.LayerNorm
        return graph("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    def pick(states: str, rows: str) -> str:
        return graph("Gather", graph("Reshape", states, [-1, head_width]), rows)

    for layer in module.encoder.layer:
        attention = layer.attention.self
        parts = attention.query, attention.key, attention.value
        product = graph.linear(states, *parts, sizes=sizes.get(attention.query))
        queries, keys, values = (pick(product, rows) for rows in ("queries", "keys", "values"))
        scores = graph(
            "FusedMatMul", queries, keys, alpha=head_width**-0.5, transB=1, domain=RUNTIME
        )
        context = graph("MatMul", graph("Softmax", graph("Add", scores, "mask")), values)
        context = graph("Reshape", pick(context, "back"), [-1, width])
        states = add(states, context, layer.attention.output)
        dense = layer.intermediate.dense
        hidden = graph("Gelu", graph.linear(states, dense, sizes=sizes.get(dense)), domain=RUNTIME)
        states = add(states, hidden, layer.output, least=_LEAST_GELU, zero=_GELU_ZERO)
    rows = dict.fromkeys(("queries", "keys", "values", "back"), np.int64)
    return graph.finish({"embeddings": np.float32, "mask": np.float32, **rows}, states)


def _layout(lengths: np.ndarray, padded: int, n_heads: int) -> dict[str, Tensor]:
    """Where attention finds its rows, each as wide as one head.

    RETURNS: `queries`, `keys` and `values`, which lead from pieces in a row to (sequence, head,
    padded piece); `back`, which leads the other way; and the `mask` that hides the padding.
    """
    filled, heads = np.arange(padded) < lengths[:, None], np.arange(n_heads)
    pieces = filled.cumsum().reshape(filled.shape) - 1
    queries = 3 * n_heads * pieces[:, None] + heads[:, None]
    sequence, place = filled.nonzero()
    arrays = {
        "queries": queries,
        "keys": queries + n_heads,
        "values": queries + 2 * n_heads,
        "back": (sequence[:, None] * n_heads + heads) * padded + place[:, None],
        "mask": np.where(filled, 0, -1e4).astype(np.float32)[:, None, None].repeat(padded, 2),
    }
    return {name: torch.from_numpy(array) for name, array in arrays.items()}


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

        states = torch.zeros(input_ids.numel(), self.config.hidden_size)
        lengths = attention_mask.sum(dim=1).long().numpy()
        sizes = -(-lengths // _STEP) * _STEP
        self.embeddings.eval()

        def encode(run: np.ndarray) -> None:
            size = int(sizes[run[0]])
            sequence, place = (np.arange(size) < lengths[run, None]).nonzero()
            embeddings = self.embeddings(input_ids=input_ids[run, :size].long())
            states[run[sequence] * input_ids.shape[1] + place] = self._layers(
                embeddings=embeddings[sequence, place],
                **_layout(lengths[run], size, self.config.num_attention_heads),
            )

        runs = []
        for size in np.unique(sizes).tolist():
            rows = np.flatnonzero(sizes == size)
            runs += np.array_split(rows, math.ceil(len(rows) / max(1, _RUN_PIECES // size)))
        # The largest first, so that the threads end together.
        share_out(encode, sorted(runs, key=lambda run: -lengths[run].sum()))
        return BaseModelOutput(last_hidden_state=states.unflatten(0, input_ids.shape))
