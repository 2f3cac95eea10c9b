"""Even out the inputs of an encoder's linear layers, so that 8 bits hold more of them.

A few of a transformer's channels are tens of times as large as the rest, and would take up the
whole range. Dividing a channel by a number and multiplying its weights by it changes no product
(SmoothQuant; Xiao et al., 2023).
"""

from contextlib import ExitStack
from typing import Any

import torch
from torch import Tensor, nn

from .modes import one_thread

# The large channels are the same ones for any text, so any pieces will do.
_PROBE = torch.arange(1000, 1048)


@torch.no_grad()
def measure_inputs(encoder: Any) -> dict[nn.Module, Tensor]:
    """RETURNS: the size of each input channel, for the linear layers that read a layer norm.

    The large channels of the other layers depend on the text.
    """
    sizes: dict[nn.Module, Tensor] = {}

    def note(layer: nn.Module, inputs: tuple[Tensor, ...]) -> None:
        sizes[layer] = _size(inputs[0].flatten(0, -2))

    with ExitStack() as stack, one_thread():
        stack.callback(encoder.train, encoder.training)
        for name, layer in encoder.named_modules():
            if isinstance(layer, nn.Linear) and "output" not in name:
                stack.enter_context(layer.register_forward_pre_hook(note))
        pieces = _PROBE[: encoder.config.max_position_embeddings // 2] % encoder.config.vocab_size
        encoder.eval()(input_ids=pieces[None])
    return sizes


def find_divisors(sizes: Tensor, weight: Tensor) -> Tensor:
    """Powers of two, so that a last digit's difference between CPUs does not move them."""
    return ((sizes / _size(weight.detach())).log2() / 2).round().exp2()


def _size(rows: Tensor) -> Tensor:
    sizes = rows.square().mean(0).sqrt()
    return sizes + sizes.median() / 8 + 1e-12
