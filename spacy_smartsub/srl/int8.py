"""The encoder in int8 on ONNX Runtime, with the same result in any batch.

Each word piece is scaled by its own largest value, so no scale depends on its neighbours. And
sequences run unpadded, since rounding to 8 bits would magnify the noise that padding adds.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from thinc.api import Model
from torch import Tensor, nn

from ..errors import SmartsubError
from ..neural.encoding import find_transformer
from ..runtime.extras import require

_PURPOSE = "precision='int8'"
_RUNTIME = "com.microsoft"


class _Graph:
    def __init__(self) -> None:
        self.onnx = require("onnx", extra="onnx", purpose=_PURPOSE)
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"n{len(self.nodes)}"
        self.nodes.append(self.onnx.helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"c{len(self.constants)}"
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self.constants.append(self.onnx.numpy_helper.from_array(array, name))
        return name

    def linear(self, states: str, *layers: nn.Linear) -> list[str]:
        """Layers on one input, which is quantised once for them all."""
        size = self("ReduceMax", self("Abs", states), axes=[-1], keepdims=1)
        scale = self("Max", self("Mul", size, np.float32(1 / 127)), np.float32(1e-12))
        codes = self("QuantizeLinear", self("Div", states, scale), np.float32(1), np.uint8(128))
        outputs = []
        for layer in layers:
            weight = layer.weight.detach().T
            # 7 bits: without VNNI, sums of products saturate at 16 bits.
            top = (
                127
                if torch.cpu._is_vnni_supported()
                or "AVX" not in torch.backends.cpu.get_cpu_capability()
                else 63
            )
            columns = weight.abs().amax(dim=0).clamp(min=1e-12) / top
            product = self(
                "MatMulIntegerToFloat",
                codes,
                (weight / columns).round().to(torch.int8),
                np.float32(1),
                columns,
                np.uint8(128),
                domain=_RUNTIME,
            )
            outputs.append(self("Add", self("Mul", product, scale), layer.bias))
        return outputs

    def add_and_normalise(self, states: str, update: str, norm: nn.LayerNorm) -> str:
        total = self("Add", states, update)
        return self("LayerNormalization", total, norm.weight, norm.bias, epsilon=norm.eps)


def _export(module: Any) -> bytes:
    """BERT's layers, from embeddings (batch, n_pieces, width) to the last states."""
    graph, states = _Graph(), "embeddings"
    for layer in module.encoder.layer:
        attention, output = layer.attention.self, layer.attention.output
        inputs = graph.linear(states, attention.query, attention.key, attention.value)
        heads = module.config.num_attention_heads
        context = graph("MultiHeadAttention", *inputs, num_heads=heads, domain=_RUNTIME)
        (update,) = graph.linear(context, output.dense)
        states = graph.add_and_normalise(states, update, output.LayerNorm)
        (hidden,) = graph.linear(states, layer.intermediate.dense)
        (update,) = graph.linear(graph("Gelu", hidden, domain=_RUNTIME), layer.output.dense)
        states = graph.add_and_normalise(states, update, layer.output.LayerNorm)
    helper, shape = graph.onnx.helper, ["batch", "pieces", module.config.hidden_size]
    ends = [[helper.make_tensor_value_info(name, 1, shape)] for name in ("embeddings", states)]
    return helper.make_model(
        helper.make_graph(graph.nodes, "encoder", *ends, graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_RUNTIME, 1)],
        ir_version=8,
    ).SerializeToString()


class Int8Encoder(nn.Module):
    """Stands in for the transformer of a `tok2vec` layer, for prediction only."""

    def __init__(self, tok2vec: Model) -> None:
        super().__init__()
        layer = find_transformer(tok2vec)
        config = layer.transformer.config if layer is not None else None
        if (
            config is None
            or config.model_type not in ("bert", "roberta")
            or config.hidden_act != "gelu"
        ):
            raise SmartsubError(
                f"{_PURPOSE} needs an srl with a BERT or RoBERTa encoder of its own."
            )
        if layer.transformer.device.type != "cpu":
            raise SmartsubError(f"{_PURPOSE} runs on the CPU only. On a GPU, keep float32.")
        self._shim = layer.layers[0].shims[0]
        self._graph = _export(layer.transformer)
        self._sessions: dict[int, Any] = {}
        self.embeddings = layer.transformer.embeddings

    def __getstate__(self) -> dict[str, Any]:
        return {**self.__dict__, "_sessions": {}}

    @contextmanager
    def installed(self) -> Iterator[None]:
        original, self._shim._model = self._shim._model, self
        try:
            yield
        finally:
            self._shim._model = original

    def _session(self) -> Any:
        # A session's threads do not survive a fork.
        if os.getpid() not in self._sessions:
            runtime = require("onnxruntime", extra="onnx", purpose=_PURPOSE)
            options = runtime.SessionOptions()
            options.intra_op_num_threads = torch.get_num_threads()
            # Spinning threads would hold the cores that the torch head needs next.
            options.add_session_config_entry("session.force_spinning_stop", "1")
            self._sessions[os.getpid()] = runtime.InferenceSession(
                self._graph, options, providers=["CPUExecutionProvider"]
            )
        return self._sessions[os.getpid()]

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Tensor) -> Any:
        from transformers.modeling_outputs import BaseModelOutput

        states = self.embeddings(input_ids=input_ids.long())
        lengths = attention_mask.sum(dim=1).long()
        for length in lengths.unique().tolist():
            rows = lengths == length
            (output,) = self._session().run(None, {"embeddings": states[rows, :length].numpy()})
            states[rows, :length] = torch.from_numpy(output)
        return BaseModelOutput(last_hidden_state=states)
