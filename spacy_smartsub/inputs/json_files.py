"""JSON arrays and JSON Lines, one record at a time."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from .. import limits
from ..corpus.items import is_blank, parse_record
from ..errors import SmartsubError
from .entries import Entry
from .markup import clean_abstract
from .spreadsheets import ID_COLUMNS, TEXT_COLUMNS

_CHUNK = 1 << 16
_GAP = re.compile(r"\s*")
# With any of these, a record's offsets count its text as it stands.
_WITH_OFFSETS = frozenset(
    "words gold frames predicates not_predicates gold_spans sentence_starts linked_entities "
    "section_starts".split()
)


class _Values:
    """Python's decoder reads the NaN that pandas writes, but needs a whole value in memory."""

    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._start = text, "", 0

    def _extend(self) -> bool:
        """Each read is so much larger than the last that the retries take linear time."""
        rest = self._buffer[self._start :]
        if len(rest) > limits.MAX_LINE_CHARACTERS:
            raise ValueError(f"it is past the limit of {limits.MAX_LINE_CHARACTERS:,} characters")
        wanted = min(max(_CHUNK, 7 * len(rest)), limits.MAX_LINE_CHARACTERS + 1 - len(rest))
        self._buffer, self._start = rest + self._text.read(wanted), 0
        return len(self._buffer) > len(rest)

    def peek(self) -> str:
        """The next character that is no whitespace; "" at the end."""
        while True:
            self._start = _GAP.match(self._buffer, self._start).end()  # type: ignore[union-attr]
            if self._start < len(self._buffer) or not self._extend():
                return self._buffer[self._start : self._start + 1]

    def skip(self, character: str) -> bool:
        self._start += (is_there := self.peek() == character)
        return is_there

    def take(self) -> str:
        """The next value, as it is written."""
        self.peek()
        while True:
            try:
                end = json.JSONDecoder(strict=False).raw_decode(self._buffer, self._start)[1]
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._buffer) - 12 or error.msg.startswith("Unterminated")
                if not (is_cut and self._extend()):
                    raise ValueError(error.msg) from None
                continue
            start, self._start = self._start, end
            return self._buffer[start:end]


def read_json(text: TextIO) -> Iterator[Entry]:
    """Arrays of records or texts, or records that each take several lines."""
    values, number = _Values(text), 0
    try:
        while values.peek():
            in_array = values.skip("[")
            while not (in_array and values.skip("]")):
                value = values.take()
                is_record = value.startswith("{")
                yield Entry(f"item {number + 1}", value if is_record else f'{{"text": {value}}}')
                number += 1
                if not in_array:
                    break
                if not values.skip(",") and values.peek() != "]":
                    raise ValueError("a comma or a closing bracket must come before it")
    except RecursionError:
        depth = limits.MAX_JSON_DEPTH
        raise SmartsubError(f"item {number + 1}: nested past the limit of {depth}.") from None
    except UnicodeError:
        raise
    except ValueError as error:
        raise SmartsubError(f"item {number + 1}: not JSON ({error}).") from None


def name_keys(entry: Entry, text_key: str | None, id_key: str | None, *, is_export: bool) -> Entry:
    """The record with its text under "text" and its id under "id".

    is_export: whether even a "text" may hold markup. In JSON Lines it is taken as it stands.
    """
    try:
        record = parse_record(str(entry.content))
    except SmartsubError as error:
        return Entry(entry.place, entry.content, str(error))
    for key in filter(None, (text_key, id_key)):
        if key not in record:
            return Entry(entry.place, entry.content, f"the record has no {key!r}.")
    text_key = text_key or _find(record, TEXT_COLUMNS) or "text"
    if id_key:
        record["id"] = record.pop(id_key)
    elif known := _find(record, ID_COLUMNS):
        record["id"] = record[known]
    if text_key != "text":
        record["text"] = record.pop(text_key)
    may_have_markup = (is_export or text_key != "text") and not _WITH_OFFSETS & record.keys()
    if may_have_markup and isinstance(text := record.get("text"), str) and text.strip():
        if len(text) <= limits.MAX_DOCUMENT_CHARACTERS:
            record |= clean_abstract(text)
        if not record["text"]:
            return Entry(entry.place, entry.content, "the record has no abstract.")
    return Entry(entry.place, record)


def _find(record: dict[str, Any], names: tuple[str, ...]) -> str | None:
    keys = {key.lower(): key for key, value in reversed(record.items()) if not is_blank(value)}
    return next((keys[name] for name in names if name in keys), None)
