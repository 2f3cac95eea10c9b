"""Smart, Honesty and stability: the measures that are rank correlations."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from scipy.stats import rankdata

from .bootstrap import centred_interval, estimate, estimate_mean

MIN_PREDICTIONS = 5


def spearman(a: Any, b: Any) -> float:
    """Over the pairs without NaN; NaN if either side is constant."""
    pairs = np.array([a, b], dtype=float)
    pairs = pairs[:, np.isfinite(pairs).all(axis=0)]
    if pairs.shape[1] < 2 or not np.ptp(pairs, axis=1).all():
        return float("nan")
    return float(np.corrcoef(rankdata(pairs, axis=1))[0, 1])


@dataclass(frozen=True)
class Judged:
    """One prediction that has gold, with its words' scores."""

    family: str
    subset: str
    brier: float
    impact: np.ndarray
    usefulness: np.ndarray


def smart(predictions: Sequence[Judged], *, signed: bool = True) -> float:
    """Spearman's correlation of Impact with Usefulness over every (prediction, word)."""
    if not predictions:
        return float("nan")
    impact = np.concatenate([p.impact for p in predictions])
    usefulness = np.concatenate([p.usefulness for p in predictions])
    return spearman(impact if signed else np.abs(impact), usefulness)


def subset_points(
    predictions: Sequence[Judged], *, signed: bool = True
) -> list[tuple[float, float]]:
    """(Smart, 1 - Brier) of each subset that is large enough and not constant."""
    subsets: dict[str, list[Judged]] = {}
    for prediction in predictions:
        subsets.setdefault(prediction.subset, []).append(prediction)
    points = [
        (smart(members, signed=signed), 1 - float(np.mean([p.brier for p in members])))
        for members in subsets.values()
        if len(members) >= MIN_PREDICTIONS
    ]
    return [point for point in points if np.isfinite(point[0])]


def honesty(predictions: Sequence[Judged], *, signed: bool = True) -> float:
    """Spearman's correlation, over subsets, of Smart with 1 - Brier."""
    points = subset_points(predictions, signed=signed)
    return spearman(*zip(*points, strict=True)) if len(points) > 2 else float("nan")


def score_honesty(predictions: Sequence[Judged]) -> dict[str, Any]:
    families, points = [p.family for p in predictions], subset_points(predictions)

    def resample(statistic: Callable[[list[Judged]], float], **options: Any) -> dict[str, Any]:
        return estimate(
            families,
            lambda rows: statistic([predictions[i] for i in rows]),
            resamples=200,
            **options,
        )

    # A resample has fewer distinct families in each subset. That spreads the subsets apart and
    # raises Honesty, so the resamples' percentiles would lie too high.
    return {
        "smart": resample(smart),
        "honesty": resample(honesty, interval=centred_interval),
        "honesty_abs": resample(partial(honesty, signed=False), interval=centred_interval),
        "subsets": len(points),
        "points": points,
    }


def score_stability(
    families: Sequence[str], first: Sequence[np.ndarray], second: Sequence[np.ndarray]
) -> dict[str, Any]:
    """first, second: each prediction's scores in two runs."""
    pairs = list(zip(first, second, strict=True))
    same_top = [
        float(np.nanargmax(a) == np.nanargmax(b))
        if min(np.isfinite(a).sum(), np.isfinite(b).sum()) > 1
        else np.nan
        for a, b in pairs
    ]
    return {
        "spearman": estimate_mean(families, [spearman(a, b) for a, b in pairs]),
        "same_top": estimate_mean(families, same_top),
    }
