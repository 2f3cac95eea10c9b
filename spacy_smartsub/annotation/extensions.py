"""The `Doc._` and `Token._` attributes: typed views of plain stored data."""

from functools import partial

from spacy.tokens import Doc, Span, Token

from .explanation import read_explanations, token_scores
from .frames import is_complete, read_frames, set_complete


def _predicates(doc: Doc) -> list[Span]:
    return [frame.predicate for frame in read_frames(doc)]


def _arguments(doc: Doc) -> list[Span]:
    return [argument.span for frame in read_frames(doc) for argument in frame.arguments]


def register() -> None:
    Doc.set_extension("frames", getter=read_frames, force=True)
    Doc.set_extension("predicates", getter=_predicates, force=True)
    Doc.set_extension("arguments", getter=_arguments, force=True)
    Doc.set_extension("srl_complete", getter=is_complete, setter=set_complete, force=True)
    Doc.set_extension("cats_gold", default=None, force=True)
    Doc.set_extension("smartsub", default=None, force=True)
    Doc.set_extension("explanations", getter=read_explanations, force=True)
    for measure in ("impact", "usefulness"):
        Token.set_extension(measure, getter=partial(token_scores, measure=measure), force=True)
