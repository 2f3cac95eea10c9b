"""The input and output of the commands that run a pipeline over documents."""

import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import StrEnum
from itertools import chain, islice
from pathlib import Path
from typing import Any, TextIO, TypeVar

from rich.console import Console, RenderableType
from spacy.language import Language
from spacy.tokens import Doc
from typer import Exit

from ..api.pipelines import process, read_for
from ..corpus.formats.jsonl import Item, format_record
from ..corpus.records import doc_to_record
from ..display.csv_rows import write_csv
from ..display.html import display_record, render_records
from ..display.terminal import LEGEND, show_record
from ..errors import SmartsubError
from ..inputs.reading import InputOptions, looks_like_path
from ..storage.files import open_output, refuse_overwrite
from .console import progress, say
from .options import INPUT, Format, given

SOME_DOCUMENTS_FAILED = 3
Kind = TypeVar("Kind", bound=StrEnum)
_ENDINGS = {"txt": "text", "htm": "html", "ndjson": "jsonl"}


def check_input(text: str | None, source: Path | None, output: Path | None) -> None:
    """Mistakes that need no model to be seen."""
    if text is not None and source is not None:
        raise SmartsubError("Give either TEXT or --input, not both.")
    if text is None and source is None and sys.stdin.isatty():
        raise SmartsubError(
            'Give a text, as in: smartsub explain "Zinc blocks it.", or --input FILE.'
        )
    if source is not None and str(source) != "-" and not source.exists():
        raise SmartsubError(f"{source}: no such file or folder.")
    if text is not None and any("\ud800" <= char <= "\udfff" for char in text):
        raise SmartsubError("TEXT is not valid UTF-8.")
    if text is not None and looks_like_path(text):
        raise SmartsubError(f"{text} looks like a path. To read it, use --input {text}")
    refuse_overwrite(output, source)


def input_options(flags: Mapping[str, Any]) -> InputOptions:
    return InputOptions(**given(flags, INPUT))


def read_input(
    nlp: Language, text: str | None, source: Path | None, flags: Mapping[str, Any]
) -> Iterator[Item]:
    if text is not None:
        if names := list(given(flags, INPUT)):
            raise SmartsubError(f"--{names[0].replace('_', '-')} is for --input, not for TEXT.")
        return iter([Item("TEXT", {"text": text})])
    path = Path("/dev/stdin") if source is None or str(source) == "-" else source
    return read_for(nlp, path, input_options(flags))


def choose_format(kind: Kind | None, output: Path | None, default: Kind) -> Kind:
    ending = output.suffix.lower().removeprefix(".") if output else ""
    if kind is not None or not ending:
        return kind or default
    kinds = {str(member): member for member in type(default)}
    if (name := _ENDINGS.get(ending, ending)) not in kinds:
        raise SmartsubError(
            f"{output}: this command writes no .{ending} files. Choose another ending, or name "
            f"a --format: {', '.join(kinds)}."
        )
    return kinds[name]


class Run:
    """Documents through a pipeline. One that fails is reported, and the others go on."""

    def __init__(self) -> None:
        self.failed = self.done = 0

    def accept(self, *results: Doc | SmartsubError) -> bool:
        """Count one document, and report it if any pipeline failed on it."""
        error = next((result for result in results if isinstance(result, SmartsubError)), None)
        if error is not None:
            say(f"error: {' '.join(str(error).split())}")
        self.failed, self.done = self.failed + (error is not None), self.done + (error is None)
        return error is None

    def docs(self, nlp: Language, items: Iterable[Item]) -> Iterator[Doc]:
        """The first is ready on return, so that an input that fails whole writes no header."""
        docs = self._docs(nlp, items)
        first = list(islice(docs, 1))
        if not first and self.failed:
            raise Exit(1)
        if not first:
            say("warning: the input holds no documents.")
        return chain(first, docs)

    def _docs(self, nlp: Language, items: Iterable[Item]) -> Iterator[Doc]:
        warned = nlp.lang != "en"
        for item, result in progress(process(nlp, items), None, "Documents"):
            if not self.accept(result):
                continue
            assert isinstance(result, Doc)
            if not warned and _looks_foreign(result.text):
                say(f"warning: {item.where} looks foreign, and the model is for English.")
                warned = True
            yield result


@contextmanager
def running() -> Iterator[Run]:
    yield (run := Run())
    if run.failed:
        say(f"error: skipped {run.failed} of {run.failed + run.done} documents.")
        raise Exit(SOME_DOCUMENTS_FAILED if run.done else 1)


def _looks_foreign(text: str) -> bool:
    """By its letters. A few Greek ones or accents are usual in biomedical English."""
    letters = [char for char in unicodedata.normalize("NFKC", text[:2000]) if char.isalpha()]
    foreign = sum(not char.isascii() for char in letters)
    return foreign >= 2 and foreign > 0.15 * len(letters)


def show(parts: Iterable[RenderableType], stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    for part in parts:
        with console.capture() as shown:
            console.print(part)
        stream.write(re.sub(r" +\n", "\n", shown.get()))  # Rich pads wrapped lines.


def write(
    docs: Iterator[Doc], kind: Format, output: Path | None, *, explained: bool, auxiliaries: bool
) -> None:
    with open_output(output) as stream:
        records = map(display_record, docs)
        if kind == Format.jsonl:
            stream.writelines(format_record(doc_to_record(doc)) for doc in docs)
        elif kind == Format.csv:
            write_csv(records, stream, words=explained)
        elif kind == Format.html:
            stream.write(render_records(records, auxiliaries=auxiliaries))
        else:
            parts = (part for record in records for part in show_record(record, auxiliaries))
            show(chain(parts, [LEGEND] * explained), stream)
