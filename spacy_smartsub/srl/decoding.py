"""Choosing whole spans: tags say the role, and phrase scores and hyphens say where it may end."""

from collections.abc import Sequence

import numpy as np

from ..text.sentences import Words
from ..text.terms import VERB_PREFIXES, citations, hyphenated_terms

# How much a span's log probability of being a phrase counts (chosen on dev), and its floor.
PHRASE_WEIGHT, PHRASE_FLOOR = 1.0, -6.0
_ROLES = 8
_LONGEST_SPAN = 150
_NEVER = -1e4
_OUTSIDE, _BEGIN, _INSIDE = range(3)


class Edges:
    """Where a span of one sentence may start and end."""

    def __init__(self, text: Words) -> None:
        self.terms = hyphenated_terms(text)
        self._cited = citations(text)
        self._length = len(text.words)

    def allowed(self, predicate: tuple[int, int]) -> np.ndarray:
        """RETURNS: (2, n_words): whether each word may be a span's first, and its last."""
        first, last = allowed = np.ones((2, self._length), dtype=bool)
        for start, end in self.terms:
            # The predicate's own term holds an argument in "TNF-induced".
            if not (start < predicate[1] and predicate[0] < end):
                first[start + 1 : end] = last[start : end - 1] = False
        for start, end in self._cited:
            allowed[:, start:end] = False
        return allowed


def join_predicates(tags: np.ndarray, words: Sequence[str], edges: Edges) -> None:
    """Mend predicate tags in place, so that only a term's last word stands alone."""
    for start, end in edges.terms:
        inner = tags[start:end]
        if not inner.any():
            continue
        is_whole = inner[0] == _BEGIN and (inner[1:] == _INSIDE).all()
        prefix = end - 2 - (words[end - 2] == "-")
        if is_whole:
            first = start
        elif words[prefix].lower().rstrip("-") in VERB_PREFIXES:
            first = prefix
        else:
            first = end - 1 if inner[-1] else end
        tags[start:first], tags[first:end] = _OUTSIDE, _INSIDE
        if first < end:
            tags[first] = _BEGIN
        elif end < len(tags) and tags[end] == _INSIDE:
            tags[end] = _OUTSIDE


def best_spans(
    scores: np.ndarray, phrases: np.ndarray, sentence: np.ndarray, allowed: np.ndarray
) -> np.ndarray:
    """The tags of the spans whose summed scores are highest (a semi-Markov search).

    scores: (n_rows, n_words, n_tags) log probabilities of O, then B and I of each role
    phrases: (n_sentences, first word, last word), added to each span
    sentence: (n_rows,); allowed: (n_rows, 2, n_words), from `Edges.allowed`
    RETURNS: (n_rows, n_words)
    """
    n_rows, n_words, _ = scores.shape
    rows, scores = np.arange(n_rows), np.maximum(scores, _NEVER)
    peaks = np.maximum(scores[..., 1::2], scores[..., 2::2]).max(axis=1)
    roles = np.argsort(-peaks, axis=1, kind="stable")[:, :_ROLES]
    begin, inside = (
        np.take_along_axis(scores, 2 * roles[:, None] + k, axis=2).astype(np.float64)
        for k in (_BEGIN, _INSIDE)
    )
    running = inside.cumsum(axis=1)
    opening = begin - running + np.where(allowed[:, 0], 0, -np.inf)[..., None]
    closing = running + np.where(allowed[:, 1], 0, -np.inf)[..., None]
    best = np.zeros((n_rows, n_words + 1))
    starts, chosen = np.zeros((2, n_rows, n_words), dtype=np.intp)
    for end in range(n_words):
        window = slice(low := max(0, end + 1 - _LONGEST_SPAN), end + 1)
        before = best[:, window] + phrases[sentence, window, end]
        totals = opening[:, window] + closing[:, end, None] + before[..., None]
        totals = totals.reshape(n_rows, -1)
        pick, outside = totals.argmax(axis=1), best[:, end] + scores[:, end, _OUTSIDE]
        is_span = totals[rows, pick] > outside
        best[:, end + 1] = np.where(is_span, totals[rows, pick], outside)
        starts[:, end] = np.where(is_span, low + pick // roles.shape[1], -1)
        chosen[:, end] = roles[rows, pick % roles.shape[1]]
    tags = np.zeros((n_rows, n_words), dtype=np.intp)
    start, role = np.full(n_rows, -1), np.zeros(n_rows, dtype=np.intp)
    for i in range(n_words - 1, -1, -1):
        free = (start < 0) | (start > i)
        start, role = np.where(free, starts[:, i], start), np.where(free, chosen[:, i], role)
        tags[:, i] = np.where(start < 0, _OUTSIDE, 2 * role + _BEGIN + (start < i))
    return tags
