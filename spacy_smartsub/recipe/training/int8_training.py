"""Training past frozen matrices in int8, forward and backward.

Under adapters, nearly all of the work is products with matrices that never change. The factors that
learn stay in float32.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from ...neural.balancing import measure_inputs
from ...neural.graphs import Graph, Program


def _program(layer: nn.Linear, sizes: Tensor | None = None) -> Program:
    graph = Graph()
    return graph.finish({"rows": np.float32}, graph.linear("rows", layer, sizes=sizes))


def _apply(program: Program, states: Tensor) -> Tensor:
    rows = states.detach().flatten(0, -2).contiguous()
    return program(rows=rows).unflatten(0, states.shape[:-1])


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, states: Tensor, there: Program, back: Program) -> Tensor:
        context.back = back
        return _apply(there, states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, None]:
        return _apply(context.back, gradient), None, None


class _Rounded(nn.Module):
    def __init__(self, layer: nn.Linear, sizes: Tensor | None) -> None:
        super().__init__()
        transposed = nn.Linear(layer.out_features, layer.in_features, bias=False, device="meta")
        transposed.weight = nn.Parameter(layer.weight.T, requires_grad=False)
        self._programs = _program(layer, sizes), _program(transposed)

    def forward(self, states: Tensor) -> Tensor:
        return _Product.apply(states, *self._programs)


@contextmanager
def frozen_in_int8(encoder: nn.Module) -> Iterator[None]:
    """Each product takes one thread, so give each thread its own share of the batch."""
    frozen = {
        name: layer
        for name, layer in encoder.named_modules()
        if isinstance(layer, nn.Linear) and not layer.weight.requires_grad
    }
    sizes = measure_inputs(encoder)
    for name, layer in frozen.items():
        encoder.set_submodule(name, _Rounded(layer, sizes.get(layer)))
    try:
        yield
    finally:
        for name, layer in frozen.items():
            encoder.set_submodule(name, layer)
