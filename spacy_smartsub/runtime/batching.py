"""Cutting work into batches."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")
BATCH_WORDS = 1500
# In a smaller batch, the cost of each call outweighs the gain from another thread.
_LEAST_WORDS = 50


def batch_by_length(lengths: Sequence[int], *, size: int = BATCH_WORDS) -> Iterator[list[int]]:
    """Indices in batches of like length, with at most `size` words once padded."""
    batch: list[int] = []
    for i in sorted(range(len(lengths)), key=lengths.__getitem__):
        if batch and (len(batch) + 1) * lengths[i] > size:
            yield batch
            batch = []
        batch.append(i)
    if batch:
        yield batch


def batch_for_threads(lengths: Sequence[int], threads: int) -> list[list[int]]:
    """Batches of like length, the longest first, that give each thread as much to do."""
    piles = max(1, min(threads, sum(lengths) // _LEAST_WORDS))
    wholes = list(batch_by_length(lengths, size=piles * BATCH_WORDS))
    return [
        whole[::-1][pile::piles] for whole in wholes[::-1] for pile in range(min(piles, len(whole)))
    ]


def batch_in_order(
    items: Iterable[Item], size_of: Callable[[Item], int], size: int
) -> Iterator[list[Item]]:
    """A stream in batches, each ended by the item that brings it to `size`."""
    batch: list[Item] = []
    total = 0
    for item in items:
        batch.append(item)
        total += max(size_of(item), 1)
        if total >= size:
            yield batch
            batch, total = [], 0
    if batch:
        yield batch
