"""Rankings that are read off the model: attention, and the gradients of an attention classifier."""

from collections.abc import Sequence

from ...registry import methods
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task
from .method import Method


def _read_off(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    results = []
    for task in tasks:
        scores, words = Scores.empty(task), runner.scored_words(task)
        scores.has_usefulness = False
        weights = runner.predictor.ranking(task.case, runner.settings.method)
        for row, prediction in zip(scores.impact, task.predictions, strict=True):
            attended = (
                weights if weights.ndim == 1 else weights[slice(*prediction.words)].mean(axis=0)
            )
            row[words] = attended[words]
        results.append(scores)
    return results


for _name in ("attention", "alpha", "grad", "alpha_grad"):
    methods.register(_name, func=Method(_read_off, lambda *_: 2, reads=_name))
