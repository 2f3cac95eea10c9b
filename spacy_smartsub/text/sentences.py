"""Sentences as a model sees them: visible words only, cleaned, tied to the user's tokens."""

import unicodedata
import warnings
from bisect import bisect_left
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import pairwise
from typing import Any, Protocol

import numpy as np
from spacy.tokens import Doc, Span

from .. import limits
from ..errors import SmartsubWarning
from .splitting import sentence_offsets

_QUOTES = str.maketrans("‘’‚‛“”„‟‐‑", "''''\"\"\"\"--")
# BERT reads any longer word as one unknown piece, so the rest carries nothing.
_LONGEST_WORD = 101


class Words(Protocol):
    """A sentence or an edited copy of one. `spaces[i]` says whether a space follows word i."""

    @property
    def words(self) -> Sequence[str]: ...
    @property
    def spaces(self) -> Sequence[bool]: ...


@lru_cache(maxsize=50_000)
def clean_word(text: str) -> str:
    """Undo what PDFs and editors do to a word. RETURNS: "" for an invisible token."""
    if not (text.isascii() and text.isprintable()):
        text = unicodedata.normalize("NFKC", text).translate(_QUOTES)
        text = "".join(c for c in text if c.isspace() or unicodedata.category(c) not in "Cf Cc")
    return " ".join(text.split())[:_LONGEST_WORD]


@dataclass(frozen=True)
class Sentence:
    """`words[i]` is the cleaned text of `doc[indices[i]]`."""

    doc: Doc
    indices: tuple[int, ...]
    words: tuple[str, ...]
    spaces: tuple[bool, ...]

    @classmethod
    def from_range(cls, doc: Doc, start: int, end: int) -> "Sentence":
        indices: list[int] = []
        words: list[str] = []
        spaces: list[bool] = []
        for token in doc[start:end]:
            if word := clean_word(token.text):
                indices.append(token.i)
                words.append(word)
                spaces.append(bool(token.whitespace_))
            elif spaces and (token.is_space or token.whitespace_):
                spaces[-1] = True
        if spaces:
            spaces[-1] = False
        return cls(doc, tuple(indices), tuple(words), tuple(spaces))

    def __len__(self) -> int:
        return len(self.words)

    @property
    def span(self) -> Span:
        return self.doc[self.indices[0] : self.indices[-1] + 1]

    def as_written(self) -> "Sentence":
        """With the words uncleaned, as other people's models saw them."""
        return replace(self, words=tuple(self.doc[i].text for i in self.indices))

    def to_words(self, start: int, end: int) -> tuple[int, int]:
        """Word positions of a token range, clipped to the sentence; empty if it lies outside."""
        return bisect_left(self.indices, start), bisect_left(self.indices, end)

    def to_tokens(self, start: int, end: int) -> tuple[int, int]:
        return self.indices[start], self.indices[end - 1] + 1


def get_sentences(
    doc: Doc,
    *,
    starts: Sequence[int] | None = None,
    unbroken: Sequence[tuple[int, int]] = (),
) -> list[Sentence]:
    """Sentences at `starts`, or else the Doc's own, or ours if it has none.

    unbroken: token ranges that must stay within one sentence.
    """
    if starts is None and doc.has_annotation("SENT_START"):
        starts = [sentence.start for sentence in doc.sents]
    elif starts is None:
        starts = find_sentence_starts(doc)
    inside = {i for start, end in unbroken for i in range(start + 1, end)}
    bounds = [start for start in starts if start not in inside] + [len(doc)]
    sentences = (Sentence.from_range(doc, start, end) for start, end in pairwise(bounds))
    return [sentence for sentence in sentences if sentence.words]


def set_sentence_starts(doc: Doc, starts: Iterable[int]) -> Doc:
    """All at once: setting `is_sent_start` scans the whole Doc for each token."""
    if len(doc):
        flags: Any = np.full(len(doc), -1, dtype=np.int64)
        flags[[0, *starts]] = 1
        doc.from_array(["SENT_START"], flags.view(np.uint64))
    return doc


def why_left_out(sentence: Sentence) -> str | None:
    if len(sentence) <= limits.MAX_SENTENCE_WORDS:
        return None
    return (
        f"Left out characters {sentence.span.start_char} to {sentence.span.end_char}: a sentence "
        f"of {len(sentence):,} words, past the limit of {limits.MAX_SENTENCE_WORDS:,}."
    )


def fits(sentence: Sentence) -> bool:
    """Warn of a sentence past the length limit, which is left out."""
    if reason := why_left_out(sentence):
        warnings.warn(reason, SmartsubWarning, stacklevel=2)
    return reason is None


def find_sentence_starts(doc: Doc) -> list[int]:
    """The first token of each sentence. Whitespace stays with the sentence before it."""
    tokens = {start: i for i, start in enumerate(doc.to_array("IDX").tolist())}
    return [0, *(tokens[start] for start in sentence_offsets(doc.text) if start in tokens)]


def fuses(left: str, right: str) -> bool:
    """Whether two words would read as one without a space. Chinese and Japanese have none."""
    return all(c.isalnum() and unicodedata.east_asian_width(c) != "W" for c in (left[-1], right[0]))
