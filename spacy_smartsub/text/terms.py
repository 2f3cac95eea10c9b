"""Hyphenated terms, citations and word shapes, however the tokeniser cut them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .sentences import Words

# Word positions, with the end exclusive.
Range = tuple[int, int]

# With one of these a verb becomes another verb: "up-regulate" is not "regulate".
VERB_PREFIXES = frozenset(
    "auto back co counter cross de down hyper hypo immuno inter mis out over post pre re sub "
    "super trans un under up".split()
)
_PARTICLES = ("up", "down", "in", "out", "off", "over", "through")
N_SHAPES = 7
_STOPS = frozenset(",;:.")
_NUMBERS = r"\d{1,3}[a-z]?(?: ?[-–—,;] ?\d{1,3}[a-z]?)*"
_CITATION = re.compile(
    rf"\[ ?{_NUMBERS} ?\](?: ?[-–,] ?\[ ?{_NUMBERS} ?\])*"
    r"|\((?=[^()]*[A-Z][a-z]+[^()]*[ ,](?:19|20)\d\d[a-z]?\b)(?:see |e\.g\.,? )?[A-Z][^()=<>%]*\)"
)


def hyphenated_terms(text: Words) -> list[Range]:
    """Each run of several tokens that reads as one word, such as "wild", "-", "type"."""
    words, spaces = text.words, text.spaces
    terms: list[Range] = []
    for i in range(len(words) - 1):
        if spaces[i]:
            continue
        left = words[i - 1][-1] if words[i] == "-" and i and not spaces[i - 1] else ""
        if (left + words[i])[-2:-1].isalnum() and words[i][-1] == "-" and words[i + 1][0].isalnum():
            start = i - bool(left)
            if terms and terms[-1][1] > start:
                start = terms.pop()[0]
            terms.append((start, i + 2))
    return terms


def citations(text: Words) -> list[Range]:
    """References to the literature, as "[7-9]" or "(Smith et al., 2004)"."""
    if not any(word[0] in "[(" for word in text.words):
        return []
    joined, starts, ends = "", {}, {}
    for i, (word, space) in enumerate(zip(text.words, text.spaces, strict=True)):
        starts[len(joined)], ends[len(joined) + len(word)] = i, i + 1
        joined += word + " " * space
    return [
        (starts[match.start()], ends[match.end()])
        for match in _CITATION.finditer(joined)
        if match.start() in starts and match.end() in ends
    ]


def trim_edges(words: Sequence[str], span: Range, cited: Sequence[Range]) -> Range:
    """A range without the citations and the stops at its edges. It may come out empty."""
    start, end = span
    while start < end:
        if words[end - 1] in _STOPS:
            end -= 1
        elif words[start] in _STOPS:
            start += 1
        elif edge := next((c for c in cited if c[0] < end <= c[1]), None):
            end = max(start, edge[0])
        elif edge := next((c for c in cited if c[0] <= start < c[1]), None):
            start = edge[1]
        else:
            break
    return start, end


def main_word(words: Sequence[str], start: int, end: int) -> int:
    """The word that a predicate hangs on: "regulate" in "up-regulate", "give" in "give up"."""
    hyphens = [i for i in range(start, end - 1) if words[i].endswith("-")]
    if not hyphens or words[hyphens[-1] + 1].lower() in _PARTICLES:
        return start
    return hyphens[-1] + 1


def spell_predicate(words: Sequence[str], start: int, end: int) -> str:
    """A predicate as one word, without its particles: "upregulates", "heat-shocked", "gave"."""
    word = "".join(words[start : main_word(words, start, end) + 1]).lower()
    prefix, _, rest = word.partition("-")
    return prefix + rest if prefix in VERB_PREFIXES and rest else word


@lru_cache(maxsize=50_000)
def shape_of(word: str) -> int:
    """What an uncased encoder cannot see, as a number below N_SHAPES."""
    if not any(map(str.isalpha, word)):
        return 1
    if any(map(str.isdigit, word)):
        return 2
    if word.islower():
        return 0
    if word.isupper():
        return 3 if len(word) > 1 else 4
    return 5 if word.istitle() else 6
