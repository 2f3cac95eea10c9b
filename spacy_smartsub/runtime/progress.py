"""The hook through which long work reports progress."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]: ...


def silent(items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]:
    return items


# Told of each batch of model calls. Those lie too deep for a `Progress` to be handed down.
_TICK: ContextVar[Callable[[int], object] | None] = ContextVar("tick", default=None)


def tick(calls: int) -> None:
    if watcher := _TICK.get():
        watcher(calls)


@contextmanager
def counting_calls(*, interval: float = 0.2) -> Iterator[None]:
    """Show a count of the model's calls on standard error, once the work has taken a while."""
    from tqdm import tqdm

    options = {"delay": max(2, interval), "mininterval": interval}
    with tqdm(desc="Edited texts", unit=" tried", leave=False, **options) as bar:
        token = _TICK.set(bar.update)
        try:
            yield
        finally:
            _TICK.reset(token)
