"""Running a method over many sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...runtime.batching import batch_in_order
from .runner import Runner
from .scores import Scores
from .task import Task

# Sentences are explained in groups of about this many words, which bounds the memory.
_GROUP_WORDS = 2000


def score_tasks(tasks: Sequence[Task], runner: Runner) -> Iterator[Scores]:
    method = runner.settings.definition
    if method.needs:
        method.check(runner)
    for group in batch_in_order(tasks, lambda task: len(task.sentence), _GROUP_WORDS):
        runner.prepare(group)
        for task, scores in zip(group, method.run(group, runner), strict=True):
            scores.impact[[prediction.missed for prediction in task.predictions]] = np.nan
            scores.usefulness[[prediction.gold is None for prediction in task.predictions]] = np.nan
            yield scores


def count_variants(task: Task, runner: Runner, *, every_word: bool = False) -> int:
    """The most model calls that a task can take, its unedited sentence included.

    every_word: count as if all words were scored, which needs no tagger.
    """
    n_words = len(task.sentence if every_word else runner.scored_words(task))
    return runner.settings.definition.cost(task, n_words, runner.settings)
