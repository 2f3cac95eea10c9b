"""Rankings that are read off the model: attention, and the gradients of an attention classifier."""

from collections.abc import Sequence

from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task


def model_weights(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    results = []
    for task in tasks:
        scores, words = Scores.empty(task), runner.scored_words(task)
        scores.has_usefulness = False
        weights = runner.predictor.weights(task.case, runner.settings.method)
        for row, subject in zip(scores.impact, task.subjects, strict=True):
            own = weights if weights.ndim == 1 else weights[slice(*subject.words)].mean(axis=0)
            row[words] = own[words]
        results.append(scores)
    return results
