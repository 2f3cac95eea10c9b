"""Semantic role labelling for spaCy, with word-by-word explanations of any span model."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .errors import SmartsubError, SmartsubWarning

if TYPE_CHECKING:
    from .annotation.explanation import Explanation
    from .annotation.frames import Argument, Frame
    from .api import explain, load
    from .display.displacy import to_displacy
    from .display.html import render
    from .tasc.architecture import word_scores

__all__ = [
    "Argument",
    "Explanation",
    "Frame",
    "SmartsubError",
    "SmartsubWarning",
    "explain",
    "load",
    "render",
    "to_displacy",
    "word_scores",
]

# Every spacy.blank() imports this package, so its parts load on use.
_HOMES = {
    "Argument": "annotation.frames",
    "Explanation": "annotation.explanation",
    "Frame": "annotation.frames",
    "explain": "api",
    "load": "api",
    "render": "display.html",
    "to_displacy": "display.displacy",
    "word_scores": "tasc.architecture",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


import_module(".factories", __name__)
