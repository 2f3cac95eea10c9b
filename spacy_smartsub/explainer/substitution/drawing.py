"""Drawing a few substitutes from a shortlist, so that two seeds give nearly the same mean."""

import hashlib
import json
from collections.abc import Sequence

import numpy as np

# Chosen on the PASBio+ dev families. Narrower draws would make two seeds share more substitutes.
_TYPICAL_PER_SAMPLE = 5
_OPEN_SHARE = 0.7
# A balanced draw from so few candidates varies less than independent picks would. Measured on
# CRAFT's dev articles, as the spread of scores between seeds.
_NARROWING = 0.7


class Drawn(str):
    """A substitute that another seed may change."""


def seed_error(values: np.ndarray, drawn: np.ndarray) -> np.ndarray:
    """How far the mean over substitutes moves between seeds: one standard deviation.

    values: (n_substitutes, n_predictions). drawn: (n_substitutes,)
    """
    if (count := int(drawn.sum())) < 2:
        # One draw shows no spread of its own, so that among all substitutes stands in.
        return _NARROWING * count * values.std(0, ddof=1) / len(values)
    return _NARROWING * values[drawn].std(0, ddof=1) * np.sqrt(count) / len(values)


def seeded(seed: int, words: Sequence[str], i: int) -> np.random.Generator:
    """By the sentence and the place, so that a word's draw depends on nothing else."""
    digest = hashlib.sha256(json.dumps([seed, words, i]).encode()).digest()
    return np.random.default_rng(list(digest))


def shortlist_size(count: int) -> int:
    return 8 * max(count, 8)


def draw(
    vectors: np.ndarray, count: int, generator: np.random.Generator, *, steady: bool = False
) -> np.ndarray:
    """vectors: (n_candidates, width), of unit length. RETURNS: at most `count` distinct rows.

    steady: draw even a single row from the most typical ones.
    """
    if len(vectors) <= count:
        return np.arange(len(vectors))
    if (
        count == 1 and not steady
    ):  # The removal tests' fresh substitute, which must not favour `smart`'s own.
        return generator.permutation(len(vectors))[:1]
    # Outliers have effects of their own, which a small sample does not average away.
    nearness = np.einsum("cw,w->c", vectors, vectors.mean(axis=0))
    typical = np.argsort(-nearness, kind="stable")[
        : _TYPICAL_PER_SAMPLE * max(count, 1 if steady else 8)
    ]
    return typical[_balanced(vectors[typical], count, generator)]


def _balanced(vectors: np.ndarray, count: int, generator: np.random.Generator) -> np.ndarray:
    """From a random share of the rows, each pick best offsets the earlier ones around the mean."""
    open_rows = generator.permutation(len(vectors))[: max(count, int(_OPEN_SHARE * len(vectors)))]
    centred = vectors[open_rows] - vectors.mean(axis=0)
    gram = np.einsum("aw,bw->ab", centred, centred)
    picks = [0]
    while len(picks) < count:
        growth = gram.diagonal() + 2 * gram[picks].sum(axis=0)
        growth[picks] = np.inf
        picks.append(int(growth.argmin()))
    return open_rows[picks]
