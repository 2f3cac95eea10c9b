"""Methods that take one word away at a time: by substituting, masking or deleting it."""

from collections.abc import Sequence

from ..predictors.variants import Variant, delete, mask, substitute
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task


def perturb(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    results = [Scores.empty(task) for task in tasks]
    plans = [_plan(task, runner, scores) for task, scores in zip(tasks, results, strict=True)]
    variants = [[variant for own in plan.values() for variant in own] for plan in plans]
    for plan, scores, effects in zip(plans, results, runner.measure(tasks, variants), strict=True):
        start = 0
        for word, own in plan.items():
            rows = slice(start, start + len(own))
            scores.set_mean(word, effects.impact[rows], effects.usefulness[rows])
            for outcomes, column in zip(scores.outcomes, effects.outcomes[rows].T, strict=True):
                outcomes[word] = list(column)
            start = rows.stop
    return results


def _plan(task: Task, runner: Runner, scores: Scores) -> dict[int, list[Variant]]:
    """The variants of each scored word. Notes the substitutes in `scores`."""
    sentence, method = task.sentence, runner.settings.method
    if method == "delete":
        return {i: [delete(sentence, [i])] for i in runner.scored_words(task)}
    if method == "mask":
        words = runner.scored_words(task)
        for i in words:
            scores.substitutes[i] = [runner.mask_token]
        return {i: [mask(sentence, [i], runner.mask_token)] for i in words}
    scores.substitutes = runner.chooser.substitutes(sentence, runner.settings)
    return {
        i: [substitute(sentence, {i: word}, articles=method == "smart") for word in words]
        for i, words in enumerate(scores.substitutes)
        if words
    }
