"""The `Doc._` and `Token._` attributes: typed views of plain stored data."""

from spacy.tokens import Doc, Span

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
