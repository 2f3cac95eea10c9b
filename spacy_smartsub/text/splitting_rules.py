"""How a pipeline of format 1 splits sentences. Its results depend on these rules."""

import re
from collections.abc import Iterator

from spacy.tokens import Doc, Token

from .sentences import clean_word

_ABBREVIATIONS = frozenset(
    "al approx ca cf co corp dept dr eq eqs etc fig figs inc jr ltd mr mrs ms prof ref refs "
    "resp sp spp sr ssp st subsp suppl tab var viz vol vs".split()
)
_CLOSERS = frozenset(")]}\"'")
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")


def split_by_rules(doc: Doc) -> Iterator[int]:
    """Split English at blank lines, and at final punctuation that ends no abbreviation."""
    yield 0
    previous: Token | None = None
    ended = paragraph = spaced = False
    for token in doc:
        word = clean_word(token.text)
        if not word:
            paragraph |= previous is not None and bool(_BLANK_LINE.search(token.text))
            spaced |= token.is_space or bool(token.whitespace_)
            continue
        if paragraph or (ended and spaced and _can_open(word)):
            yield token.i
        if word not in _CLOSERS:
            ended = _can_close(word, previous)
        previous, paragraph, spaced = token, False, bool(token.whitespace_)


def _can_open(word: str) -> bool:
    # Gene names such as p53 and mRNA open sentences in lower case; plain words do not.
    plain = word.isalpha() and word.islower() and word.isascii()
    return not plain and word not in _CLOSERS - {'"', "'"} and word not in ",;:"


def _can_close(word: str, previous: Token | None) -> bool:
    if not word.strip(".!?"):
        return word != "." or previous is None or previous.lower_ not in _ABBREVIATIONS
    # Tokenisers leave the stop on "vitamin D." as they do on the initial in "by J. Smith".
    if len(word) == 2 and word[0].isalpha() and word[1] == "." and previous is not None:
        return previous.is_lower and previous.is_alpha and not previous.is_stop
    return word.endswith(".") and (word[-2].isdigit() or not word[-2].isascii())
