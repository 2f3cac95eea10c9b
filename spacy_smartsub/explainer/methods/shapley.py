"""Sampled Shapley values, in which an absent word is a substituted one."""

from collections.abc import Sequence

import numpy as np

from ...registry import methods
from ..predictors.variants import substitute
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task
from .method import Method, substitutes_of


def shapley(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    return [_explain(task, runner) for task in tasks]


def _explain(task: Task, runner: Runner) -> Scores:
    """Replace the words one after another; each is credited with the Impact that it adds."""
    scores = Scores.empty(task)
    scores.substitutes = substitutes_of(task, runner)
    players = [i for i, words in enumerate(scores.substitutes) if words]
    generator = np.random.default_rng(runner.settings.seed % 2**32)
    orders: list[list[int]] = []
    variants = []
    for sample in range(runner.settings.n_samples):
        # Each order is followed by its reverse, which cancels much of the sampling error.
        orders.append(orders[-1][::-1] if sample % 2 else generator.permutation(players).tolist())
        edits: dict[int, str] = {}
        variants.append(task.original)
        for i in orders[-1]:
            edits[i] = scores.substitutes[i][sample % len(scores.substitutes[i])]
            variants.append(substitute(task.sentence, edits, articles=True))
    effects = runner.measure([task], [variants])[0]
    shape = (len(orders), len(players) + 1, len(task.predictions))
    gains = [np.diff(values.reshape(shape), axis=1) for values in effects.measures]
    for i in players:
        steps = (range(len(orders)), [order.index(i) for order in orders])
        # An order and its reverse are one independent draw.
        scores.set_mean(i, *(values[steps] for values in gains), group=2)
    return scores


def agreeing(task: Task, runner: Runner) -> list[list[str]]:
    return runner.chooser.substitutes(task.sentence, runner.settings, "drawn")


methods.register(
    "shapley", func=Method(shapley, samples=16, seeded=True, substitutes=agreeing, uses_table=True)
)
