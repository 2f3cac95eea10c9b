"""Checked values of a record, and the spans that they name."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc

from ..annotation.frames import check_offsets
from ..errors import SmartsubError

_KINDS = {
    str: "a string",
    int: "a whole number",
    list: "a list",
    dict: "an object",
    bool: "true or false",
}


def get(record: Any, key: str, kind: type, *, required: bool = False) -> Any:
    """A record's value, checked; None for an optional one that is absent or null."""
    if not isinstance(record, Mapping):
        raise SmartsubError(f"expected an object with {key!r}, found {str(record)[:40]!r}.")
    value = record.get(key)
    if value is None and required:
        raise SmartsubError(f"{key!r} is missing.")
    if isinstance(value, tuple):  # What DocBin makes of a list.
        value = list(value)
    if kind is int and isinstance(value, float) and value.is_integer():  # As pandas writes it.
        value = int(value)
    if value is not None and type(value) is not kind:
        raise SmartsubError(f"{key!r} must be {_KINDS[kind]}, found {str(value)[:40]!r}.")
    return value


def locate_span(item: Any, label: str, doc: Doc, tokens: Sequence[int]) -> tuple[int, int]:
    """A span by its token offsets, else its character offsets, else its words.

    tokens: the Doc's token for each one that the record counts.
    """
    item = {"text": item} if isinstance(item, str) else item
    text = get(item, "text", str)
    if item.get("start") is not None or item.get("end") is not None:
        start, end = (get(item, key, int, required=True) for key in ("start", "end"))
        check_offsets(label, start, end, len(tokens))
        span, place = doc[tokens[start] : tokens[end - 1] + 1], f"tokens {start} to {end}"
    elif item.get("start_char") is not None or text is None:
        if item.get("start_char") is None:
            raise SmartsubError(f"{label} needs its 'text', or 'start' and 'end'.")
        start, end = (get(item, key, int, required=True) for key in ("start_char", "end_char"))
        place = f"characters {start} to {end}"
        found = doc.char_span(start, end) if 0 <= start < end <= len(doc.text) else None
        if found is None:
            raise SmartsubError(f"{label} has {place}, which are not whole tokens of the text.")
        span = found
    else:
        return _by_words(text, label, doc)
    if text is not None and "".join(text.split()) != "".join(span.text.split()):
        raise SmartsubError(
            f"{label} has the text {text!r}, but {place} are {span.text!r}. "
            "Give 'words' to fix the tokens."
        )
    return span.start, span.end


def find_words(text: str, doc: Doc) -> list[tuple[int, int]]:
    """Each range of whole tokens that spells the text, whatever the spacing."""
    starts, ends, letters, wanted = {}, {}, "", "".join(text.split())
    for token in (token for token in doc if not token.is_space):
        starts[len(letters)] = token.i
        letters += "".join(token.text.split())
        ends[len(letters)] = token.i + 1
        # The tokeniser leaves a sentence's full stop on a last word such as "D.".
        ends.setdefault(len(letters.removesuffix(".")), token.i + 1)
    return [
        (first, ends[start + len(wanted)])
        for start, first in starts.items()
        if wanted and letters.startswith(wanted, start) and start + len(wanted) in ends
    ]


def _by_words(text: str, label: str, doc: Doc) -> tuple[int, int]:
    places = find_words(text, doc)
    if not places:
        raise SmartsubError(f"{label} has the text {text!r}, which no whole tokens spell.")
    if len(places) > 1:
        spans = [doc[start:end] for start, end in places[:5]]
        options = " or ".join(
            f'"start_char": {s.start_char}, "end_char": {s.end_char}' for s in spans
        )
        raise SmartsubError(
            f"{label} has the text {text!r}, which occurs {len(places)} times, so it needs "
            f"offsets: {options}."
        )
    return places[0]
