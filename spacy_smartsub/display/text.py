"""Users' text, made safe to show."""

import re
from collections.abc import Mapping
from typing import Any

# Controls, and the overrides that would reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: object) -> str:
    """Write characters that would drive a terminal, or hide in a page, as escapes."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


class Words(list[str]):
    """A record's words, and whether whitespace follows each in its text."""

    def __init__(self, record: Mapping[str, Any]) -> None:
        super().__init__(record["words"])
        text, position = record.get("text") or " ".join(self), 0
        self.spaces = []
        for word in self:
            position = text.find(word, position) + len(word)
            self.spaces.append(text[position : position + 1].isspace())


def phrase(words: list[str], start: int, end: int, edits: Mapping[int, str] | None = None) -> str:
    """Spaced as in the text, where the words know how. edits: other words, by their place."""
    spaces = words.spaces if isinstance(words, Words) else [True] * len(words)
    shown = [(edits or {}).get(i, word) for i, word in enumerate(words[start:end], start)]
    pairs = zip(shown, spaces[start:end], strict=True)
    return visible("".join(word + " " * space for word, space in pairs if word.strip()).rstrip())


def shorten(text: str, width: int | None) -> str:
    """Without its middle, since a span's edges say most."""
    if width is None or len(text) <= width:
        return text
    return f"{text[: width // 2].rstrip()}…{text[len(text) - (width - 1) // 2 :].lstrip()}"


def strength(value: float, full: float = 1.0) -> float:
    """Colour depth in [0, 1]. The square root keeps the many small scores apart."""
    return min(abs(value) / full, 1.0) ** 0.5


def within_error(value: float, error: float | None) -> bool:
    return error is not None and abs(value) < 2 * error
