"""Semantic role labelling for spaCy, with word-by-word explanations of any span model."""

import sys
from importlib import import_module
from typing import TYPE_CHECKING, Any

from . import registry
from .errors import SmartsubError, SmartsubWarning

if TYPE_CHECKING:
    from .annotation.explanation import Counterfactual, Explanation, MinimalEdit
    from .annotation.frames import Argument, Frame
    from .api.explaining import explain
    from .api.loading import load
    from .display.displacy import to_displacy
    from .display.exports import to_rows, to_shap
    from .display.html import render
    from .extraction.finding_rows import findings
    from .extraction.relation_rows import relations
    from .tasc.wrapper import word_scores

__all__ = [
    "Argument",
    "Counterfactual",
    "Explanation",
    "Frame",
    "MinimalEdit",
    "SmartsubError",
    "SmartsubWarning",
    "explain",
    "findings",
    "load",
    "registry",
    "relations",
    "render",
    "to_displacy",
    "to_rows",
    "to_shap",
    "word_scores",
]

# Every spacy.blank() imports this package, so its parts load on use.
_HOMES = {
    "Argument": "annotation.frames",
    "Counterfactual": "annotation.explanation",
    "Explanation": "annotation.explanation",
    "Frame": "annotation.frames",
    "MinimalEdit": "annotation.explanation",
    "explain": "api.explaining",
    "load": "api.loading",
    "findings": "extraction.finding_rows",
    "relations": "extraction.relation_rows",
    "render": "display.html",
    "to_displacy": "display.displacy",
    "to_rows": "display.exports",
    "to_shap": "display.exports",
    "word_scores": "tasc.wrapper",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f".{_HOMES[name]}", __name__), name)


# spacy.blank() and spacy.load() find the factories by their entry points. Importing spaCy for them
# here would take seconds, also for `smartsub --help`.
if "spacy" in sys.modules:
    import_module(".factories", __name__)
