"""torch's modes: attention kernels, number formats and threads."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from typing import Any, TypeVar

import torch

Item = TypeVar("Item")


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
    # The fused attention kernel's backward pass is ten times slower than the plain one.
    with plain_attention(module), module.register_forward_hook(_to_float32), cpu_bfloat16(bfloat16):
        yield


def cpu_bfloat16(wanted: bool = True) -> torch.autocast:
    """Only on a CPU with instructions for it: on others it is far slower than float32."""
    return torch.autocast("cpu", enabled=wanted and torch.cpu._is_avx512_bf16_supported())


def _to_float32(module: Any, inputs: Any, outputs: Any) -> None:
    for name, value in list(outputs.items()):
        if isinstance(value, torch.Tensor):
            outputs[name] = value.float()


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(count)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def one_thread() -> AbstractContextManager[None]:
    """Rounding depends on the number of threads; with one, it is the same in every process."""
    return using_threads(1)


def share_out(job: Callable[[Item], None], items: Sequence[Item]) -> None:
    """Run whole jobs side by side, on as many threads as torch may use, without gradients.

    Each of our operators is so small that threads which share one mostly wait for each other.
    """
    threads, job = min(torch.get_num_threads(), len(items)), torch.no_grad()(job)
    if threads <= 1:
        list(map(job, items))
        return
    with one_thread(), ThreadPoolExecutor(threads) as pool:
        list(pool.map(job, items))
