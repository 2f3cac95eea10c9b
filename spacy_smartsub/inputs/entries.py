"""What each reader gives for one record of a file: its content, or why it has none.

A reader that cannot go on raises SmartsubError, and `reading` then says what was not read.
"""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from .. import limits
from ..errors import SmartsubError, SmartsubWarning
from ..storage.files import NOT_TEXT, is_text

# (line number, line)
Line = tuple[int, str]


@dataclass(frozen=True)
class Entry:
    """place: such as "line 12". content: a record, or a line of JSON that is not parsed yet."""

    place: str
    content: str | dict[str, Any] = ""
    problem: str | None = None

    @classmethod
    def of(cls, place: str, key: str | None, record: dict[str, Any], if_empty: str) -> "Entry":
        name = f"record {key}" if key and is_text(key) else "the record"
        if not is_text(f"{key}{record['text']}"):
            return cls(place, problem=f"{name}: {NOT_TEXT}")
        if not record["text"].strip():
            return cls(place, problem=f"{name} {if_empty}")
        return cls(place, {**({"id": key} if key else {}), **record})


def note(message: str) -> None:
    warnings.warn(message, SmartsubWarning, stacklevel=2)


def blocks(
    lines: Iterable[Line],
    *,
    opens: Callable[[str], Any] | None = None,
    closes: Callable[[str], Any] = str.isspace,
) -> Iterator[tuple[str, list[str]]]:
    """The place and lines of each record.

    opens: true for a line that must be a record's first. closes: for one that lies between two.
    """
    block: list[str] = []
    start = size = 0
    for number, line in lines:
        is_gap = not line or closes(line)
        if block and (is_gap or (opens and opens(line))):
            yield f"line {start}", block
            block = []
        if not is_gap and (block or not line.isspace()):
            start, size = (start, size + len(line)) if block else (number, len(line))
            block.append(line)
            if size > limits.MAX_RECORD_CHARACTERS:
                raise too_large(start)
    if block:
        yield f"line {start}", block


def too_large(line: int) -> SmartsubError:
    limit = limits.MAX_RECORD_CHARACTERS
    return SmartsubError(f"line {line}: opens a record past the limit of {limit:,} characters.")


def read_paragraphs(lines: Iterable[Line]) -> Iterator[Entry]:
    """One document for each block of lines between blank lines."""
    for place, block in blocks(lines):
        yield Entry.of(place, None, {"text": "".join(block).removesuffix("\n")}, "is empty.")


def read_each_line(lines: Iterable[Line]) -> Iterator[Entry]:
    for number, line in lines:
        if line.strip():
            yield Entry.of(f"line {number}", None, {"text": line.strip()}, "is empty.")
