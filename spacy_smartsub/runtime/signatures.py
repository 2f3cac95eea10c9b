"""Options that are declared once, for libraries that read them from a function's signature."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def add_parameters(function: Function, extra: Sequence[inspect.Parameter]) -> Function:
    """Name some of what the function takes as `**keywords`."""
    signature = inspect.signature(function)
    named = [p for p in signature.parameters.values() if p.kind is not p.VAR_KEYWORD]
    vars(function)["__signature__"] = signature.replace(parameters=[*named, *extra])
    function.__annotations__ |= {parameter.name: parameter.annotation for parameter in extra}
    return function
