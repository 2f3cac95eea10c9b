"""Finding where sentences start, with a logistic regression over each doubtful gap."""

import re
import zlib
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy
from spacy.lang.en.stop_words import STOP_WORDS

from .inflection import dictionary_lemmas

WEIGHTS = Path(__file__).with_name("splitter.safetensors")
N_WEIGHTS = 2**16
# A stop, then any quotes, brackets and citation numbers.
_ENDING = re.compile(r"[.!?…](?:[\"'”’)\]]|\[?\d{1,3}(?:[-–,]\d{1,3})*\]?)*$")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_LONGEST = 30


def find_gaps(text: str) -> Iterator[tuple[int, list[str] | None]]:
    """Each character at which a sentence might start, with its features; None if one must."""
    matches = list(re.finditer(r"[^\s\u200b]+", text))
    chunks = ["", "", *(match[0] for match in matches), "", ""]
    breaks = [0, *(match.end() for match in re.finditer("\n", text)), len(text) + 1]
    has_capitals, depth, since = text != text.lower(), 0, 0
    for i in range(1, len(matches)):
        left, gap = chunks[i + 1], text[matches[i - 1].end() : matches[i].start()]
        depth, since = max(0, depth + left.count("(") - left.count(")")), since + 1
        ends = bool(_ENDING.search(left[-_LONGEST:]))
        if _BLANK_LINE.search(gap):
            depth = since = 0
            yield matches[i].start(), None
        elif ends or "\n" in gap:
            window = [word[-_LONGEST:] for word in chunks[i : i + 2]]
            window += [word[:_LONGEST] for word in chunks[i + 2 : i + 4]]
            line = bisect_right(breaks, matches[i - 1].start()) - 1
            opens_line = not text[breaks[line] : matches[i - 1].start()][-40:].strip()
            place = [f"opens{opens_line}", f"since{min(since, 6)}", f"depth{min(depth, 1)}"]
            if ends:
                features = _at_stop(window, place, has_capitals)
                features += [f"newline {_shape(window[2])}"] * ("\n" in gap)
            else:
                lengths = np.diff(breaks[max(line - 1, 0) : line + 4])
                length = breaks[line + 1] - breaks[line]
                # In wrapped text, the next word did not fit on this line.
                fits = length + len(window[2]) + 1 < lengths.max()
                opening = text[breaks[line] : breaks[line] + _LONGEST].split()[0]
                features = _at_line_end(window, place, f"fits{fits}", length, opening)
            since = 0 if ends else since
            yield matches[i].start(), features


def _shape(word: str) -> str:
    letters = (
        "X" if c.isupper() else "x" if c.isalpha() else "d" if c.isdigit() else c for c in word
    )
    return re.sub(r"(.)\1+", r"\1\1", "".join(letters)).translate({8220: 34, 8221: 34, 8217: 39})


def _kind(word: str) -> str:
    """A rough class, from a dictionary: names and abbreviations are in none."""
    plain = re.sub(r"^\W+|\W+$", "", word).lower()
    if plain in STOP_WORDS:
        return "stop"
    known = dictionary_lemmas(plain) if plain.isalpha() else {}
    is_inflected = any(plain not in lemmas for lemmas in known.values())
    return "".join(sorted(part[0] for part in known)) + plain[-1:] * is_inflected


def _at_stop(window: list[str], place: list[str], has_capitals: bool) -> list[str]:
    before, left, right, after = window
    word, tail = left.lower().lstrip('(["“'), _shape(left)[-4:]
    opening = f"{_shape(right)[:3]} {has_capitals}"
    short = _shape(left) if len(word) <= 3 else tail[-2:]
    return [
        "stop",
        f"left {word}",
        f"left+ {word} {opening}",
        f"tail {tail}",
        f"tail+ {tail} {opening}",
        f"opening {opening}",
        f"right {right.lower()}",
        f"right+ {short} {right}",
        f"kinds {_kind(left)} {min(len(word), 6)}",
        f"next {short} {opening} {_kind(right)}",
        f"before {short} {before.lower()}",
        f"before+ {short} {_shape(before)[:3]} {_kind(before)}",
        f"around {short} {_shape(before)[:2]} {_shape(before)[-1:]} {opening}",
        f"after {short} {_shape(after)[:2]} {_shape(after)[-1:]} {_kind(after)}",
        f"after+ {short} {after.lower()}",
        *(f"{fact} {short}" for fact in place),
        *(f"{fact}+ {opening}" for fact in place),
    ]


def _at_line_end(
    window: list[str], place: list[str], fits: str, length: int, first: str
) -> list[str]:
    _, left, right, _ = window
    opening, size = _shape(right)[:4], min(length // 12, 8)
    return [
        "line",
        f"line {fits}",
        f"line {fits} {opening}",
        f"line {fits} {opening} {_kind(right)}",
        f"line {fits} size {size}",
        f"line first {_shape(first)[:3]} {opening}",
        f"line left {left.lower()}",
        f"line right {right}",
        f"line tail {_shape(left)[-2:]} {_kind(left)}",
        *(f"line {fact} {opening}" for fact in place),
    ]


def hash_features(features: list[str]) -> list[int]:
    return [zlib.crc32(name.encode(errors="replace")) % N_WEIGHTS for name in features]


@cache
def _shipped_weights() -> np.ndarray:
    return safetensors.numpy.load_file(WEIGHTS)["weights"].astype(np.float32)


def sentence_offsets(text: str) -> list[int]:
    """The characters at which the second and later sentences start."""
    return [
        start
        for start, features in find_gaps(text)
        if features is None or _shipped_weights()[hash_features(features)].sum() > 0
    ]
