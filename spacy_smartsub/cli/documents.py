"""The input and output of the commands that run a pipeline over documents."""

import re
import sys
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

from ..api.pipelines import explainers, labellers
from ..api.processing import process, read_for
from ..corpus.items import Item, format_record
from ..corpus.records import doc_to_record
from ..display.csv_rows import write_csv
from ..display.html import display_record, render_records
from ..display.terminal import LEGEND, show_record
from ..errors import SmartsubError
from ..inputs.reading import InputOptions
from ..inputs.recognising import looks_like_path
from ..storage.files import STANDARD_STREAM, kind_of
from ..storage.outputs import open_output, refuse_overwrite
from ..text.inflection import looks_foreign
from .console import progress, say
from .options import INPUT, Format, given

SOME_DOCUMENTS_FAILED = 3
Result = TypeVar("Result")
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
    nlp: Language, text: str | dict[str, str] | None, source: Path | None, flags: Mapping[str, Any]
) -> Iterator[Item]:
    if text is not None:
        if names := list(given(flags, INPUT)):
            raise SmartsubError(f"--{names[0].replace('_', '-')} is for --input, not for TEXT.")
        return iter([Item("TEXT", {"text": text} if isinstance(text, str) else text)])
    return read_for(nlp, source or STANDARD_STREAM, input_options(flags))


def choose_format(kind: Kind | None, output: Path | None, default: Kind) -> Kind:
    ending = kind_of(output).removeprefix(".") if output else ""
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
        return self.started(self._docs(nlp, items))

    def started(self, results: Iterator[Result]) -> Iterator[Result]:
        """An input in which every document fails must end before any output is opened."""
        first = list(islice(results, 1))
        if self.failed and not self.done:
            raise Exit(1)
        if not self.done:
            say("warning: the input holds no documents.")
        return chain(first, results)

    def _docs(self, nlp: Language, items: Iterable[Item]) -> Iterator[Doc]:
        advice = "the model is for English."
        if not labellers(nlp):
            advice = "the substitutes are English. Name a --language-model that knows it."
        is_named = not labellers(nlp) and any(e.settings.language_model for e in explainers(nlp))
        warned = nlp.lang != "en" or is_named
        for item, result in progress(process(nlp, items), None, "Documents"):
            if not self.accept(result):
                continue
            assert isinstance(result, Doc)
            if not warned and looks_foreign(result.text):
                say(f"warning: {item.where} looks foreign, and {advice}")
                warned = True
            yield result


@contextmanager
def running() -> Iterator[Run]:
    yield (run := Run())
    if run.failed:
        say(f"error: skipped {run.failed} of {run.failed + run.done} documents.")
        raise Exit(SOME_DOCUMENTS_FAILED if run.done else 1)


def show(parts: Iterable[RenderableType], stream: TextIO) -> None:
    console = Console(file=stream, markup=False, emoji=False, highlight=False)
    for part in parts:
        with console.capture() as shown:
            console.print(part)
        stream.write(re.sub(r" +\n", "\n", shown.get()))  # Rich pads wrapped lines.


def write(
    records: Iterable[dict[str, Any]],
    kind: Format,
    output: Path | None,
    *,
    explained: bool,
    auxiliaries: bool,
    everything: bool = False,
) -> None:
    """records: as `to_records` gives them."""
    with open_output(output) as stream:
        if kind == Format.jsonl:
            stream.writelines(map(format_record, records))
        elif kind == Format.csv:
            write_csv(records, stream, words=explained)
        elif kind == Format.html:
            stream.write(render_records(records, auxiliaries=auxiliaries))
        else:
            parts = (part for r in records for part in show_record(r, auxiliaries, everything))
            show(chain(parts, [LEGEND] * explained), stream)


def to_records(docs: Iterable[Doc], kind: Format | None) -> Iterator[dict[str, Any]]:
    return map(doc_to_record if kind == Format.jsonl else display_record, docs)
