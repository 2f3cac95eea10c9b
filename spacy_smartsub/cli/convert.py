"""`smartsub convert`"""

from collections.abc import Iterable, Iterator
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from ..errors import SmartsubError
from . import options as shared
from .console import progress, report_dropped, say

if TYPE_CHECKING:
    from spacy.tokens import Doc


class Target(StrEnum):
    spacy = "spacy"
    jsonl = "jsonl"
    conll = "conll"
    props = "props"


class Frames(StrEnum):
    gold = "gold"
    predicted = "predicted"


@shared.command()
def convert(
    source: Annotated[Path, Argument(help="An annotated file or folder.")],
    output: Annotated[Path, Argument(help="The file to write; a folder, with --split or for EWT.")],
    kind: Annotated[
        str | None, Option("--from", help="jsonl, spacy, conll, pasbio, frames or ewt.")
    ] = None,
    target: Annotated[
        Target | None, Option("--to", help="Default: by the output's ending.")
    ] = None,
    split: Annotated[bool, Option("--split", help="Split PASBio+ by paraphrase family.")] = False,
    propbank: Annotated[
        Path | None, Option(help="For EWT: the folder of .gold_skel files.")
    ] = None,
    frames: Annotated[
        Frames | None, Option(help="Which to write, if the source holds a model's frames.")
    ] = None,
    language: shared.Language = "en",
) -> None:
    """Convert annotated data or predictions. Each example that is dropped is reported."""
    from ..corpus.annotated import has_predictions, read_annotated, read_predicted
    from ..corpus.converting import blank, write_annotated
    from ..corpus.families import split_by_family
    from ..corpus.formats.ewt import read_ewt
    from ..storage.files import kind_of
    from ..storage.outputs import refuse_overwrite

    refuse_overwrite(output, source, propbank)
    nlp, is_ewt = blank(language), kind == "ewt" or propbank is not None
    if target is None and not (split or is_ewt):
        if (ending := kind_of(output).removeprefix(".")) not in tuple(Target):
            raise SmartsubError(f"{output}: end it in .{', .'.join(Target)}, or use --to.")
        target = Target(ending)
    target = target or Target.spacy
    parts: dict[str, Iterable[Doc]]
    if is_ewt:
        if propbank is None:
            raise SmartsubError("EWT needs --propbank, the folder with its .gold_skel files.")
        names = ("train", "dev", "test")
        parts = {n: read_ewt(source, propbank, n, nlp.vocab, on_drop=report_dropped) for n in names}
    elif frames == Frames.predicted:
        parts = {"": read_predicted(source, nlp)}
    else:
        if frames is None and has_predictions(source, kind):
            if target in (Target.conll, Target.props):
                raise SmartsubError(
                    f"{source}: holds a model's frames, and {target} has room for one kind. "
                    "Choose with --frames predicted or --frames gold."
                )
            say(f"{source}: taking its gold. --frames predicted takes the model's frames.")
        docs = read_annotated(source, nlp, kind=kind, on_drop=report_dropped)
        parts = dict(split_by_family(list(docs))) if split else {"": docs}
    for name, members in parts.items():
        path = output / f"{name}.{target}" if name else output
        refuse_overwrite(path, source)
        counted = _counted(progress(members, None, "Documents"), source, path, whole=not name)
        write_annotated(counted, path, target)


def _counted(docs: Iterable["Doc"], source: Path, path: Path, *, whole: bool) -> Iterator["Doc"]:
    from ..annotation.frames import FRAMES_KEY, read_frames

    n_docs = n_frames = annotated = 0
    for doc in docs:
        n_docs, n_frames = n_docs + 1, n_frames + len(read_frames(doc))
        annotated += FRAMES_KEY in doc.spans
        yield doc
    if whole and not annotated:
        raise SmartsubError(
            f"{source}: holds no annotated frames. In JSON Lines they go under 'gold'; "
            "'frames' are predictions, which --frames predicted takes."
        )
    say(f"{path}: {n_docs} documents, {n_frames} frames.")
