"""A JSON array of texts or records, read one element at a time."""

import io
import json
from collections.abc import Iterator
from types import SimpleNamespace
from typing import Any

import ijson

from ..corpus.formats.jsonl import Item
from ..errors import SmartsubError
from ..storage.files import default_encoding


def read_json(stream: Any, name: str, encoding: str | None, *, is_array: bool) -> Iterator[Item]:
    """is_array: or else objects, which may each take several lines."""
    text = io.TextIOWrapper(stream, encoding or default_encoding(stream))
    utf8 = SimpleNamespace(read=lambda size: text.read(size).encode())
    values, number = ijson.items(utf8, "item" * is_array, use_float=True, multiple_values=True), 0
    try:
        for number, value in enumerate(values, 1):
            record = {"text": value} if value is None or isinstance(value, str) else value
            yield Item(f"{name}, item {number}", json.dumps(record))
    except UnicodeError as error:
        raise SmartsubError(
            f"{name}: is not {text.encoding} text. Save it as UTF-8, or name its --encoding."
        ) from error
    except (ijson.JSONError, RecursionError) as error:
        cause = str(error).strip().splitlines()[0]
        raise SmartsubError(f"{name}, after item {number}: not JSON ({cause}).") from error
