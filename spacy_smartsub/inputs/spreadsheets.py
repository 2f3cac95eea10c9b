"""CSV and TSV as spreadsheets save them, one document a row."""

import csv
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice

from ..corpus.formats.jsonl import Item, Lines, failed
from ..errors import SmartsubError

TEXT_COLUMNS = ("text", "abstract", "sentence")
ID_COLUMNS = ("id", "pmid", "pmcid", "doi")
_HEADER_LINES = 20
# For a table of one column, in whose cells any of the others may stand unquoted.
_NO_DELIMITER = "\x1f"


def read_table(
    lines: Lines,
    name: str,
    text_column: str | None,
    id_column: str | None,
    note: Callable[[str], None],
) -> Iterator[Item]:
    """The header is the row that names the text's column, and it settles the delimiter."""
    texts = (line for _, line in lines)
    top, wanted = list(islice(texts, _HEADER_LINES)), [text_column] if text_column else TEXT_COLUMNS
    found = [
        (number, delimiter, cells)
        for number, line in enumerate(top)
        for delimiter in (_NO_DELIMITER, ",", ";", "\t")
        for cells in csv.reader([line], delimiter=delimiter)
        if _find(cells, wanted) is not None
    ]
    if not found:
        raise SmartsubError(
            f"{name}: no header has a column named {' or '.join(map(repr, wanted))}. Name it with "
            f"--text-column. The file starts {''.join(top[:1]).strip()[:200]!r}."
        )
    # A title above the header fills one cell.
    skipped, delimiter, header = min(found, key=lambda f: (sum(map(bool, f[2])) < 2, f[0]))
    text, key = _find(header, wanted), _find(header, [id_column] if id_column else ID_COLUMNS)
    assert text is not None
    if id_column and key is None:
        raise SmartsubError(f"{name}: no column {id_column!r}. The header has {header}.")
    if sum(_find([cell], [header[text]]) is not None for cell in header) > 1:
        raise SmartsubError(f"{name}: two columns are named {header[text]!r}. Rename one.")
    if not text_column and header[text].strip().lower() != "text":
        note(f"{name}: reading the column {header[text]!r}. --text-column chooses another.")
    reader = csv.reader(
        chain(top[skipped + 1 :], texts), delimiter=delimiter, strict=True, skipinitialspace=True
    )
    while True:
        where = f"{name}, line {skipped + reader.line_num + 2}"
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise SmartsubError(f"{where}: its quotes do not pair up ({error}).") from error
        if cells is None:
            return
        cells += [""] * (len(header) - len(cells))
        if "".join(cells[len(header) :]).strip():
            yield failed(where, f"more cells than the header's {len(header)}. Quote the text.")
        elif cells[text].strip():
            has_id = key is not None and cells[key].strip()
            yield Item(where, {**({"id": has_id} if has_id else {}), "text": cells[text]})
        elif "".join(cells).strip():
            yield failed(where, f"the column {header[text]!r} is empty.")


def _find(cells: Sequence[str], wanted: Sequence[str]) -> int | None:
    names = [cell.strip().lower() for cell in cells]
    return next(
        (names.index(w.strip().lower()) for w in wanted if w.strip().lower() in names), None
    )
