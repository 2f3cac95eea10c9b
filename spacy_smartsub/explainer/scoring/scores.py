"""What a method returns for one sentence."""

from collections.abc import Iterable, Sequence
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
    # (prediction, word) -> substitutes in place of those that all predictions share
    own_substitutes: dict[tuple[int, int], list[str]] = field(default_factory=dict)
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

    def substitutes_for(self, row: int, word: int) -> list[str]:
        return self.own_substitutes.get((row, word), self.substitutes[word])

    def sample(self, row: int, words: Iterable[int], number: int) -> dict[int, str]:
        """One substitute for each word. It is the mask only for a word that has no other."""
        tried = {i: self.substitutes_for(row, i) for i in words}
        real = {i: [word for word in own if word != self.mask] or own for i, own in tried.items()}
        return {i: own[number % len(own)] for i, own in real.items()}

    def set_word(self, word: int, effects: Effects, rows: Sequence[int] | None = None) -> None:
        """From the effects of the edits of this word alone. rows: only for these predictions."""
        for row in rows or range(len(self.outcomes)):
            self.set_mean(word, *(values[:, row] for values in effects.measures), predictions=row)
            self.set_outcomes(word, effects, row)

    def set_outcomes(self, word: int, effects: Effects, row: int) -> None:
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
