"""CSV: one row for each (prediction, word), or for each span where nothing was explained."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TextIO

from .layout import lay_out, verdict
from .text import phrase, visible

SPAN_COLUMNS = "document id target predicate label start end span score".split()
WORD_COLUMNS = "method verdict token word in_span impact stderr usefulness substitutes".split()
# Spreadsheets run a cell that starts with one of these, in full width too.
_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]")


def write_csv(records: Iterable[Mapping[str, Any]], stream: TextIO, *, words: bool = True) -> None:
    writer = csv.writer(stream, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    stream.write(",".join(SPAN_COLUMNS + WORD_COLUMNS * words) + "\n")
    for number, record in enumerate(records):
        for row in _word_rows(record) if words else _span_rows(record):
            writer.writerow(map(_cell, [number, record.get("id"), *row]))


def _cell(value: Any) -> Any:
    if value is None or isinstance(value, int | float):
        return value
    text = visible(value)
    return f"'{text}" if _FORMULA.match(text) else text


def _span_rows(record: Mapping[str, Any]) -> Iterator[list[Any]]:
    for passage in lay_out(record):
        for (_, predicate), row in passage.rows.items():
            for m in row.ordered():
                text = phrase(record["words"], m.start, m.end)
                yield ["srl", predicate, m.label, m.start, m.end, text, m.score]


def _word_rows(record: Mapping[str, Any]) -> Iterator[list[Any]]:
    words = record["words"]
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
