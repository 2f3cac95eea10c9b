"""A yes-or-no decision, or a plain score, as a track of one token with two tags."""

from dataclasses import dataclass

import numpy as np

from ...text.bio import TagSet
from .protocol import Tagged, Track


@dataclass(frozen=True)
class Decision:
    """above: whether the answer is that the score reaches the threshold, or that it does not."""

    label: str
    threshold: float
    above: bool = True

    def holds(self, score: float) -> bool:
        return (score >= self.threshold) == self.above


def decision_track(
    label: str, unit: tuple[int, int], *, predicted: bool, gold: bool | None, threshold: float = 0.5
) -> Track:
    wanted = None if gold is None else [(label, 0, 1)] * gold
    tagset, decision = TagSet(["O", f"B-{label}"]), Decision(label, threshold)
    return Track(tagset, [(label, 0, 1)] * predicted, wanted, unit=unit, query=decision)


def score_track(
    label: str, unit: tuple[int, int], score: float, gold: float | None, threshold: float | None
) -> Track:
    """The answer is the side of the threshold that the score lies on, and Impact is its fall.

    threshold: by default 0.5 for a score from 0 to 1, and half the score for any other.
    """
    is_probability = 0 <= score <= 1
    threshold = (0.5 if is_probability else score / 2) if threshold is None else threshold
    decision = Decision(label, threshold, score >= threshold)
    is_right = None if gold is None else decision.holds(gold)
    track = decision_track(label, unit, predicted=True, gold=is_right)
    track.query, track.lean = decision, 1 if decision.above else -1
    if gold is not None and (gold >= score) != is_right:
        track.useful = -1
    if not is_probability:
        track.odds = _as_it_is
    return track


def _as_it_is(scores: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """A number that is no probability cannot saturate, and has no odds."""
    return scores[..., 1]


def two_tags(probability: float, chosen: bool) -> Tagged:
    return np.array([[1 - probability, probability]]), np.array([int(chosen)])
