"""Intervals from resampling whole sentence families, since paraphrases are not independent."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from scipy import stats

RESAMPLES = 500


def percentile_interval(value: float, resampled: np.ndarray) -> np.ndarray:
    return np.percentile(resampled, [2.5, 97.5])


def centred_interval(value: float, resampled: np.ndarray) -> np.ndarray:
    """For a correlation that resampling shifts: the resamples' spread in Fisher's z, around it."""
    centre, z = (np.arctanh(np.clip(r, -0.999, 0.999)) for r in (value, resampled))
    low, high = np.tanh(centre + z.std() * stats.norm.ppf([0.025, 0.975]))
    return np.array([min(low, value), max(high, value)])


def estimate(
    families: Sequence[str],
    statistic: Callable[[np.ndarray], float],
    *,
    resamples: int = RESAMPLES,
    interval: Callable[[float, np.ndarray], np.ndarray] = percentile_interval,
) -> dict[str, Any]:
    """A value and its 95% interval; None for what the data cannot give.

    families: the family of each item.
    statistic: maps indices of items, with repeats, to a number.
    """
    _, owners = np.unique(np.array(families, dtype=str), return_inverse=True)
    members = [np.flatnonzero(owners == i) for i in range(len(set(families)))]
    result: dict[str, Any] = {"value": None, "low": None, "high": None, "n": len(families)}
    if not members:
        return result
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Constant or empty resamples are dropped below.
        value = statistic(np.arange(len(families)))
        if not np.isfinite(value):
            return result
        result["value"] = float(value)
        if len(members) > 1:
            values = stats.bootstrap(
                (np.arange(len(members)),),
                lambda drawn: statistic(np.concatenate([members[int(i)] for i in drawn])),
                n_resamples=resamples,
                vectorized=False,
                method="percentile",
                rng=0,
            ).bootstrap_distribution
            if len(values := values[np.isfinite(values)]):
                result["low"], result["high"] = interval(value, values).tolist()
    return result


def estimate_mean(families: Sequence[str], values: Sequence[float]) -> dict[str, Any]:
    """The mean of the values that are not NaN."""
    numbers = np.array(values, dtype=float)
    known = np.flatnonzero(np.isfinite(numbers))
    return estimate([families[i] for i in known.tolist()], lambda rows: numbers[known[rows]].mean())
