"""The `Doc._` and `Token._` attributes: typed views of plain stored data."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..errors import SmartsubError
from .explanation import read_explanations, token_scores
from .frames import is_complete, read_frames, set_complete


def _predicates(doc: Doc) -> list[Span]:
    return [frame.predicate for frame in read_frames(doc)]


def _arguments(doc: Doc) -> list[Span]:
    return [argument.span for frame in read_frames(doc) for argument in frame.arguments]


_EXTENSIONS: dict[tuple[Any, str], dict[str, Any]] = {
    (Doc, "frames"): {"getter": read_frames},
    (Doc, "predicates"): {"getter": _predicates},
    (Doc, "arguments"): {"getter": _arguments},
    (Doc, "srl_complete"): {"getter": is_complete, "setter": set_complete},
    (Doc, "cats_gold"): {"default": None},
    (Doc, "smartsub"): {"default": None},
    (Doc, "explanations"): {"getter": read_explanations},
    (Token, "impact"): {"getter": partial(token_scores, measure="impact")},
    (Token, "usefulness"): {"getter": partial(token_scores, measure="usefulness")},
}
LABELLER = ("frames", "predicates", "arguments", "srl_complete")
EXPLAINER = ("cats_gold", "smartsub", "explanations", "impact", "usefulness")


def register() -> None:
    """Take the names that are free. Someone else's extension stays."""
    for (owner, name), options in _EXTENSIONS.items():
        if not owner.has_extension(name):
            owner.set_extension(name, **options)


def claim(names: Sequence[str], component: str) -> None:
    """Refuse to add a component whose results another extension would hide."""
    register()
    for (owner, name), options in _EXTENSIONS.items():
        ours = (None, None, options.get("getter"), options.get("setter"))
        if name in names and tuple(owner.get_extension(name)) != ours:
            raise SmartsubError(
                f"{component!r} gives its results as {owner.__name__}._.{name}, but another "
                f"extension has that name. Rename it, or call "
                f"{owner.__name__}.remove_extension({name!r}) first."
            )
