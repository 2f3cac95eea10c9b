"""A BERT, RoBERTa or DistilBERT encoder in int8.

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


def can_round(module: Any) -> bool:
    config = module.config
    activation = getattr(config, "hidden_act", getattr(config, "activation", None))
    return config.model_type in ("bert", "roberta", "distilbert") and activation == "gelu"


def _blocks(module: Any) -> Iterator[tuple[Any, ...]]:
    """Each layer's query, key and value; its two outputs with their norms; and its hidden layer."""
    if module.config.model_type == "distilbert":
        for layer in module.transformer.layer:
            heads, feed = layer.attention, layer.ffn
            outputs = (heads.out_lin, layer.sa_layer_norm), (feed.lin2, layer.output_layer_norm)
            yield (heads.q_lin, heads.k_lin, heads.v_lin), *outputs, feed.lin1
        return
    for layer in module.encoder.layer:
        heads, ends = layer.attention.self, (layer.attention.output, layer.output)
        first, second = ((end.dense, end.LayerNorm) for end in ends)
        yield (heads.query, heads.key, heads.value), first, second, layer.intermediate.dense


def _export(module: Any) -> Program:
    """The layers, from embeddings (n_pieces, width) to the last states. See `_layout`."""
    graph, states, width = Graph(), "embeddings", module.config.hidden_size
    head_width = width // module.config.num_attention_heads
    sizes = measure_inputs(module)

    def add(states: str, update: str, output: tuple[Any, Any], **bounds: Any) -> str:
        dense, norm = output
        total = graph("Add", graph.linear(update, dense, **bounds), states)
        return graph("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)

    def pick(states: str, rows: str) -> str:
        return graph("Gather", graph("Reshape", states, [-1, head_width]), rows)

    for parts, after_attention, after_hidden, dense in _blocks(module):
        product = graph.linear(states, *parts, sizes=sizes.get(parts[0]))
        queries, keys, values = (pick(product, rows) for rows in ("queries", "keys", "values"))
        scores = graph(
            "FusedMatMul", queries, keys, alpha=head_width**-0.5, transB=1, domain=RUNTIME
        )
        context = graph("MatMul", graph("Softmax", graph("Add", scores, "mask")), values)
        context = graph("Reshape", pick(context, "back"), [-1, width])
        states = add(states, context, after_attention)
        hidden = graph("Gelu", graph.linear(states, dense, sizes=sizes.get(dense)), domain=RUNTIME)
        states = add(states, hidden, after_hidden, least=_LEAST_GELU, zero=_GELU_ZERO)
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
    """Stands in for a Hugging Face encoder, for prediction only."""

    def __init__(self, module: Any) -> None:
        super().__init__()
        self.config, self.device, self.embeddings = module.config, module.device, module.embeddings
        self._layers = _export(module)

    @contextmanager
    def installed(self, layer: Any) -> Iterator[None]:
        """In place of a spacy-transformers layer's own module."""
        shim = layer.layers[0].shims[0]
        original, shim._model = shim._model, self
        try:
            yield
        finally:
            shim._model = original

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
