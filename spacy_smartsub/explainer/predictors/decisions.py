"""A yes-or-no decision as a track of one token with two tags."""

import numpy as np

from ...text.bio import TagSet
from .protocol import Tagged, Track


def decision_track(
    label: str, unit: tuple[int, int], *, predicted: bool, gold: bool | None
) -> Track:
    wanted = None if gold is None else [(label, 0, 1)] * gold
    tagset = TagSet(["O", f"B-{label}"])
    return Track(tagset, [(label, 0, 1)] * predicted, wanted, unit=unit, query=label)


def two_tags(probability: float, chosen: bool) -> Tagged:
    return np.array([[1 - probability, probability]]), np.array([int(chosen)])
