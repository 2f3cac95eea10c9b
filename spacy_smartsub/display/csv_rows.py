"""Rows: one for each (prediction, word), or for each span where nothing was explained."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from ..annotation.edits import stored_edit
from .evidence import lead, spell_changes, verdict
from .text import Words, phrase, visible

_SPAN = "document id target predicate label start end span score"
WORD_COLUMNS = (
    f"{_SPAN} method verdict token word in_span impact stderr usefulness substitutes "
    "log_odds minimal_edit new_word summary source"
).split()
FRAME_COLUMNS = (
    f"{_SPAN} predicate_text lemma sense inventory start_char end_char predicate_start_char "
    "predicate_end_char status source"
).split()
# Spreadsheets run a cell that starts with one of these, in full width too.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")
Row = Mapping[str, Any]


def write_csv(records: Iterable[Row], stream: TextIO, *, words: bool = True) -> None:
    write_rows(make_rows(records, words=words), WORD_COLUMNS if words else FRAME_COLUMNS, stream)


def make_rows(records: Iterable[Row], *, words: bool = True) -> Iterator[dict[str, Any]]:
    columns, cells = (WORD_COLUMNS, _word_cells) if words else (FRAME_COLUMNS, _span_cells)
    for number, record in enumerate(records):
        first = [record.get("document", number), record.get("id")]
        for row in cells(record):
            yield dict(zip(columns, [*first, *row, record.get("source")], strict=True))


def write_rows(rows: Iterable[Row], columns: Sequence[str], stream: TextIO) -> None:
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(columns) + "\n")
    writer.writerows([_cell(column, row[column]) for column in columns] for row in rows)


def _cell(column: str, value: Any) -> Any:
    """A list of labelled spans becomes one cell: "ARGM-LOC: in cells; ARGM-TMP: at birth"."""
    if value is None or isinstance(value, int | float):
        return value
    if not isinstance(value, str) and column in ("id", "source"):
        value = json.dumps(value, ensure_ascii=False)
    elif isinstance(value, list):
        value = "; ".join(map(_part, value))
    text = visible(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _part(part: str | Row) -> str:
    return part if isinstance(part, str) else f"{part.get('role') or part['label']}: {part['text']}"


def _span_cells(record: Row) -> Iterator[list[Any]]:
    words = Words(record)
    for frame in record.get("frames", ()):
        about = [frame[key] for key in ("text", "lemma", "sense", "inventory")]
        parts = sorted([{**frame, "role": "V"}, *frame["arguments"]], key=lambda p: p["start"])
        for part in parts:
            text = phrase(words, part["start"], part["end"])
            span = [part["role"], part["start"], part["end"], text, part["score"]]
            chars = [place[key] for place in (part, frame) for key in ("start_char", "end_char")]
            yield ["srl", frame["start"], *span, *about, *chars, frame.get("status")]


def _word_cells(record: Row) -> Iterator[list[Any]]:
    words = Words(record)
    for e in record.get("explanations", ()):
        span = [e[key] for key in ("target", "predicate", "label", "start", "end")]
        span += [phrase(words, e["start"], e["end"]), e["score"], e["method"], verdict(e)]
        edit, summary = stored_edit(e), lead(e, words)
        for k, substitutes in enumerate(e["substitutes"]):
            i = e["offset"] + k
            if words[i].strip():
                keys = ("impact", "stderr", "usefulness", "log_odds")
                *scores, odds = (e[key][k] if e.get(key) else None for key in keys)
                word = [i, words[i], int(e["start"] <= i < e["end"]), *scores]
                change = [spell_changes(edit, words), edit.changes.get(i)] if edit else [None] * 2
                yield [*span, *word, " ".join(substitutes), odds, *change, summary]
