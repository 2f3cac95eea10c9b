"""Removal tests: take words away in rank order, and watch the prediction."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

import numpy as np

from ..explainer.predictors.variants import Variant, delete, mask, substitute
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings

OPERATORS = ("delete", "mask", "substitute")
MEASURES = ("flip", "fraction", "comprehensiveness", "sufficiency")
SHARES = (0.01, 0.05, 0.1, 0.2, 0.5)
# No method under test draws its substitutes with this seed.
_FRESH = Settings(method="smart", samples=1, seed=-7919)


def rank(scores: np.ndarray, words: Sequence[int]) -> list[int]:
    """`words` from the highest signed score down; unscored ones last."""
    return sorted(words, key=lambda i: -np.nan_to_num(scores[i], nan=-np.inf))


class Remover:
    """Removes sets of words from one sentence in one way, and remembers each result."""

    def __init__(self, task: Task, runner: Runner, operator: str) -> None:
        self.task, self.runner, self.operator = task, runner, operator
        # Removed words -> each prediction's probability, and whether it flipped.
        self._seen: dict[frozenset[int], tuple[np.ndarray, np.ndarray]] = {}
        self._fresh: list[list[str]] | None = None

    def _variant(self, words: frozenset[int]) -> Variant:
        sentence = self.task.sentence
        if self.operator == "delete":
            return delete(sentence, words)
        if self.operator == "mask":
            return mask(sentence, words, self.runner.mask_token)
        if self._fresh is None:
            settings = replace(_FRESH, scope=self.runner.settings.word_scope)
            self._fresh = self.runner.chooser.substitutes(sentence, settings, "drawn")
        edits = {i: self._fresh[i][0] for i in words if self._fresh[i]}
        return substitute(sentence, edits, articles=True)

    def _run(self, removals: Iterable[Sequence[int]]) -> None:
        new = [
            words for words in dict.fromkeys(map(frozenset, removals)) if words not in self._seen
        ]
        if new:
            effects = self.runner.measure([self.task], [[self._variant(words) for words in new]])[0]
            self._seen.update(
                zip(new, zip(effects.probability, effects.flipped, strict=True), strict=True)
            )

    def flips(self, rankings: Sequence[Sequence[int]]) -> list[dict[str, float]]:
        """rankings: for each prediction, words in its own order."""
        rankings = [self._without_certain(s, ranking) for s, ranking in enumerate(rankings)]
        total = max(map(len, rankings))
        needed: dict[int, int] = {}
        start = 1
        while start <= total and len(needed) < len(rankings):
            # Most spans flip early, so the steps are tried in doubling rounds.
            steps = range(start, min(2 * start, total + 1))
            open_rows = [s for s in range(len(rankings)) if s not in needed]
            self._run(rankings[s][:k] for s in open_rows for k in steps)
            for s in open_rows:
                hits = [k for k in steps if self._seen[frozenset(rankings[s][:k])][1][s]]
                needed |= {s: hits[0]} if hits else {}
            start = steps.stop
        return [
            {
                "flip": float(needed.get(s) == 1),
                "fraction": needed.get(s, len(ranking)) / len(ranking),
            }
            if ranking
            else {"flip": np.nan, "fraction": np.nan}
            for s, ranking in enumerate(rankings)
        ]

    def _without_certain(self, s: int, ranking: Sequence[int]) -> list[int]:
        """Deleting the predicate, or a span's only word, flips the span whatever the model does."""
        prediction = self.task.predictions[s]
        places = (prediction.predicate, prediction.words) if self.operator == "delete" else ()
        certain = {place[0] for place in places if place and place[1] - place[0] == 1}
        return [i for i in ranking if i not in certain]

    def erasure(self, rankings: Sequence[Sequence[int]]) -> list[dict[str, float]]:
        """The span's probability minus that without the top words, and with only those."""
        sizes = [math.ceil(share * len(rankings[0])) for share in SHARES]
        rankings = [self._without_certain(s, ranking) for s, ranking in enumerate(rankings)]
        self._run([[], *(part for r in rankings for k in sizes for part in (r[:k], r[k:]))])

        def drop(s: int, removals: Iterable[Sequence[int]]) -> float:
            after = np.mean([self._seen[frozenset(words)][0][s] for words in removals])
            return float(self._seen[frozenset()][0][s] - after)

        return [
            {
                "comprehensiveness": drop(s, (ranking[:k] for k in sizes)),
                "sufficiency": drop(s, (ranking[k:] for k in sizes)),
            }
            for s, ranking in enumerate(rankings)
        ]
