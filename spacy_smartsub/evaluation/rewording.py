"""Fluent edits: does a span change if the author had put another word for the top one?"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from ..errors import SmartsubError
from ..explainer.predictors.variants import substitute
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings
from ..explainer.substitution.language_model import load_language_model
from .bootstrap import estimate_mean
from .correlation import spearman
from .removal_tests import rank

JUDGE, EDITS = "FacebookAI/roberta-base", 4


def check_methods(methods: Mapping[str, Settings]) -> None:
    if any(
        (settings.language_model or "").endswith("roberta-base") for settings in methods.values()
    ):
        raise SmartsubError(f"{JUDGE} makes the test's edits, so no method may use it.")


def reword(task: Task, runner: Runner) -> dict[str, Any]:
    """RETURNS: the `words` that have edits; for each prediction and such word, the share of its
    edits that `changed` the prediction, and their mean `impact`.
    """
    places = runner.scored_words(task)
    edits = load_language_model(JUDGE).likeliest(task.sentence, places, EDITS)
    pairs = [(i, word) for i, words in edits.items() for word in words]
    variants = [substitute(task.sentence, {i: word}, articles=True) for i, word in pairs]
    effects = runner.measure([task], [variants])[0]
    owners = np.array([i for i, _ in pairs], dtype=int)
    words = np.unique(owners)
    weights = owners[:, None] == words
    shares = weights / weights.sum(axis=0)
    return {
        "words": words.tolist(),
        "changed": (effects.flipped.T @ shares).tolist(),
        "impact": (effects.impact.T @ shares).tolist(),
    }


def judge(scores: np.ndarray, edits: Mapping[str, Any]) -> list[tuple[float, float]]:
    """For each prediction: how often its top word's edits change it, and the rank correlation."""
    words = edits["words"]
    return [
        (changed[words.index(rank(row, words)[0])], spearman(row[words], impact))
        if words
        else (np.nan, np.nan)
        for row, changed, impact in zip(scores, edits["changed"], edits["impact"], strict=True)
    ]


def summarise(
    families: Sequence[str], rows: Mapping[str, Sequence[tuple[float, float]]]
) -> dict[str, Any]:
    """`lead` is the first method's changes minus each one's own, paired."""
    tables = {name: np.array(pairs).T for name, pairs in rows.items()}
    first = next(iter(tables.values()))[0]
    return {
        name: {
            "changed": estimate_mean(families, changed),
            "lead": estimate_mean(families, first - changed),
            "spearman": estimate_mean(families, correlation),
        }
        for name, (changed, correlation) in tables.items()
    }
