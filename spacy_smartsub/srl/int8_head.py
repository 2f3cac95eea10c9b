"""A copy of the head whose LSTMs and linear layers run in int8.

Rounding to 8 bits would magnify float32's noise, which depends on the batch. So every product on
the way to the last LSTM is in int8, where sums are exact.
"""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import pad

from ..neural.graphs import RUNTIME, Graph, Int8Linear, quantise_columns
from .network import BiLSTM, Head

# An LSTM's inputs are near a standard deviation of 1, and are cut off here.
_RANGE = 5.0
_SIGNS = torch.tensor([1.0, -1.0])


class _BiLSTM(nn.Module):
    """The runtime scales inputs and states by their extremes in the batch. Two more inputs and two
    more units, which always hold the extremes and feed nothing, keep those scales fixed.
    """

    def __init__(self, layer: BiLSTM) -> None:
        super().__init__()
        self._width = layer.rightward.hidden_size
        self._state = pad(_SIGNS, (self._width, 0))

        def stacked(name: str) -> Tensor:
            """(2, inputs, 4 * units), with the gates in the runtime's order."""
            both = torch.stack([getattr(lstm, name) for lstm in (layer.rightward, layer.leftward)])
            gates = both.view(2, 4, self._width, -1)[:, [0, 3, 1, 2]]
            return pad(gates, (0, 2, 0, 2)).flatten(1, 2).transpose(1, 2)

        inputs, input_scales = quantise_columns(stacked("weight_ih_l0"))
        states, state_scales = quantise_columns(stacked("weight_hh_l0"))
        bias = (stacked("bias_ih_l0") + stacked("bias_hh_l0"))[:, 0].reshape(2, 4, -1)
        bias[:, :3, -2:] = 30  # Open gates, so that the two units keep their cells.
        zeros, graph = torch.zeros(input_scales.shape, dtype=torch.int8), Graph()
        output = graph(
            "DynamicQuantizeLSTM",
            *("inputs", inputs, states, pad(bias.flatten(1), (0, bias[0].numel())), "lengths"),
            *("state", "cell", "", input_scales, zeros, state_scales, zeros),
            hidden_size=self._width + 2,
            direction="bidirectional",
            domain=RUNTIME,
        )
        kinds = {**dict.fromkeys(("inputs", "state", "cell"), np.float32), "lengths": np.int32}
        self._program = graph.finish(kinds, output)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        inputs = states.new_empty(states.shape[1], len(states), states.shape[2] + 2)
        torch.clamp(states.transpose(0, 1), -_RANGE, _RANGE, out=inputs[..., :-2])
        inputs[..., -2:] = _RANGE * _SIGNS
        state = self._state.expand(2, len(states), -1).contiguous()
        output = self._program(inputs=inputs, lengths=lengths.int(), state=state, cell=30 * state)
        return output[..., : self._width].permute(2, 0, 1, 3).flatten(2)


@torch.no_grad()
def int8_head(head: Head) -> Head:
    """The other layers are shared with `head`."""
    copy = deepcopy(head, {id(parameter): parameter for parameter in head.parameters()})
    for name, layer in head.named_modules():
        if isinstance(layer, BiLSTM):
            copy.set_submodule(name, _BiLSTM(layer))
        elif isinstance(layer, nn.Linear) and layer is not head.parser:
            copy.set_submodule(name, Int8Linear(layer))
    return copy
