"""What a method returns for one sentence."""

from dataclasses import dataclass

import numpy as np

from .task import Outcome, Task


@dataclass
class Scores:
    """Arrays have the shape (n_subjects, n_words), and hold NaN for what was not scored."""

    impact: np.ndarray
    usefulness: np.ndarray
    stderr: np.ndarray
    usefulness_stderr: np.ndarray
    # [word][substitute]
    substitutes: list[list[str]]
    # [subject][word][variant]
    outcomes: list[list[list[Outcome]]]
    has_usefulness: bool = True

    @classmethod
    def empty(cls, task: Task) -> "Scores":
        words = task.sentence.words
        a, b, c, d = (np.full((len(task.subjects), len(words)), np.nan) for _ in range(4))
        return cls(a, b, c, d, [[] for _ in words], [[[] for _ in words] for _ in task.subjects])

    def set_mean(
        self,
        word: int,
        impact: np.ndarray,
        usefulness: np.ndarray,
        *,
        subjects: int | slice = slice(None),
    ) -> None:
        """impact, usefulness: (n_samples, n_subjects), or (n_samples,) for one subject."""
        place = (subjects, word)
        self.impact[place], self.usefulness[place] = impact.mean(0), usefulness.mean(0)
        if len(impact) > 1:
            self.stderr[place] = impact.std(0, ddof=1) / np.sqrt(len(impact))
            self.usefulness_stderr[place] = usefulness.std(0, ddof=1) / np.sqrt(len(impact))
