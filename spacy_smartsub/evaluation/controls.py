"""Rankings that know nothing of the model. A method has to beat them to mean anything."""

import hashlib

import numpy as np

from ..explainer.scoring.task import Task

CONTROLS = ("random ranking", "nearest first")


def control_scores(name: str, task: Task, seed: int = 0) -> np.ndarray:
    """RETURNS: (n_subjects, n_words)"""
    digest = hashlib.sha256(repr((seed, task.sentence.words)).encode()).digest()
    noise = np.random.default_rng(list(digest)).random((len(task.subjects), len(task.sentence)))
    if name == "random ranking":
        return noise
    positions = np.arange(len(task.sentence))
    starts, ends = np.array([subject.words for subject in task.subjects]).T[:, :, None]
    # The noise only breaks ties, such as those inside the span.
    return noise / 2 - np.maximum(0, np.maximum(starts - positions, positions - ends + 1))
