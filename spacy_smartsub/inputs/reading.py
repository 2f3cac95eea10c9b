"""Any supported file or folder, as a stream of documents to run a pipeline on."""

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from .. import limits
from ..corpus.formats.docbin import read_docbin
from ..corpus.gold import GoldReader, gold_record
from ..corpus.items import Item
from ..errors import SmartsubError
from ..storage.files import (
    STANDARD_STREAM,
    decoding,
    default_encoding,
    kind_of,
    list_files,
    numbered_lines,
    open_bytes,
)
from .articles import read_articles
from .entries import Entry, note, read_each_line, read_paragraphs
from .json_files import name_keys, read_json
from .pubtator import read_pubtator
from .recognising import ALIASES, BY_ENDING, recognise
from .spreadsheets import read_table
from .tagged import read_medline, read_ris

_BY_LINES = {"medline": read_medline, "ris": read_ris, "pubtator": read_pubtator}


@dataclass(frozen=True)
class InputOptions:
    """The flags of every command that takes `--input`."""

    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    lines: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        known = sorted({*BY_ENDING.values(), *ALIASES})
        if self.input_format not in (None, *known):
            raise SmartsubError(
                f"Unknown input format {self.input_format!r}. Choose from {', '.join(known)}."
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise SmartsubError(f"Unknown encoding {self.encoding!r}. Try cp1252.") from None

    @property
    def kind(self) -> str | None:
        return ALIASES.get(self.input_format or "", self.input_format)


def input_files(path: Path, options: InputOptions | None = None) -> list[Path]:
    """A file itself, or the files of a folder that can be read. The others are named."""
    files = [path] if path == STANDARD_STREAM else list_files(path, "*")
    if not path.is_dir():
        return files
    wanted = options and options.kind
    known = [file for file in files if kind_of(file) in BY_ENDING]
    matching = [file for file in known if BY_ENDING[kind_of(file)] == wanted]
    chosen = (matching or files) if wanted else known
    if (path / "manifest.json").is_file() and (shards := sorted(path.glob("part-*.jsonl"))):
        return shards
    if skipped := [str(file.relative_to(path)) for file in sorted(set(files) - set(chosen))]:
        more = f" and {len(skipped) - 20} more" * (len(skipped) > 20)
        note(f"{path}: skipped {', '.join(skipped[:20])}{more}, which are of other kinds.")
    if not chosen:
        raise SmartsubError(f"{path}: the folder has no {' or '.join(BY_ENDING)} file.")
    return chosen


def read_items(
    path: Path,
    options: InputOptions | None = None,
    *,
    target: str = "srl",
    gold: GoldReader | None = None,
) -> Iterator[Item]:
    """A bad record gives a failed item. A file that cannot be read to its end raises an error.

    gold: finds the annotation in a `.spacy` file that is the gold of `target`.
    """
    options, numbers = options or InputOptions(), count()
    for file in input_files(path, options):
        source = "standard input" if file == STANDARD_STREAM else str(file)
        # A name that is not UTF-8 could not be written out.
        source = source.encode(errors="backslashreplace").decode()
        name = source[len(str(path)) + 1 :] if path.is_dir() and path.parts else Path(source).name
        last = None
        try:
            for last in _entries(file, source, options, target, gold):
                where, place = f"{source}, {last.place}", last.place.rpartition(" ")[2]
                problem = last.problem and f"{where}: {last.problem}"
                defaults = {"id": f"{name}:{place}", "source": source}
                yield Item(where, last.content, problem, next(numbers), defaults)
        except SmartsubError as error:
            cause = str(error).removeprefix(f"{file}: ")
            where = f"{source}{',' if re.match('line |item ', cause) else ':'} {cause}"
            rest = f"All after the record at {last.place}" if last else "The file"
            raise SmartsubError(f"{where} {rest} was not read.") from error


def _entries(
    file: Path, source: str, options: InputOptions, target: str, gold: GoldReader | None
) -> Iterator[Entry]:
    if (options.kind or BY_ENDING.get(kind_of(file))) == "spacy":
        for number, doc in enumerate(read_docbin(file, Vocab()), 1):
            yield Entry(f"document {number}", gold_record(doc, target=target, reader=gold))
        return
    with open_bytes(file) as stream:
        encoding = options.encoding or default_encoding(stream)
        opening = codecs.decode(stream.peek(8192)[:8192], encoding, "ignore")
        opening = opening.lstrip("\ufeff \t\r\n")
        kind = options.kind or recognise(file, opening)
        if not options.kind and kind_of(file) and kind != BY_ENDING.get(kind_of(file)):
            note(f"{source}: reading it as {kind}. --input-format chooses another.")
        if options.lines and kind not in ("text", "jsonl"):
            raise SmartsubError(f"it is {kind}, and --lines is for plain text.")
        if (options.text_column or options.id_column) and kind not in ("csv", "json", "jsonl"):
            raise SmartsubError(f"it is {kind}, which has no columns. See --input-format.")
        if kind == "xml":
            yield from read_articles(stream, source, options.encoding)
            return
        with decoding(stream, options.encoding) as text:
            yield from _read_text(text, source, kind, opening, options)


def _read_text(
    text: Any, source: str, kind: str, opening: str, options: InputOptions
) -> Iterator[Entry]:
    columns = options.text_column, options.id_column
    if kind == "json" and re.match(r"\[|\{\s*\n", opening):
        return (name_keys(entry, *columns, is_export=True) for entry in read_json(text))
    if kind in ("json", "jsonl"):
        lines = numbered_lines(text, limits.MAX_LINE_CHARACTERS)
        entries = (Entry(f"line {number}", line) for number, line in lines if line.strip())
        return (name_keys(entry, *columns, is_export=False) for entry in entries)
    lines = numbered_lines(text, limits.MAX_RECORD_CHARACTERS)
    if kind == "csv":
        return read_table(lines, source, *columns)
    return _BY_LINES.get(kind, read_each_line if options.lines else read_paragraphs)(lines)
