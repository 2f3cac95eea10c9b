"""Running a method over many sentences."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...runtime.batching import batch_in_order
from .. import editing
from ..methods.method import method_of
from .runner import Runner
from .scores import Scores
from .task import Task

# Sentences are explained in groups of about this many words, which bounds the memory.
_GROUP_WORDS = 2000
# Reading a word for one frame takes about this share of the time that encoding it takes.
_FRAME_SHARE = 0.25
# The work of a variant of an ordinary sentence is at most this: 40 words with 11 frames.
_ORDINARY_WORK = 150


def score_tasks(tasks: Sequence[Task], runner: Runner) -> Iterator[Scores]:
    method = method_of(runner.settings)
    if method.needs:
        method.check(runner)
    for group in batch_in_order(tasks, lambda task: len(task.sentence), _GROUP_WORDS):
        runner.prepare(group)
        with runner.remembering():
            results = method.run(group, runner)
            if runner.settings.n_changes:
                editing.find_minimal_edits(group, results, runner)
        for task, scores in zip(group, results, strict=True):
            missed = [prediction.missed for prediction in task.predictions]
            scores.impact[missed] = scores.log_odds[missed] = np.nan
            scores.usefulness[[prediction.gold is None for prediction in task.predictions]] = np.nan
            yield scores


def count_variants(task: Task, runner: Runner, *, every_word: bool = False) -> int:
    """The most model calls that a task can take, its unedited sentence included.

    every_word: count as if all words were scored, which needs no tagger.
    """
    n_words = len(task.sentence if every_word else runner.scored_words(task))
    scoring = method_of(runner.settings).cost(task, n_words, runner.settings)
    return scoring + editing.most_calls(task, runner.settings.n_changes)


def variant_work(task: Task) -> float:
    """What one variant costs the model, in encoded words."""
    frames = len({track.predicate for track in task.case.tracks} - {None})
    return len(task.sentence) * (1 + _FRAME_SHARE * frames)


def count_work(plan: Sequence[tuple[Task, int]]) -> int:
    """plan: each task with its variants. One that costs more than usual counts as several."""
    return round(sum(count * max(1, variant_work(task) / _ORDINARY_WORK) for task, count in plan))
