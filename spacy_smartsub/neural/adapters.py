"""Low-rank adapters (Hu et al., 2021): a frozen matrix learns a change of two thin factors."""

from collections.abc import Mapping

import torch
from torch import Tensor, nn

# A linear layer's name -> its factors: down (rank, input_width) and up (output_width, rank).
Factors = Mapping[str, tuple[Tensor, Tensor]]


class Adapted(nn.Module):
    def __init__(self, base: nn.Linear, down: Tensor, up: Tensor) -> None:
        super().__init__()
        self.base = base
        self.down, self.up = (nn.Parameter(factor.to(base.weight)) for factor in (down, up))

    def forward(self, states: Tensor) -> Tensor:
        flat = states.flatten(0, -2)
        output = torch.addmm(self.base(flat), flat @ self.down.T, self.up.T)
        return output.unflatten(0, states.shape[:-1])


def fresh_factors(encoder: nn.Module, *, rank: int, frozen_layers: int) -> Factors:
    """Factors that change nothing yet, for each linear layer above the frozen ones."""
    factors = {}
    for name, layer in encoder.named_modules():
        numbers = [int(part) for part in name.split(".") if part.isdecimal()]
        if isinstance(layer, nn.Linear) and numbers and numbers[0] >= frozen_layers:
            down = torch.randn(rank, layer.in_features) / layer.in_features**0.5
            factors[name] = (down, torch.zeros(layer.out_features, rank))
    return factors


def attach(encoder: nn.Module, factors: Factors) -> None:
    """Freeze the encoder, and let only the factors learn."""
    encoder.requires_grad_(False)
    for name, (down, up) in factors.items():
        layer = encoder.get_submodule(name)
        assert isinstance(layer, nn.Linear)
        encoder.set_submodule(name, Adapted(layer, down, up))


def attached_factors(encoder: nn.Module) -> Factors:
    return {
        name: (layer.down.detach(), layer.up.detach())
        for name, layer in encoder.named_modules()
        if isinstance(layer, Adapted)
    }


@torch.no_grad()
def merge(encoder: nn.Module, factors: Factors) -> None:
    """Add the changes to the matrices, which leaves a plain encoder."""
    for name, (down, up) in factors.items():
        weight = encoder.get_parameter(f"{name}.weight")
        weight.add_((up @ down).to(weight))
