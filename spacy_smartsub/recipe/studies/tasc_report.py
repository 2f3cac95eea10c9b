"""The TaSc study as tables and box plots."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...evaluation.tables import table
from ...storage.outputs import atomic
from ...tasc.classifier import SCALINGS
from .tasc_study import ALL_RANKINGS, RANKINGS

Results = Sequence[dict[str, Any]]


def _flip(runs: Results, ranking: str) -> float:
    return 100 * float(np.mean([run["rankings"][ranking]["flip"] for run in runs]))


def _fractions(runs: Results, ranking: str) -> np.ndarray:
    return 100 * np.concatenate([run["rankings"][ranking]["fractions"] for run in runs])


def _accuracy(runs: Results) -> float:
    return 100 * float(np.mean([run["accuracy"] for run in runs]))


def study_tables(results: Results) -> str:
    models: dict[tuple[str, str, str], list[dict[str, Any]]] = {}
    for run in results:
        models.setdefault((run["encoder"], run["attention"], run["scaling"]), []).append(run)
    claims = []
    for scaling in SCALINGS[1:]:
        pairs = [
            (runs, models[e, a, "none"]) for (e, a, kind), runs in models.items() if kind == scaling
        ]
        for ranking in RANKINGS:
            flips = [_flip(a, ranking) - _flip(b, ranking) for a, b in pairs]
            words = [
                _fractions(a, ranking).mean() - _fractions(b, ranking).mean() for a, b in pairs
            ]
            claims.append(
                [
                    scaling,
                    ranking,
                    f"{np.mean([_accuracy(a) - _accuracy(b) for a, b in pairs]):+.1f}",
                    f"{np.mean(flips):+.1f}",
                    f"{sum(gain > 0 for gain in flips)} of {len(pairs)}",
                    f"{np.mean(words):+.1f}",
                    f"{sum(gain < 0 for gain in words)} of {len(pairs)}",
                ]
            )
    rows = (
        [
            *key,
            f"{_accuracy(runs):.1f}",
            *(f"{_flip(runs, r):.0f} / {_fractions(runs, r).mean():.0f}" for r in ALL_RANKINGS),
        ]
        for key, runs in models.items()
    )
    return (
        "Each scaling against none, in points, over the (encoder, attention) pairs:\n\n"
        + table(
            [
                "Scaling",
                "Ranking",
                "Accuracy",
                "Flips",
                "More flips in",
                "Words to a flip",
                "Fewer words in",
            ],
            claims,
        )
        + "\nEach model, averaged over seeds. "
        + "A cell is flips by the top word, % / words to a flip, %:\n\n"
        + table(["Encoder", "Attention", "Scaling", "Accuracy", *ALL_RANKINGS], rows)
    )


def plot_study(results: Results, path: Path) -> None:
    from matplotlib.figure import Figure

    pairs = list(dict.fromkeys((run["encoder"], run["attention"]) for run in results))
    figure = Figure(figsize=(13, 0.6 + 1.5 * len(pairs)), layout="constrained")
    axes = figure.subplots(len(pairs), len(ALL_RANKINGS), sharey=True, squeeze=False)
    for row, pair in zip(axes, pairs, strict=True):
        matching = [run for run in results if (run["encoder"], run["attention"]) == pair]
        for axis, ranking in zip(row, ALL_RANKINGS, strict=True):
            groups = [
                _fractions([run for run in matching if run["scaling"] == s], ranking)
                for s in SCALINGS
            ]
            axis.boxplot(groups, tick_labels=SCALINGS, showfliers=False)
            axis.set_title(f"{', '.join(pair)}: {ranking}", fontsize=9)
    figure.supylabel("Words removed before the decision flips, %")
    with atomic(path) as partial:
        figure.savefig(partial, format="png", dpi=80)
