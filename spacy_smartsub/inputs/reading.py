"""Any supported file or folder, as a stream of documents to run a pipeline on."""

import codecs
import json
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.vocab import Vocab

from ..corpus.formats.docbin import read_docbin
from ..corpus.formats.jsonl import Item, read_paragraphs
from ..corpus.gold import GoldReader, gold_record
from ..errors import SmartsubError, SmartsubWarning
from ..storage.files import decode_lines, default_encoding, kind_of, list_files, open_bytes
from .articles import read_articles
from .json_array import read_json
from .medline import read_medline
from .spreadsheets import read_table

_BY_ENDING = {
    ".txt": "text",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".spacy": "spacy",
    ".csv": "csv",
    ".tsv": "csv",
    ".nbib": "medline",
    ".medline": "medline",
    ".xml": "xml",
    ".nxml": "xml",
}
_ALIASES = {"txt": "text", "tsv": "csv", "nbib": "medline", "pubmed": "xml", "jats": "xml"}
_UNREAD = (
    ".7z .bib .conll .conllu .db .doc .docx .enw .epub .feather .htm .html .ipynb .jpg .odt .ods "
    ".parquet .pdf .pkl .png .pptx .props .ris .rtf .tar .tex .tgz .xls .xlsx .yaml .zip .zst"
).split()
# How a file that is not prose opens, whatever its name.
_OPENINGS = {
    "jsonl": r'\{\s*"',
    "json": r'\[\s*(\{\s*"|"[^"]*("\s*[,\]]|$))',
    "medline": r"PMID- ",
    "xml": r"<(\?xml|!DOCTYPE|PubmedArticle|article[ >])",
}


@dataclass(frozen=True)
class InputOptions:
    """The flags of every command that takes `--input`."""

    input_format: str | None = None
    text_column: str | None = None
    id_column: str | None = None
    lines: bool = False
    encoding: str | None = None

    def __post_init__(self) -> None:
        known = sorted({*_BY_ENDING.values(), *_ALIASES})
        if self.input_format not in (None, *known):
            raise SmartsubError(
                f"Unknown input format {self.input_format!r}. Choose from {', '.join(known)}."
            )
        try:
            "".encode(self.encoding or "utf-8")
        except LookupError:
            raise SmartsubError(f"Unknown encoding {self.encoding!r}. Try cp1252.") from None


def _note(message: str) -> None:
    warnings.warn(message, SmartsubWarning, stacklevel=2)


def looks_like_path(text: str) -> bool:
    """Whether a command's TEXT was meant as its input file, which may be misspelt too."""
    if not text.strip() or len(text.encode()) > 250 or "\0" in text:
        return False
    path = Path(text)
    is_named_so = kind_of(path) in (*_BY_ENDING, *_UNREAD) and not re.search(r"\s", text)
    return is_named_so or (path.exists() and any(map(str.isalnum, text)))


def input_files(path: Path, options: InputOptions | None = None) -> list[Path]:
    """A file itself, or the files of a folder that can be read. The others are named."""
    files = list_files(path, "*")
    if not path.is_dir():
        return files
    wanted = options and _ALIASES.get(options.input_format or "", options.input_format)
    known = [file for file in files if kind_of(file) in _BY_ENDING]
    matching = [file for file in known if _BY_ENDING[kind_of(file)] == wanted]
    chosen = (matching or files) if wanted else known
    if (path / "manifest.json").is_file() and (shards := sorted(path.glob("part-*.jsonl"))):
        return shards
    if skipped := [str(file.relative_to(path)) for file in sorted(set(files) - set(chosen))]:
        more = f" and {len(skipped) - 20} more" * (len(skipped) > 20)
        _note(f"{path}: skipped {', '.join(skipped[:20])}{more}, which are of other kinds.")
    if not chosen:
        raise SmartsubError(f"{path}: the folder has no {' or '.join(_BY_ENDING)} file.")
    return chosen


def read_items(
    path: Path,
    options: InputOptions | None = None,
    *,
    target: str = "srl",
    gold: GoldReader | None = None,
) -> Iterator[Item]:
    """A file that breaks off ends in a failed item, so that the rest is kept.

    gold: finds the annotation in a `.spacy` file that is the gold of `target`.
    """
    options = options or InputOptions()
    for file in input_files(path, options):
        try:
            kind = _ALIASES.get(options.input_format or "", options.input_format)
            if (kind or _BY_ENDING.get(kind_of(file))) == "spacy":
                for number, doc in enumerate(read_docbin(file, Vocab()), 1):
                    record = gold_record(doc, target=target, reader=gold)
                    yield Item(f"{file}, document {number}", record)
                continue
            with open_bytes(file) as stream:
                yield from _read(stream, file, kind, options)
        except SmartsubError as error:
            yield Item(str(file), "", str(error))


def _read(stream: Any, file: Path, kind: str | None, options: InputOptions) -> Iterator[Item]:
    name, encoding = str(file), options.encoding or default_encoding(stream)
    opening = codecs.decode(stream.peek(4096), encoding, "ignore").lstrip("\ufeff \t\r\n")
    kind = kind or _recognise(file, opening)
    if options.lines and kind not in ("text", "jsonl"):
        raise SmartsubError(f"{file}: is {kind}, and --lines is for plain text.")
    if (options.text_column or options.id_column) and kind not in ("csv", "json", "jsonl"):
        raise SmartsubError(f"{file}: is {kind}, which has no columns. See --input-format.")
    lines = decode_lines(stream, name, options.encoding)
    if kind == "xml":
        yield from read_articles(stream, name, options.encoding)
    elif kind == "medline":
        yield from read_medline(lines)
    elif kind == "csv":
        yield from read_table(lines, name, options.text_column, options.id_column, _note)
    elif kind == "text" and options.lines:
        yield from (Item(where, {"text": line.strip()}) for where, line in lines if line.strip())
    elif kind == "text":
        yield from read_paragraphs(lines)
    else:
        is_array = opening.startswith("[")
        if kind == "json" and (is_array or re.match(r"\{\s*\n", opening)):
            items = read_json(stream, name, options.encoding, is_array=is_array)
        else:
            items = (Item(where, line) for where, line in lines if line.strip())
        yield from (_renamed(item, options) for item in items)


def _recognise(file: Path, opening: str) -> str:
    """By the ending; but PubMed saves its format as .txt, and standard input has no ending."""
    ending = kind_of(file)
    if ending in _UNREAD or re.match(r"%PDF-|\{\\rtf|<html|<!doctype html", opening, re.I):
        raise SmartsubError(
            f"{file}: {ending or 'such'} files are not read. The input must be "
            f"{', '.join(_BY_ENDING)}. `smartsub convert` reads annotated XML and CoNLL."
        )
    if (kind := _BY_ENDING.get(ending, "text")) != "text":
        return kind
    kind = next((name for name, start in _OPENINGS.items() if re.match(start, opening)), "text")
    if ending and kind != _BY_ENDING.get(ending):
        _note(f"{file}: reading it as {kind}. --input-format chooses another.")
    return kind


def _renamed(item: Item, options: InputOptions) -> Item:
    """A record whose text and id are under the keys that the user named."""
    if not (options.text_column or options.id_column):
        return item
    try:
        record = item.record()
        with item.located():
            for key, column in (("id", options.id_column), ("text", options.text_column)):
                if column and column not in record:
                    raise SmartsubError(f"the record has no {column!r}.")
                record |= {key: record.pop(column)} if column else {}
    except SmartsubError as error:
        return Item(item.where, item.content, str(error))
    return Item(item.where, json.dumps(record))
