"""Records that know where they came from, and their form as a line of JSON."""

import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .. import limits
from ..errors import SmartsubError
from ..storage.files import NOT_TEXT, is_text, read_lines


@dataclass(frozen=True)
class Item:
    """One document of the input: a record, or a line not yet parsed, so that it can fail alone."""

    where: str
    content: str | dict[str, Any]
    # Set for what a reader could not make a record of. It names its place itself.
    problem: str | None = None
    # Its place in the input, from 0. Items that fail count too, so that no other one shifts.
    number: int = 0
    # The `source` and `id` of a record that has none of its own.
    defaults: Mapping[str, str] = field(default_factory=dict)

    @contextmanager
    def located(self) -> Iterator[None]:
        """Put the file and line in front of any error in the block."""
        try:
            yield
        except SmartsubError as error:
            raise SmartsubError(f"{self.where}: {error}") from error

    def record(self) -> dict[str, Any]:
        if self.problem:
            raise SmartsubError(self.problem)
        with self.located():
            record = parse_record(self.content) if isinstance(self.content, str) else self.content
        return record | {k: v for k, v in self.defaults.items() if is_blank(record.get(k))}


def is_blank(value: Any) -> bool:
    """pandas writes NaN for a missing value."""
    return value is None or value == "" or value != value


def failed(where: str, reason: str) -> Item:
    return Item(where, "", f"{where}: {reason}")


def read_jsonl(path: Path) -> Iterator[Item]:
    return (Item(where, line) for where, line in read_lines(path) if line.strip())


def parse_record(line: str) -> dict[str, Any]:
    if not is_text(line):
        raise SmartsubError(NOT_TEXT)
    too_deep = SmartsubError(f"JSON nested deeper than the limit of {limits.MAX_JSON_DEPTH}.")
    try:
        record = json.loads(line, object_pairs_hook=_without_repeats)
        if "\\ud" in line or "\\uD" in line:
            format_record(record).encode()
    except RecursionError:
        raise too_deep from None
    except UnicodeError:
        raise SmartsubError("a string holds half of a surrogate pair, which is not text.") from None
    except SmartsubError:
        raise
    except ValueError as error:
        cause = (
            f"{error.msg} at column {error.colno}"
            if isinstance(error, json.JSONDecodeError)
            else error
        )
        raise SmartsubError(f"not JSON ({cause}). Each line must hold one whole object.") from None
    if not isinstance(record, dict):
        raise SmartsubError('each line must be a JSON object, such as {"text": "..."}.')
    level: list[Any] = [record]
    for _ in range(limits.MAX_JSON_DEPTH):
        values = (v for node in level for v in (node.values() if isinstance(node, dict) else node))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return record
    raise too_deep


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise SmartsubError(f"the key {key!r} occurs twice in one object.")
        result[key] = value
    return result


# Raw, these would split a line for some readers, or drive a terminal.
_ESCAPED = {code: f"\\u{code:04x}" for code in (*range(0x7F, 0xA0), 0x2028, 0x2029)}


def format_record(record: Mapping[str, Any]) -> str:
    try:
        line = json.dumps(record, ensure_ascii=False, allow_nan=False)
    except ValueError:  # pandas writes NaN for a missing value, which JSON spells null.
        line = json.dumps(
            json.loads(json.dumps(record), parse_constant=lambda _: None), ensure_ascii=False
        )
    return (line if line.isascii() and "\x7f" not in line else line.translate(_ESCAPED)) + "\n"
