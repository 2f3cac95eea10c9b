"""How well a word fits between two others, by a corpus's counts of adjacent words and tags."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property
from itertools import pairwise, product

import numpy as np
from scipy import sparse

# A lower-case word, and its tag. The edge of a sentence is one too.
Tagged = tuple[str, str]
EDGE = ("", "")
# How many sightings a tag's habits are worth beside a word's own.
_PRIOR = 5.0
_FLOOR = 1e-9


def _symbols(token: Tagged) -> tuple[str, str]:
    """Words and tags are counted in one table. No word holds a tab."""
    return token[0], f"\t{token[1]}"


class Tally:
    def __init__(self) -> None:
        self._singles: Counter[str] = Counter()
        self._pairs: Counter[tuple[str, str]] = Counter()

    def add(self, sentence: Sequence[Tagged]) -> None:
        for left, right in pairwise(map(_symbols, [EDGE, *sentence, EDGE])):
            self._singles.update(left)
            self._pairs.update(product(left, right))

    def finish(self, candidates: Collection[str], min_count: int) -> "Neighbours":
        """Only pairs with a candidate or a tag are ever asked for."""
        asked = {*candidates, *(name for name in self._singles if name.startswith("\t"))}
        names = sorted(n for n, count in self._singles.items() if count >= min_count or n in asked)
        index = {name: i for i, name in enumerate(names)}
        rows, columns, counts = np.array(
            [
                (index[a], index[b], count)
                for (a, b), count in self._pairs.items()
                if a in index and b in index and (a in asked or b in asked)
            ]
        ).T
        pairs = sparse.csr_array((counts, (rows, columns)), shape=(len(names),) * 2)
        return Neighbours(names, np.array([self._singles[name] for name in names]), pairs)


class Neighbours:
    """totals[a]: how often the symbol a occurs. pairs[a, b]: how often b follows it."""

    def __init__(self, names: Sequence[str], totals: np.ndarray, pairs: sparse.csr_array) -> None:
        self.names, self._totals, self._pairs = list(names), totals, pairs
        self._index = {name: i for i, name in enumerate(names)}

    def to_arrays(self) -> dict[str, np.ndarray]:
        parts = {key: getattr(self._pairs, key) for key in ("data", "indices", "indptr")}
        return {
            f"neighbours/{key}": values.astype(np.min_scalar_type(int(values.max())))
            for key, values in {**parts, "totals": self._totals}.items()
        }

    @classmethod
    def from_arrays(cls, names: Sequence[str], arrays: Mapping[str, np.ndarray]) -> "Neighbours":
        keys = ("totals", "data", "indices", "indptr")
        totals, *parts = (arrays[f"neighbours/{key}"].astype(np.int64) for key in keys)
        pairs = sparse.csr_array(tuple(parts), shape=(len(names),) * 2)
        pairs.check_format()
        return cls(names, totals, pairs)

    def locate(self, tokens: Sequence[Tagged]) -> np.ndarray:
        """RETURNS: (2, n_tokens): the rows of the words, and of their tags."""
        return np.array([[self._index[name] for name in _symbols(t)] for t in tokens]).T

    @cached_property
    def _before(self) -> sparse.csr_array:
        return self._pairs.T.tocsr()

    def _row(self, table: sparse.csr_array, name: str) -> tuple[np.ndarray, float]:
        """A symbol's counts beside each other symbol, and its own total."""
        counts = np.zeros(len(self.names))
        if (i := self._index.get(name)) is None:
            return counts, 0.0
        cells = slice(*table.indptr[i : i + 2])
        counts[table.indices[cells]] = table.data[cells]
        return counts, float(self._totals[i])

    def fit(self, left: Tagged, right: Tagged, rows: np.ndarray, uses: np.ndarray) -> np.ndarray:
        """log P(candidate | left) + log P(right | candidate), each backed off to the tags.

        rows: from `locate`. uses: (n_candidates,), how often each word had that tag.
        """
        (words, tags), (word_totals, tag_totals) = rows, self._totals[rows]
        (after, n_left), (after_tag, n_tag) = (self._row(self._pairs, s) for s in _symbols(left))
        share, n_tag = uses / word_totals, max(n_tag, 1)
        tag_chance = (after[tags] + _PRIOR * after_tag[tags] / n_tag) / (n_left + _PRIOR)
        backoff = (after_tag[words] * share / n_tag + tag_chance * uses / tag_totals) / 2
        variety = np.count_nonzero(after) + 1
        entering = (after[words] * share + variety * backoff) / (n_left + variety)

        (ahead, n_right), (ahead_tag, n_tag) = (self._row(self._before, s) for s in _symbols(right))
        tag_chance = (ahead_tag[words] + _PRIOR * ahead_tag[tags] / tag_totals) / (
            word_totals + _PRIOR
        )
        backoff = tag_chance * max(n_right, 1) / max(n_tag, 1)
        variety_of = np.diff(self._pairs.indptr)[words] + 1
        leaving = (ahead[words] + variety_of * backoff) / (word_totals + variety_of)
        return np.log(entering + _FLOOR) + np.log(leaving + _FLOOR**2)
