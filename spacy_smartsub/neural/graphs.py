"""Matrix products in int8 on ONNX Runtime, with the same result in any batch.

The runtime's own dynamic quantisation takes one scale from the whole batch, so an exported model
would let each sentence's result depend on its neighbours. Here each row has its own scale.
"""

import platform
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from .balancing import find_divisors

RUNTIME = "com.microsoft"


def quantise_columns(weight: Tensor) -> tuple[Tensor, Tensor]:
    """weight: (..., inputs, outputs). RETURNS: its int8 codes, and a scale for each output."""
    # Without VNNI, an x86 CPU's sums of products saturate at 16 bits, so weights get only 7.
    is_x86 = platform.machine().lower() in ("x86_64", "amd64")
    top = 63 if is_x86 and not torch.cpu._is_vnni_supported() else 127
    scales = weight.detach().abs().amax(dim=-2).clamp(min=1e-12) / top
    return (weight.detach() / scales.unsqueeze(-2)).round().to(torch.int8), scales


class Graph:
    """Calling it adds an operator, and gives the name of its output."""

    def __init__(self) -> None:
        self._nodes: list[Any] = []
        self._constants: list[Any] = []

    def __call__(self, operator: str, *inputs: Any, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _constant(self, value: Any) -> str:
        name = f"c{len(self._constants)}"
        array = value.detach().cpu().numpy() if isinstance(value, Tensor) else np.asarray(value)
        self._constants.append(numpy_helper.from_array(array, name))
        return name

    def linear(
        self,
        states: str,
        *layers: nn.Linear,
        least: float | None = None,
        sizes: Tensor | None = None,
        zero: int = 128,
    ) -> str:
        """states: (rows, inputs). least: a bound under all states, which saves a pass over them.
        sizes: of the input channels, to even them out.
        zero: with `least`, the code that stands for 0. A low one leaves more for positive states.
        RETURNS: the outputs of the layers, side by side.
        """
        matrix = torch.cat([layer.weight for layer in layers])
        if sizes is not None:
            divisors = find_divisors(sizes, matrix)
            states, matrix = self("Mul", states, 1 / divisors), matrix * divisors
        top = self("ReduceMax", states, axes=[1], keepdims=0)
        if least is None:
            depth = self("Neg", self("ReduceMin", states, axes=[1], keepdims=0))
            size = self("Max", top, depth, np.float32(1e-10))
        else:
            size = self("Max", top, np.float32(-least * max(1, (255 - zero) / zero)))
        scale, middle = self("Mul", size, np.float32(1 / (255 - zero))), np.uint8(zero)
        middles = self("Expand", middle, self("Shape", scale))
        codes = self("QuantizeLinear", states, scale, middles, axis=0)
        weight, columns = quantise_columns(matrix.T)
        arguments = codes, weight, self("Unsqueeze", scale, [1]), columns, middle
        product = self("MatMulIntegerToFloat", *arguments, domain=RUNTIME)
        if layers[0].bias is None:
            return product
        return self("Add", product, torch.cat([layer.bias for layer in layers]))

    def finish(self, inputs: Mapping[str, type], output: str) -> "Program":
        """inputs: the NumPy type of each."""
        ends = [
            helper.make_tensor_value_info(
                name, helper.np_dtype_to_tensor_dtype(np.dtype(kind)), None
            )
            for name, kind in [*inputs.items(), (output, np.float32)]
        ]
        model = helper.make_model(
            helper.make_graph(self._nodes, "int8", ends[:-1], ends[-1:], self._constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(RUNTIME, 1)],
            ir_version=8,
        )
        return Program(model.SerializeToString())


class Program:
    """A finished graph. A call takes one thread, and several calls may run at once."""

    def __init__(self, model: bytes) -> None:
        self._model = model

    def __getstate__(self) -> dict[str, Any]:
        return {"_model": self._model}

    @cached_property
    def _session(self) -> Any:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        return onnxruntime.InferenceSession(self._model, options, ["CPUExecutionProvider"])

    def __call__(self, **inputs: Tensor) -> Tensor:
        arrays = {name: tensor.numpy() for name, tensor in inputs.items()}
        return torch.from_numpy(self._session.run(None, arrays)[0])


class Int8Linear(nn.Module):
    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        graph = Graph()
        self._program = graph.finish({"states": np.float32}, graph.linear("states", layer))

    def forward(self, states: Tensor) -> Tensor:
        return self._program(states=states.flatten(0, -2)).unflatten(0, states.shape[:-1])
