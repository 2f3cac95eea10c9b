"""Words that back each other up, as two negations do: none matters alone, but together they do.

For a prediction that no single word outside it moves, the idle words are replaced all at once.
If that moves it, a binary search finds the few that are needed, and they share the effect.
"""

import math
from collections.abc import Generator, Sequence

import numpy as np

from ..predictors.variants import Variant, substitute
from ..scoring.runner import Runner, Search
from ..scoring.scores import Joint, Scores
from ..scoring.task import Effects, Task

# One word moves a prediction from the first Impact on, and a group of words from the second.
ALONE, TOGETHER = 0.1, 0.25
# Beside a word that has a weak effect alone, a group must all but undo the prediction.
_BESIDE_WEAK = 0.75
_MOST_PARTNERS = 3
_SAMPLES = 3


def most_calls(n_words: int) -> int:
    """For one prediction."""
    return 1 + _MOST_PARTNERS * (math.ceil(math.log2(max(n_words, 2))) + 1) + _SAMPLES


def find_partners(tasks: Sequence[Task], results: Sequence[Scores], runner: Runner) -> None:
    runner.drive(
        (task, _search(task, scores, row))
        for task, scores in zip(tasks, results, strict=True)
        for row, prediction in enumerate(task.predictions)
        if not prediction.missed and not prediction.track.finds_predicates
    )


def _by_real_words(task: Task, scores: Scores, row: int) -> np.ndarray:
    """Impact, less what only a mask did to a span. That is no sign that one word decides it."""
    impact = scores.impact[row].copy()
    assert task.baseline is not None
    for i, chances in enumerate(scores.confidences[row]):
        has_both = len(chances) > 1 and scores.substitutes_for(row, i)[-1] == scores.mask
        if has_both and not task.predictions[row].track.unit:
            impact[i] = min(impact[i], task.baseline.probability[0, row] - np.mean(chances[:-1]))
    return impact


def _search(task: Task, scores: Scores, row: int) -> Search:
    impact, inside = _by_real_words(task, scores, row), range(*task.predictions[row].words)
    if task.predictions[row].track.unit:  # A class, which any word may decide.
        inside = range(0)
    outside = [i for i, words in enumerate(scores.substitutes) if words and i not in inside]
    idle = [i for i in outside if impact[i] < ALONE]
    if len(idle) < 2 or impact[outside].max() >= TOGETHER:
        return
    enough_impact = TOGETHER if idle == outside else _BESIDE_WEAK
    # Partners often show faintly even alone, and the search ends soonest with them in front.
    idle.sort(key=lambda i: -round(impact[i], 5))

    def edits(words: Sequence[int], sample: int = 0) -> dict[int, str]:
        return scores.sample(row, words, sample)

    def moves(words: Sequence[int]) -> Generator[list[Variant], Effects, bool]:
        effects = yield [substitute(task.sentence, edits(words), articles=True)]
        return bool(effects.impact[0, row] >= enough_impact)

    if not (yield from moves(idle)):
        return
    group: list[int] = []
    while len(group) < 2 or not (yield from moves(group)):
        if len(group) == _MOST_PARTNERS or not idle:
            return
        low, high = 1, len(idle)
        while low < high:
            middle = (low + high) // 2
            enough = yield from moves([*group, *idle[:middle]])
            low, high = (low, middle) if enough else (middle + 1, high)
        group.append(idle[low - 1])
        del idle[low - 1 :]
    samples = [edits(sorted(group), sample) for sample in range(_SAMPLES)]
    effects = yield [substitute(task.sentence, sample, articles=True) for sample in samples]
    if effects.impact[:, row].mean() >= enough_impact:
        # In a class, which has one ranking, the partner that does more alone keeps that lead.
        leads = (impact[group] - impact[group].mean()) * bool(task.predictions[row].track.unit)
        for i, lead in zip(group, leads, strict=True):
            shares = [values[:, row] / len(group) for values in effects.measures]
            shares[0] += lead
            scores.set_mean(i, *shares, predictions=row)
        best = int(np.argmax(effects.impact[:, row]))
        scores.joint[row] = Joint(samples[best], effects.outcomes[best, row])
