"""Cutting a sentence that might overflow the encoder into half-overlapping windows."""

from collections.abc import Iterator, Sequence

import numpy as np
from spacy.tokens import Doc, Span

from ..text.parts import PART_WORDS
from ..text.sentences import Words

# No tokeniser makes more pieces than bytes, so this many fit BERT's 512 with room to spare.
WINDOW_BYTES = 500


def sentence_windows(docs: Sequence[Doc]) -> list[list[Span]]:
    """Each sentence whole, or in windows."""
    return [
        [
            sentence[start:end]
            for sentence in (doc.sents if doc.has_annotation("SENT_START") else [doc[:]])
            for start, end in _cut([t.text for t in sentence], len(sentence.text.encode()))
        ]
        for doc in docs
    ]


def word_windows(text: Words) -> list[tuple[int, int]]:
    """The same windows, as ranges of words."""
    return list(_cut(text.words, len("".join(text.words).encode()) + sum(text.spaces[:-1])))


def _cut(words: Sequence[str], n_bytes: int) -> Iterator[tuple[int, int]]:
    if len(words) <= PART_WORDS and n_bytes <= WINDOW_BYTES:
        if words:
            yield 0, len(words)
        return
    ends = np.cumsum([len(word.encode()) + (not word.isalpha()) for word in words])
    start = 0
    while True:
        used = ends[start - 1] if start else 0
        end = max(start + 1, int(np.searchsorted(ends, used + WINDOW_BYTES, side="right")))
        end = min(end, start + PART_WORDS)
        yield start, end
        if end == len(words):
            return
        start = max(start + 1, (start + end) // 2)
