"""`smart` against a backdrop of other substituted words, to find words that back each other up.

If either of two words is enough, replacing one alone changes nothing. So each sample first
replaces a share of the other words, and the word is credited with the Impact that it adds.
"""

from collections.abc import Sequence

import numpy as np

from ..predictors.variants import substitute
from .runner import Runner
from .scores import Scores
from .task import Task


def with_backdrop(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    return [_explain(task, runner) for task in tasks]


def _explain(task: Task, runner: Runner) -> Scores:
    settings, scores = runner.settings, Scores.empty(task)
    scores.substitutes = runner.chooser.substitutes(task.sentence, settings)
    players = [i for i, words in enumerate(scores.substitutes) if words]
    generator = np.random.default_rng(settings.seed % 2**32)
    # (n_samples, n_players): each word is in equally many backdrops.
    column = np.arange(settings.n_samples) < settings.backdrop * settings.n_samples
    hidden = generator.permuted(np.tile(column[:, None], len(players)), axis=0)
    variants = []
    for sample, row in enumerate(hidden):
        words = {i: scores.substitutes[i][sample % len(scores.substitutes[i])] for i in players}
        backdrop = {i for i, is_hidden in zip(players, row, strict=True) if is_hidden}
        # One backdrop serves all words: those in it are put back, and the others taken away.
        for replaced in (backdrop, *(backdrop ^ {i} for i in players)):
            edits = {i: words[i] for i in replaced}
            variants.append(substitute(task.sentence, edits, articles=True))
    effects = runner.measure([task], [variants])[0]
    shape = (len(hidden), len(players) + 1, len(task.subjects))
    impact, usefulness = (
        (values[:, 1:] - values[:, :1]) * np.where(hidden, -1, 1)[..., None]
        for values in (effects.impact.reshape(shape), effects.usefulness.reshape(shape))
    )
    for k, i in enumerate(players):
        scores.set_mean(i, impact[:, k], usefulness[:, k])
    return scores
