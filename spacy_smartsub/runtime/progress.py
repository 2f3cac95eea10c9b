"""The hook through which long work reports progress. Only the command line draws it."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

Item = TypeVar("Item")


class Progress(Protocol):
    def __call__(self, items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]: ...


def silent(items: Iterable[Item], total: int | None, label: str) -> Iterable[Item]:
    return items
