"""The setting `backdrop`: a second look at the words that seem idle.

If either of two words is enough, replacing one alone changes nothing. So a span's idle words are
replaced all at once. If that moves the span, some of them back each other up, and each is scored
again, by the Impact that it adds to a backdrop of other replaced idle words.
"""

from collections.abc import Collection, Sequence

import numpy as np

from ..predictors.variants import Variant, substitute
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task

# A word is idle below the first abs(Impact); idle words matter together from the second.
IDLE, TOGETHER = 0.01, 0.1


def score_idle_words(tasks: Sequence[Task], results: Sequence[Scores], runner: Runner) -> None:
    for task, scores in zip(tasks, results, strict=True):
        for s, prediction in enumerate(task.predictions):
            idle = np.flatnonzero(np.abs(scores.impact[s]) < IDLE).tolist()
            if len(idle) > 1 and not prediction.missed:
                samples = range(runner.settings.n_samples)
                probes = [_replace(task, scores, s, idle, sample) for sample in samples]
                if runner.measure([task], [probes])[0].impact[:, s].mean() >= TOGETHER:
                    _score_again(task, runner, scores, s, idle)


def most_calls(n_words: int, n_samples: int) -> int:
    """For one prediction."""
    return (n_words + 2) * n_samples


def _replace(task: Task, scores: Scores, s: int, words: Collection[int], sample: int) -> Variant:
    return substitute(task.sentence, scores.sample(s, words, sample), articles=True)


def _score_again(task: Task, runner: Runner, scores: Scores, s: int, idle: list[int]) -> None:
    settings = runner.settings
    generator = np.random.default_rng(settings.seed % 2**32)
    # (n_samples, n_idle): each word is in equally many backdrops.
    column = np.arange(settings.n_samples) < settings.backdrop * settings.n_samples
    hidden = generator.permuted(np.tile(column[:, None], len(idle)), axis=0)
    variants = []
    for sample, row in enumerate(hidden):
        backdrop = {i for i, is_hidden in zip(idle, row, strict=True) if is_hidden}
        # One backdrop serves all words: those in it are put back, and the others taken away.
        for words in (backdrop, *(backdrop ^ {i} for i in idle)):
            variants.append(_replace(task, scores, s, words, sample))
    effects = runner.measure([task], [variants])[0]
    tables = (values[:, s].reshape(len(hidden), -1) for values in effects.measures)
    gains = [(table[:, 1:] - table[:, :1]) * np.where(hidden, -1, 1) for table in tables]
    for k, i in enumerate(idle):
        scores.set_mean(i, *(values[:, k] for values in gains), predictions=s)
        scores.outcomes[s][i], scores.confidences[s][i] = [], []
