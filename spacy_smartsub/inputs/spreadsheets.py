"""CSV and TSV as spreadsheets and databases save them, one document a row."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from .. import limits
from ..errors import SmartsubError
from .entries import Entry, Line, note, too_large
from .markup import clean_abstract

TEXT_COLUMNS = ("text", "abstract", "abstract note", "sentence")
ID_COLUMNS = ("id", "pmid", "pubmed id", "pubmed_id", "pmcid", "doi", "eid", "key")
_HEADER_LINES = 20
# For a table of one column, in whose cells any of the others may stand unquoted.
_NO_DELIMITER = "\x1f"


@dataclass(frozen=True)
class _Table:
    """text, keys: the columns of the text and of its possible ids, the best first."""

    header: list[str]
    delimiter: str
    text: int
    keys: list[int]

    def split(self, line: str) -> list[str]:
        """As if quotes were only text."""
        return line.rstrip("\n").split(self.delimiter)

    def swallows_row(self, lines: Sequence[Line]) -> bool:
        """Whether a cell of several lines is really rows, joined by two stray quotes."""
        first, *rest = (self.split(line) for _, line in lines)
        column = next((i for i in (*self.keys, *range(len(self.header))) if i != self.text), None)
        if column is None or len(first) != len(self.header):
            return False
        alike = [row[column] for row in rest if len(row) == len(self.header)]
        return bool(alike) and (
            self.delimiter == "\t" or _shape(first[column]) in map(_shape, alike)
        )


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", re.sub(r"[^\W\d]+", "a", cell.strip('"')))


def read_table(
    lines: Iterator[Line], name: str, text_column: str | None, id_column: str | None
) -> Iterator[Entry]:
    top = list(islice(lines, _HEADER_LINES))
    skipped, table = _find_header([line for _, line in top], text_column, id_column)
    column = table.header[table.text]
    if not text_column and column.strip().lower() != "text":
        note(f"{name}: reading the column {column!r}. --text-column chooses another.")
    for number, cells in _rows(chain(top[skipped + 1 :], lines), table):
        place, width = f"line {number}", len(table.header)
        if isinstance(cells, str):
            yield Entry(place, problem=cells)
        elif "".join(cells[width:]).strip():
            yield Entry(place, problem=f"more cells than the header's {width}. Quote the text.")
        elif "".join(cells).strip():
            cells += [""] * (width - len(cells))
            key = next(filter(None, (cells[i].strip() for i in table.keys)), None)
            record = clean_abstract(cells[table.text])
            yield Entry.of(place, key, record, f"has nothing in the column {column!r}.")


def _rows(lines: Iterable[Line], table: _Table) -> Iterator[tuple[int, list[str] | str]]:
    """Each row's first line, and its cells or its fault. A faulty row costs only that line."""
    source, again, taken = iter(lines), deque[Line](), list[Line]()

    def feed() -> Iterator[str]:
        size = 0
        while line := again.popleft() if again else next(source, None):
            taken.append(line)
            if (size := size + len(line[1])) > limits.MAX_RECORD_CHARACTERS:
                return
            yield line[1]

    after_fault = False
    while True:
        taken.clear()
        reader = csv.reader(feed(), delimiter=table.delimiter, strict=True, skipinitialspace=True)
        try:
            cells, fault = next(reader, None), None
        except csv.Error as error:
            cells, fault = None, f"its quotes do not pair up ({error})."
        if not taken:
            return
        if fault and sum(len(line) for _, line in taken) > limits.MAX_RECORD_CHARACTERS:
            if not table.swallows_row(taken[:_HEADER_LINES]):
                raise too_large(taken[0][0])
        elif cells and len(taken) > 1 and table.swallows_row(taken):
            fault = f"a quote opens here and closes in line {taken[-1][0]}, which joins rows."
        elif cells and after_fault and _is_fragment(cells, taken[0][1], table):
            fault = "seems to be the rest of the broken row above."
        (number, first), after_fault = taken[0], bool(fault) or (after_fault and not cells)
        if not fault:
            yield number, cells or []
            continue
        again.extendleft(reversed(taken[1:]))
        # Many programs write TSV without quoting, so that a quote there is only text.
        is_unquoted = table.delimiter == "\t" and len(table.split(first)) == len(table.header)
        after_fault = not is_unquoted
        yield number, table.split(first) if is_unquoted else fault


def _is_fragment(cells: Sequence[str], line: str, table: _Table) -> bool:
    has_lone_quote = line.count('"') % 2 == 1 and not any("\n" in cell for cell in cells)
    return len(cells) != len(table.header) or has_lone_quote


def _find_header(
    top: Sequence[str], text_column: str | None, id_column: str | None
) -> tuple[int, _Table]:
    """The header is the row that names the text's column, and it settles the delimiter."""
    wanted = [text_column] if text_column else TEXT_COLUMNS
    options = []
    for delimiter in (_NO_DELIMITER, ",", ";", "\t"):
        widest = 1
        for number, line in enumerate(top):
            cells = next(csv.reader([line[:100_000]], delimiter=delimiter), [])
            filled = sum(bool(cell.strip()) for cell in cells)
            # Under a row that is as wide, "abstract" is a value and no column's name.
            if _columns(cells, wanted) and (text_column or filled > widest or widest == 1):
                options.append((filled < 2, number, delimiter, cells))
            widest = max(widest, filled)
    if not options:
        raise SmartsubError(
            f"no header has a column named {' or '.join(map(repr, wanted))}. Name it with "
            f"--text-column. The file starts {''.join(top[:1]).strip()[:200]!r}."
        )
    # A title above the header fills one cell.
    _, number, delimiter, header = min(options, key=lambda option: option[:2])
    text, keys = (
        _columns(header, wanted)[0],
        _columns(header, [id_column] if id_column else ID_COLUMNS),
    )
    if id_column and not keys:
        raise SmartsubError(f"no column {id_column!r}. The header has {header}.")
    if len(_columns(header, [header[text]])) > 1:
        raise SmartsubError(f"two columns are named {header[text]!r}. Rename one.")
    return number, _Table(header, delimiter, text, keys)


def _columns(cells: Sequence[str], wanted: Sequence[str]) -> list[int]:
    names = [cell.strip().lower() for cell in cells]
    return [i for one in wanted for i, name in enumerate(names) if name == one.strip().lower()]
