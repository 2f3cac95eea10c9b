"""Storing a tuned model in a few megabytes: the heads, and the encoder's quantised change."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from torch import Tensor, nn

from ..errors import SmartsubError, check_format
from ..storage.serialization import Parts, write_parts

FORMAT = 2
_GROUP = 32
_CFG, _WEIGHTS = "srl.json.gz", "srl.safetensors"


def quantise(tensor: Tensor, bits: int) -> tuple[Tensor, Tensor]:
    """RETURNS: bytes of one (8 bits) or two (4 bits) weights, and a scale for each 32 weights."""
    groups = tensor.float().reshape(-1, _GROUP)
    top = 2 ** (bits - 1) - 1
    scales = (groups.abs().amax(1, keepdim=True) / top).half()
    codes = (groups / scales.float().clamp(min=1e-12)).round().clamp(-top, top).add(top).byte()
    return (codes if bits == 8 else codes[:, : _GROUP // 2] * 16 + codes[:, _GROUP // 2 :]), scales


def dequantise(codes: Tensor, scales: Tensor) -> Tensor:
    top = 127
    if codes.shape[1] < _GROUP:
        codes, top = torch.cat([codes >> 4, codes & 15], dim=1), 7
    return codes.float().sub_(top).mul_(scales.float())


def _store(tensors: Mapping[str, Tensor], bits: int) -> dict[str, Tensor]:
    stored = {}
    for name, tensor in tensors.items():
        if tensor.dim() == 2 and tensor.numel() % _GROUP == 0:
            stored[name], stored[f"scales/{name}"] = quantise(tensor.cpu(), bits)
        else:
            stored[name] = tensor.cpu().half()
    return stored


@dataclass
class Package:
    """cfg: the head's sizes, the labels, and the base `encoder`'s name, layers and signature.
    changes: what to add to the base encoder's weights.
    factors: further changes, as low-rank adapters.
    """

    cfg: dict[str, Any]
    head: Mapping[str, Tensor]
    changes: Mapping[str, Tensor]
    factors: Mapping[str, tuple[Tensor, Tensor]]

    @torch.no_grad()
    def add_changes(self, encoder: nn.Module) -> None:
        weights = encoder.state_dict()
        for name, change in self.changes.items():
            weights[name] += change.view_as(weights[name]).to(weights[name].device)


def pack(folder: Path, package: Package, *, bits: int) -> None:
    """bits: for each weight of `changes`. The head and the adapters take 8."""
    if bits not in (4, 8):
        raise SmartsubError(f"Weights are packed with 4 or 8 bits, not {bits}.")
    exact = {f"head/{name}": tensor for name, tensor in package.head.items()}
    for name, (down, up) in package.factors.items():
        exact |= {f"down/{name}": down, f"up/{name}": up}
    shapes = {name: list(tensor.shape) for name, tensor in exact.items()}
    info = {**package.cfg, "packing": FORMAT, "shapes": shapes}
    changes = {f"encoder/{name}": change for name, change in package.changes.items()}
    write_parts(
        folder,
        {
            _WEIGHTS: safetensors.torch.save(_store(changes, bits) | _store(exact, 8)),
            _CFG: json.dumps(info).encode(),
        },
    )


def is_packed(folder: Path) -> bool:
    return (folder / _CFG).is_file()


def read_description(folder: Path) -> dict[str, Any]:
    with Parts.from_disk(folder).open(_CFG) as data:
        cfg = json.loads(data)
        check_format(cfg.get("packing"), FORMAT, str(folder / _CFG))
    return cfg


def unpack(folder: Path) -> Package:
    cfg = read_description(folder)
    with Parts.from_disk(folder).open(_WEIGHTS) as data:
        stored = safetensors.torch.load(data)

    def restore(prefix: str) -> dict[str, Tensor]:
        return {
            key.removeprefix(prefix): (
                dequantise(tensor, stored[f"scales/{key}"])
                if f"scales/{key}" in stored
                else tensor.float()
            ).view(cfg["shapes"].get(key, -1))
            for key, tensor in stored.items()
            if key.startswith(prefix)
        }

    ups = restore("up/")
    factors = {name: (down, ups[name]) for name, down in restore("down/").items()}
    return Package(cfg, restore("head/"), restore("encoder/"), factors)
