"""`smartsub convert`"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from ..annotation.frames import FRAMES_KEY, read_frames
from ..corpus.families import split_by_family
from ..corpus.formats.conll import format_props
from ..corpus.formats.docbin import write_docbin
from ..corpus.formats.ewt import read_ewt
from ..corpus.formats.jsonl import format_record
from ..corpus.inputs import FORMATS, gold_record, read_annotated
from ..corpus.metadata import Dropped
from ..errors import SmartsubError
from ..storage.files import refuse_overwrite
from .console import open_output, progress, say


class Target(StrEnum):
    spacy = "spacy"
    jsonl = "jsonl"
    conll = "conll"
    props = "props"


def convert(
    source: Annotated[Path, Argument(help="An annotated file or folder.")],
    output: Annotated[Path, Argument(help="The file to write; a folder, with --split or for EWT.")],
    kind: Annotated[
        str | None, Option("--from", help=f"{', '.join(FORMATS)} or ewt. Default: guessed.")
    ] = None,
    target: Annotated[
        Target | None, Option("--to", help="Default: by the output's ending.")
    ] = None,
    split: Annotated[bool, Option("--split", help="Split PASBio+ by paraphrase family.")] = False,
    propbank: Annotated[
        Path | None, Option(help="For EWT: the folder of .gold_skel files.")
    ] = None,
    language: Annotated[str, Option("--lang", help="The language whose tokeniser to use.")] = "en",
) -> None:
    """Convert annotated data. Each example that is dropped is reported."""
    refuse_overwrite(output, source, propbank)
    nlp, is_ewt = blank(language), kind == "ewt" or propbank is not None
    if target is None and not (split or is_ewt):
        if (ending := output.suffix.lower().removeprefix(".")) not in tuple(Target):
            raise SmartsubError(f"{output}: end it in .{', .'.join(Target)}, or use --to.")
        target = Target(ending)
    target = target or Target.spacy
    parts: dict[str, Iterable[Doc]]
    if is_ewt:
        if propbank is None:
            raise SmartsubError("EWT needs --propbank, the folder with its .gold_skel files.")
        names = ("train", "dev", "test")
        parts = {n: read_ewt(source, propbank, n, nlp.vocab, on_drop=report_dropped) for n in names}
    else:
        docs = read_annotated(source, nlp, kind=kind, on_drop=report_dropped)
        parts = dict(split_by_family(list(docs))) if split else {"": docs}
    for name, members in parts.items():
        path = output / f"{name}.{target}" if name else output
        refuse_overwrite(path, source)
        _write(
            _counted(progress(members, None, "Documents"), source, path, whole=not name),
            path,
            target,
        )


def blank(language: str) -> Language:
    try:
        return spacy.blank(language)
    except ImportError as error:
        raise SmartsubError(f"spaCy cannot tokenise the language {language!r}.") from error


def report_dropped(dropped: Dropped) -> None:
    say(f"dropped: {dropped}")


def _counted(docs: Iterable[Doc], source: Path, path: Path, *, whole: bool) -> Iterator[Doc]:
    n_docs = n_frames = annotated = 0
    for doc in docs:
        n_docs, n_frames = n_docs + 1, n_frames + len(read_frames(doc))
        annotated += FRAMES_KEY in doc.spans
        yield doc
    if whole and not annotated:
        raise SmartsubError(
            f"{source}: holds no annotated frames. In JSON Lines they go under 'gold'; "
            "'frames' are predictions, and are ignored."
        )
    say(f"{path}: {n_docs} documents, {n_frames} frames.")


def _write(docs: Iterable[Doc], path: Path, target: Target) -> None:
    if target == Target.spacy:
        write_docbin(path, docs)
        return
    with open_output(path) as stream:
        for doc in docs:
            if target == Target.jsonl:
                stream.write(format_record(gold_record(doc, keep_predictions=True)))
            else:
                stream.write(format_props(doc, read_frames(doc), words=target == Target.conll))
