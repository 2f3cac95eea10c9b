"""Words that move spans far from them more than other words move spans as unsure."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from scipy import stats

from ..annotation.schema import Record
from .evidence import NOTABLE

# A word is far with this many tokens between it and the span.
FAR = 3
MIN_DOCUMENTS = 5
# Any word moves an unsure span, so spans are compared within these bands of confidence.
_BANDS = (0.5, 0.65, 0.8, 0.9, 0.95)
_N_BANDS = len(_BANDS) + 1
_KEPT_EXAMPLES = 300


@dataclass
class _Word:
    """Sums over documents of a vector: the word's mean Impact, then its share in each band."""

    documents: int = 0
    moved: int = 0
    total: np.ndarray = field(default_factory=lambda: np.zeros(1 + _N_BANDS))
    products: np.ndarray = field(default_factory=lambda: np.zeros((1 + _N_BANDS,) * 2))


@dataclass(frozen=True)
class Shortcut:
    """excess: its mean Impact, less that of other words. low, high: an interval for that."""

    word: str
    documents: int
    moved: int
    excess: float
    low: float
    high: float
    example: dict[str, Any] | None


class Shortcuts:
    def __init__(self) -> None:
        self._words: defaultdict[str, _Word] = defaultdict(_Word)
        self._examples: dict[str, tuple[float, dict[str, Any]]] = {}

    def add(self, words: list[str], excerpts: list[dict[str, Any]]) -> None:
        """One document, which counts once for each word, however many spans it has."""
        seen: defaultdict[str, list[tuple[float, int]]] = defaultdict(list)
        for excerpt in excerpts:
            e: Record = excerpt["explanation"]
            band = int(np.searchsorted(_BANDS, e["score"] or 0))
            for i, impact in enumerate(e["impact"], e["offset"]):
                if impact is not None and _is_far(e, i):
                    seen[word := words[i].lower()].append((impact, band))
                    if impact > self._examples.get(word, (NOTABLE,))[0]:
                        self._examples[word] = (impact, {**excerpt, "marked": i})
        for word, pairs in seen.items():
            impacts, bands = np.array(pairs).T
            shares = np.bincount(bands.astype(int), minlength=_N_BANDS) / len(pairs)
            vector, sums = np.array([impacts.mean(), *shares]), self._words[word]
            sums.documents += 1
            sums.moved += impacts.max() >= NOTABLE
            sums.total += vector
            sums.products += np.outer(vector, vector)
        if len(self._examples) > 2 * _KEPT_EXAMPLES:  # Bounds the memory.
            ranked = sorted(self._examples, key=lambda word: -self._words[word].total[0])
            self._examples = {word: self._examples[word] for word in ranked[:_KEPT_EXAMPLES]}

    @property
    def tested(self) -> list[str]:
        """The commonest first."""
        common = [word for word, sums in self._words.items() if sums.documents >= MIN_DOCUMENTS]
        return sorted(common, key=lambda word: -self._words[word].documents)

    @property
    def n_tested(self) -> int:
        return len(self.tested)

    def ranked(self) -> list[Shortcut]:
        """Each interval is widened for the number of words tested, so that few are by chance."""
        products = sum(sums.products for sums in self._words.values())
        level, shortcuts = 1 - 0.025 / max(self.n_tested, 1), []
        for word, sums in self._words.items():
            if sums.moved < MIN_DOCUMENTS:
                continue
            # What the other words do to a span of each band, by least squares.
            rest, n = products - sums.products, sums.documents
            usual = np.linalg.lstsq(rest[1:, 1:], rest[1:, 0])[0]
            contrast = np.array([1, *-usual])
            mean = contrast @ sums.total / n
            variance = max(contrast @ sums.products @ contrast - n * mean**2, 0) / (n - 1)
            margin = stats.t.ppf(level, n - 1) * np.sqrt(variance / n)
            if mean >= NOTABLE and mean > margin:
                example = self._examples.get(word, (0, None))[1]
                interval = (mean - margin, mean + margin)
                shortcuts.append(Shortcut(word, n, int(sums.moved), mean, *interval, example))
        return sorted(shortcuts, key=lambda shortcut: (-shortcut.low, shortcut.word))


def _is_far(e: Record, i: int) -> bool:
    if e["end"] - e["start"] == len(e["impact"]):
        return True  # A class of the whole text.
    # The predicate rightly matters to its arguments at any distance.
    is_predicate = e["predicate"] is not None and e["predicate"] <= i < (e["predicate_end"] or 0)
    return max(e["start"] - 1 - i, i - e["end"]) >= FAR and not is_predicate
