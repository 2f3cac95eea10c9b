"""What a method returns for one sentence."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .task import Effects, Outcome, Task


@dataclass(frozen=True)
class Joint:
    """Words that move a prediction only together, each with its substitute."""

    edits: dict[int, str]
    outcome: Outcome


@dataclass(frozen=True)
class Searched:
    """The search for a minimal edit. changes: empty if it found none.
    n_tried: how many edits the model read. most_words: in the largest of them.
    """

    changes: dict[int, str]
    outcome: Outcome
    n_tried: int
    most_words: int


@dataclass
class Scores:
    """Arrays have the shape (n_predictions, n_words), and hold NaN for what was not scored."""

    impact: np.ndarray
    usefulness: np.ndarray
    log_odds: np.ndarray
    stderr: np.ndarray
    usefulness_stderr: np.ndarray
    # [word][substitute]
    substitutes: list[list[str]]
    # [prediction][word][variant]
    outcomes: list[list[list[Outcome]]]
    # [prediction][word][variant]: the probability of the prediction's own tags
    confidences: list[list[list[float]]]
    joint: dict[int, Joint] = field(default_factory=dict)
    edits: dict[int, Searched] = field(default_factory=dict)
    has_usefulness: bool = True
    # The mask token, if it stands among substitutes that are words.
    mask: str | None = None

    @classmethod
    def empty(cls, task: Task) -> "Scores":
        words = task.sentence.words
        a, b, c, d, e = (np.full((len(task.predictions), len(words)), np.nan) for _ in range(5))
        tables: list[Any] = [[[[] for _ in words] for _ in task.predictions] for _ in range(2)]
        return cls(a, b, c, d, e, [[] for _ in words], *tables)

    def set_word(self, word: int, effects: Effects) -> None:
        """From the effects of the edits of this word alone."""
        self.set_mean(word, *effects.measures)
        for row in range(len(self.outcomes)):
            self.outcomes[row][word] = list(effects.outcomes[:, row])
            self.confidences[row][word] = effects.probability[:, row].tolist()

    def set_mean(
        self,
        word: int,
        impact: np.ndarray,
        usefulness: np.ndarray,
        log_odds: np.ndarray | None = None,
        *,
        predictions: int | slice = slice(None),
        group: int = 1,
    ) -> None:
        """The arrays are (n_samples, n_predictions), or (n_samples,) for one prediction.
        group: how many samples in a row make one independent draw.
        """
        place, n_draws = (predictions, word), len(impact) // group
        self.impact[place], self.usefulness[place] = impact.mean(0), usefulness.mean(0)
        self.log_odds[place] = np.nan if log_odds is None else log_odds.mean(0)
        for errors, values in ((self.stderr, impact), (self.usefulness_stderr, usefulness)):
            if n_draws > 1:
                draws = values[: n_draws * group].reshape(n_draws, group, *values.shape[1:])
                errors[place] = draws.mean(1).std(0, ddof=1) / np.sqrt(n_draws)
