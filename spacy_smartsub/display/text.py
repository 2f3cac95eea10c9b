"""Users' text, made safe to show."""

import re

# Controls, and the overrides that would reorder the text around them.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: object) -> str:
    """Write characters that would drive a terminal, or hide in a page, as escapes."""
    return _UNSAFE.sub(lambda match: match[0].encode("unicode_escape").decode(), str(text))


def phrase(words: list[str], start: int, end: int) -> str:
    return visible(" ".join(word for word in words[start:end] if word.strip()))


def strength(value: float) -> float:
    """Colour depth in [0, 1]. The square root keeps the many small scores apart."""
    return min(abs(value), 1.0) ** 0.5


def within_error(value: float, error: float | None) -> bool:
    return error is not None and abs(value) < 2 * error
