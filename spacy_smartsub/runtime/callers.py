"""Who is calling. spaCy tells neither a model its component, nor a sourced one its pipeline."""

import inspect
from collections.abc import Callable, Iterator
from typing import Any


def callers(*methods: Callable[..., Any]) -> Iterator[Any]:
    """The objects whose methods these are, on this thread's stack, the nearest first."""
    codes, frame = [method.__code__ for method in methods], inspect.currentframe()
    while frame is not None:
        if frame.f_code in codes:
            yield frame.f_locals["self"]
        frame = frame.f_back
