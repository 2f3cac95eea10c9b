"""torch's modes: attention kernels, number formats and threads."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import torch


@contextmanager
def plain_attention(module: Any) -> Iterator[None]:
    """Run a Hugging Face model without its fused attention kernel."""
    implementation = module.config._attn_implementation
    module.set_attn_implementation("eager")
    try:
        yield
    finally:
        module.set_attn_implementation(implementation)


@contextmanager
def fast_training(module: Any, *, bfloat16: bool = True) -> Iterator[None]:
    """A Hugging Face model's training pass, about three times as fast on a recent CPU."""
    if module.device.type != "cpu":
        yield
        return
    # bfloat16 is far slower than float32 on a CPU without instructions for it. And the fused
    # attention kernel's backward pass is ten times slower than the plain one.
    halve = bfloat16 and torch.cpu._is_avx512_bf16_supported()
    with (
        plain_attention(module),
        module.register_forward_hook(_to_float32),
        torch.autocast("cpu", enabled=halve),
    ):
        yield


def _to_float32(module: Any, inputs: Any, outputs: Any) -> None:
    for name, value in list(outputs.items()):
        if isinstance(value, torch.Tensor):
            outputs[name] = value.float()


@contextmanager
def one_thread() -> Iterator[None]:
    """Rounding depends on the number of threads; with one, it is the same in every process."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(threads)
