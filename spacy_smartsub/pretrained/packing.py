"""Storing a tuned model in a few megabytes: the heads, and the encoder's quantised change."""

import gzip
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

FORMAT = 1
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


def _store(prefix: str, tensors: Mapping[str, Tensor], bits: int) -> dict[str, Tensor]:
    stored = {}
    for name, tensor in tensors.items():
        if tensor.dim() == 2 and tensor.numel() % _GROUP == 0:
            stored[f"{prefix}/{name}"], stored[f"scales/{prefix}/{name}"] = quantise(tensor, bits)
        else:
            stored[f"{prefix}/{name}"] = tensor.half()
    return stored


def _signature(encoder: nn.Module) -> list[float]:
    """Enough of each weight matrix to tell one base encoder from another."""
    return [
        round(float(p.detach()[-1].abs().mean()), 5) for p in encoder.parameters() if p.dim() == 2
    ]


def pack(
    folder: Path,
    cfg: Mapping[str, Any],
    head: nn.Module,
    encoder: nn.Module,
    base: nn.Module,
    *,
    bits: int,
) -> None:
    if bits not in (4, 8):
        raise SmartsubError(f"Weights are packed with 4 or 8 bits, not {bits}.")
    start = base.state_dict()
    changes = {name: tensor.cpu() - start[name] for name, tensor in encoder.state_dict().items()}
    changes = {name: change for name, change in changes.items() if change.any()}
    heads = {name: tensor.cpu() for name, tensor in head.state_dict().items()}
    shapes = {name: list(tensor.shape) for name, tensor in heads.items()}
    info = {**cfg, "packing": FORMAT, "base": _signature(base), "shapes": shapes}
    weights = _store("encoder", changes, bits) | _store("head", heads, 8)
    write_parts(
        folder,
        {
            _CFG: gzip.compress(json.dumps(info).encode(), mtime=0),
            _WEIGHTS: safetensors.torch.save(weights),
        },
    )


@dataclass
class Package:
    cfg: dict[str, Any]
    head: dict[str, Tensor]
    changes: dict[str, Tensor]

    @torch.no_grad()
    def tune(self, encoder: nn.Module) -> None:
        """Turn the base encoder into the tuned one, in place."""
        found, wanted = torch.tensor(_signature(encoder)), torch.tensor(self.cfg["base"])
        if found.shape != wanted.shape or not torch.allclose(found, wanted, atol=1e-4):
            raise SmartsubError(
                "The pretrained srl weights were learned on another base encoder. Use the "
                "default one, or set `pretrained = null` and train."
            )
        weights = encoder.state_dict()
        for name, change in self.changes.items():
            weights[name] += change.view_as(weights[name]).to(weights[name].device)


def read_description(folder: Path) -> dict[str, Any]:
    with Parts.from_disk(folder).open(_CFG) as data:
        cfg = json.loads(gzip.decompress(data))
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
            )
            for key, tensor in stored.items()
            if key.startswith(prefix)
        }

    head = {name: tensor.view(cfg["shapes"][name]) for name, tensor in restore("head/").items()}
    return Package(cfg, head, restore("encoder/"))
