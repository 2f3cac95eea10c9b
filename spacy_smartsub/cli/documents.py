"""The input and output that `explain` and `label` share."""

import sys
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from rich.console import Console
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.formats.jsonl import Item, format_record
from ..corpus.inputs import read_items
from ..corpus.records import doc_to_record
from ..display.html import display_record, render_records
from ..display.table import write_csv
from ..display.terminal import LEGEND, show_record
from ..errors import SmartsubError
from ..jobs.job import process
from ..storage.files import refuse_overwrite
from .console import open_output, progress, say
from .options import Format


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
    if (
        text
        and text.endswith((".txt", ".jsonl", ".spacy"))
        and len(text) < 250
        and Path(text).exists()
    ):
        raise SmartsubError(f"{text} is a file. To read it, use --input {text}")
    refuse_overwrite(output, source)


def read_input(text: str | None, source: Path | None, target: str = "srl") -> Iterator[Item]:
    if text is not None:
        return iter([Item("TEXT", {"text": text})])
    path = Path("/dev/stdin") if source is None or str(source) == "-" else source
    return read_items(path, target=target)


def run(nlp: Language, items: Iterable[Item]) -> Iterator[Doc]:
    warned = nlp.lang != "en"
    for item, result in progress(process(nlp, items), None, "Documents"):
        if isinstance(result, SmartsubError):
            raise result
        if not warned and _looks_foreign(result.text):
            say(f"warning: {item.where} does not look like English, and the model is for English.")
            warned = True
        yield result


def _looks_foreign(text: str) -> bool:
    """By its letters. A few Greek ones or accents are usual in biomedical English."""
    letters = [char for char in unicodedata.normalize("NFKC", text[:2000]) if char.isalpha()]
    foreign = sum(not char.isascii() for char in letters)
    return foreign >= 2 and foreign > 0.15 * len(letters)


def write(
    docs: Iterator[Doc], kind: Format | None, output: Path | None, *, explained: bool
) -> None:
    ending = output.suffix.lower().removeprefix(".") if output else ""
    kind = kind or (Format(ending) if ending in tuple(Format) else Format.text)
    with open_output(output) as stream:
        first = list(islice(docs, 1))  # A first error comes before any header.
        if not first:
            say("warning: the input holds no documents.")
        docs = chain(first, docs)
        if kind == Format.jsonl:
            stream.writelines(format_record(doc_to_record(doc)) for doc in docs)
        elif kind == Format.csv:
            write_csv(map(display_record, docs), stream, words=explained)
        elif kind == Format.html:
            stream.write(render_records(map(display_record, docs)))
        else:
            console = Console(file=stream, markup=False, emoji=False, highlight=False)
            for doc in docs:
                for part in show_record(display_record(doc)):
                    console.print(part)
            if explained:
                console.print(LEGEND, style="dim")
