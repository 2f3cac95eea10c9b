"""Choosing whole spans: tags say the role, and phrase scores and hyphens say where it may end."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from ..text.sentences import Words
from ..text.terms import VERB_PREFIXES, citations, hyphenated_terms

# How much a span's log probability of being a phrase counts (chosen on dev), and its floor.
PHRASE_WEIGHT, PHRASE_FLOOR = 1.0, -6.0
_ROLES = 8
_LONGEST_SPAN = 150
_NEVER = -1e4
_LEADING = ("of", "the")
_OUTSIDE, _BEGIN, _INSIDE = range(3)


class Edges:
    """Where a span of one sentence may start and end."""

    def __init__(self, text: Words) -> None:
        self.terms = hyphenated_terms(text)
        self._cited = citations(text)
        self._length = len(text.words)
        self.brackets = _bracket_pairs(text.words)
        # These always lead into the next word, unless a clause ends on them: "what it is made of".
        pairs = enumerate(pairwise(text.words))
        self._leading = [i for i, (word, after) in pairs if word in _LEADING and after[0].isalnum()]

    def allowed(self, predicate: tuple[int, int]) -> np.ndarray:
        """RETURNS: (2, n_words): whether each word may be a span's first, and its last."""
        first, last = allowed = np.ones((2, self._length), dtype=bool)
        for start, end in self.terms:
            # The predicate's own term holds an argument in "TNF-induced".
            if not (start < predicate[1] and predicate[0] < end):
                first[start + 1 : end] = last[start : end - 1] = False
        for start, end in self._cited:
            allowed[:, start:end] = False
        last[self._leading] = False
        return allowed


def _bracket_pairs(words: Sequence[str]) -> list[tuple[int, int]]:
    """The words that hold a pair's two brackets. The tokeniser leaves some inside: "H(2)O(2"."""
    pairs, waiting = [], []
    for i, word in enumerate(words):
        for char in "" if word.isalnum() else word:
            if char in "([{":
                waiting.append(i)
            elif char in ")]}" and waiting and (start := waiting.pop()) < i:
                pairs.append((start, i))
    return pairs


def close_brackets(tags: np.ndarray, edges: Edges, predicate: tuple[int, int]) -> None:
    """Mend tags in place: a span that cuts a pair takes in the rest, or if it cannot, lets go."""
    for opening, closing in edges.brackets:
        inside = tags[opening : closing + 1]
        goes_on = np.flatnonzero((inside[1:] == _OUTSIDE) | (inside[1:] % 2 == _BEGIN))
        if not goes_on.size or not (inside[0] or inside[-1]):
            continue
        has_predicate = opening < predicate[1] and predicate[0] <= closing
        left, right = inside[: goes_on[0] + 1], inside[goes_on[-1] + 1 :]
        if inside[0] and not (has_predicate or inside[len(left) :].any()):
            inside[len(left) :] = inside[0] + inside[0] % 2
        elif inside[-1] and not (has_predicate or inside[: -len(right)].any()):
            inside[0], inside[1:] = right[0], right[0] + 1
        else:
            left[:] = _OUTSIDE
            if inside[-1]:
                right[:] = _OUTSIDE
                after = tags[closing + 1 : closing + 2]
                after -= (after > 0) & (after % 2 == 0)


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
    n_rows, n_words, n_tags = scores.shape
    if n_tags == 1:  # The training data had predicates, and no roles.
        return np.zeros((n_rows, n_words), dtype=np.intp)
    rows, peaks = np.arange(n_rows), np.maximum(scores.max(axis=1), _NEVER)
    roles = np.argsort(-np.maximum(peaks[:, 1::2], peaks[:, 2::2]), kind="stable")[:, :_ROLES].T

    def of(tags: np.ndarray) -> np.ndarray:
        """(n_roles, n_rows) -> (n_words, n_roles, n_rows): NumPy is quickest along a long axis."""
        picked = np.maximum(scores[rows, :, tags], _NEVER)
        return np.ascontiguousarray(picked.transpose(2, 0, 1), dtype=np.float64)

    outside = of(np.full((1, n_rows), _OUTSIDE))[:, 0]
    running = of(2 * roles + _INSIDE).cumsum(axis=0)
    first, last = np.where(allowed, 0, -np.inf).transpose(1, 2, 0)[:, :, None]
    opening, closing = of(2 * roles + _BEGIN) - running + first, running + last
    best = np.zeros(n_rows)
    starts, chosen = np.zeros((2, n_words, n_rows), dtype=np.intp)
    for end in range(n_words):
        window = slice(low := max(0, end + 1 - _LONGEST_SPAN), end + 1)
        opening[end] += best
        totals = opening[window] + phrases[:, window, end].T[:, None].take(sentence, axis=2)
        by_role = totals.max(axis=0) + closing[end]
        role = by_role.argmax(axis=0)
        with_span, without = by_role[role, rows], best + outside[end]
        best = np.maximum(with_span, without)
        starts[end] = np.where(with_span > without, low + totals[:, role, rows].argmax(axis=0), -1)
        chosen[end] = roles[role, rows]
    tags = np.zeros((n_rows, n_words), dtype=np.intp)
    start, role = np.full(n_rows, -1), np.zeros(n_rows, dtype=np.intp)
    for i in range(n_words - 1, -1, -1):
        free = (start < 0) | (start > i)
        start, role = np.where(free, starts[i], start), np.where(free, chosen[i], role)
        tags[:, i] = np.where(start < 0, _OUTSIDE, 2 * role + _BEGIN + (start < i))
    return tags
