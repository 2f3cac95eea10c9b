"""Rankings that know nothing of the model. A method has to beat them to mean anything."""

import hashlib

import numpy as np

from ..explainer.scoring.task import Task

CONTROLS = ("random ranking", "nearest first", "first word")


def control_scores(name: str, task: Task, seed: int = 0) -> np.ndarray:
    """RETURNS: (n_predictions, n_words)"""
    digest = hashlib.sha256(repr((seed, task.sentence.words)).encode()).digest()
    noise = np.random.default_rng(list(digest)).random((len(task.predictions), len(task.sentence)))
    if name == "random ranking":
        return noise
    positions = np.arange(len(task.sentence))
    starts, ends = np.array([prediction.words for prediction in task.predictions]).T[:, :, None]
    if name == "first word":
        return noise / 2 - np.abs(positions - starts)
    # The noise only breaks ties, such as those inside the span.
    return noise / 2 - np.maximum(0, np.maximum(starts - positions, positions - ends + 1))
