"""`smart`: several substitutes a word, of which some fit their place and some are unrelated."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from ...registry import methods
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Effects, Task
from ..settings import Settings
from ..substitution.drawing import Drawn, seed_error
from . import backdrop, partners
from .method import Method, one_call_a_sample
from .perturbation import perturb, substitutions


def _run(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    def set_errors(task: Task, scores: Scores, word: int, effects: Effects) -> None:
        """Only the unrelated substitutes change with the seed."""
        drawn = np.array(_drawn(scores.substitutes[word]))
        if len(drawn) > 1:
            scores.stderr[:, word] = seed_error(effects.impact, drawn)
            scores.usefulness_stderr[:, word] = seed_error(effects.usefulness, drawn)

    results = perturb(tasks, runner, partial(substitutions, articles=True), set_errors)
    if runner.settings.backdrop:
        backdrop.score_idle_words(tasks, results, runner)
    elif runner.chooser.fits_places(runner.settings):
        partners.find_partners(tasks, results, runner)
    return results


def _drawn(words: Sequence[str]) -> list[bool]:
    return [isinstance(word, Drawn) for word in words]


def _cost(task: Task, n_words: int, settings: Settings) -> int:
    if settings.backdrop:
        extra = backdrop.most_calls(n_words, settings.n_samples)
    else:
        extra = partners.most_calls(n_words) * (settings.word_scope == "all")
    return one_call_a_sample(task, n_words, settings) + len(task.predictions) * extra


def agreeing(task: Task, runner: Runner) -> list[list[str]]:
    return runner.chooser.substitutes(task.sentence, runner.settings, "drawn")


# Substitutes that fit are steadier than drawn ones, so that fewer are as good (measured on dev).
methods.register(
    "smart",
    func=Method(
        _run,
        _cost,
        samples=6,
        content_samples=8,
        seeded=True,
        substitutes=agreeing,
        uses_table=True,
    ),
)
