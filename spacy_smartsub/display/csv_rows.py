"""CSV: one row for each (prediction, word), or for each span where nothing was explained."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, TextIO

from .evidence import verdict
from .text import Words, phrase, visible

SPAN_COLUMNS = "document id target predicate label start end span score".split()
WORD_COLUMNS = "method verdict token word in_span impact stderr usefulness substitutes".split()
FRAME_COLUMNS = "predicate_text lemma sense inventory start_char end_char".split()
FRAME_COLUMNS += ["predicate_start_char", "predicate_end_char"]
# Spreadsheets run a cell that starts with one of these, in full width too.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def write_csv(records: Iterable[Mapping[str, Any]], stream: TextIO, *, words: bool = True) -> None:
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(SPAN_COLUMNS + (WORD_COLUMNS if words else FRAME_COLUMNS)) + "\n")
    for number, record in enumerate(records):
        for row in _word_rows(record) if words else _span_rows(record):
            writer.writerow(map(_cell, [number, record.get("id"), *row]))


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = visible(value)
    return f"'{text}" if _FORMULA.match(text) else text


def write_rows(rows: Iterable[Mapping[str, Any]], columns: Sequence[str], stream: TextIO) -> None:
    """A list of labelled spans becomes one cell: "ARGM-LOC: in cells; ARGM-TMP: at birth"."""

    def flat(value: Any) -> Any:
        if not isinstance(value, list):
            return value
        return "; ".join(f"{part.get('role') or part['label']}: {part['text']}" for part in value)

    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(columns) + "\n")
    writer.writerows([_cell(flat(row[column])) for column in columns] for row in rows)


def _span_rows(record: Mapping[str, Any]) -> Iterator[list[Any]]:
    words = Words(record)
    for frame in record.get("frames", ()):
        about = [frame[key] for key in ("text", "lemma", "sense", "inventory")]
        parts = sorted([{**frame, "role": "V"}, *frame["arguments"]], key=lambda p: p["start"])
        for part in parts:
            text = phrase(words, part["start"], part["end"])
            span = [part["role"], part["start"], part["end"], text, part["score"]]
            chars = [place[key] for place in (part, frame) for key in ("start_char", "end_char")]
            yield ["srl", frame["start"], *span, *about, *chars]


def _word_rows(record: Mapping[str, Any]) -> Iterator[list[Any]]:
    words = Words(record)
    for e in record.get("explanations", ()):
        span = [e[key] for key in ("target", "predicate", "label", "start", "end")]
        span += [phrase(words, e["start"], e["end"]), e["score"], e["method"], verdict(e)]
        for k, substitutes in enumerate(e["substitutes"]):
            i = e["offset"] + k
            if words[i].strip():
                scores = [
                    e[key][k] if e[key] else None for key in ("impact", "stderr", "usefulness")
                ]
                inside = int(e["start"] <= i < e["end"])
                yield [*span, i, words[i], inside, *scores, " ".join(substitutes)]
