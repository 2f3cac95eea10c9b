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
from ..explainer.substitution.suiting import NO_MODEL
from ..text.sentences import Sentence
from .bootstrap import estimate_mean
from .correlation import spearman
from .removal_tests import rank

JUDGE, EDITS = "FacebookAI/roberta-base", 4


def check_methods(methods: Mapping[str, Settings]) -> None:
    names = [settings.language_model for settings in methods.values()]
    if any("roberta" in load_language_model(n).family for n in names if n and n != NO_MODEL):
        raise SmartsubError(
            f"{JUDGE} makes the test's edits, so no method may use one of its family."
        )


def reword(task: Task, runner: Runner) -> dict[str, Any]:
    """RETURNS: the `words` that have edits; for each prediction and such word, the share of its
    edits that `changed` the prediction, and their mean `impact`.
    """
    places = runner.scored_words(task)
    edits = load_language_model(JUDGE, exact=True).likeliest(task.sentence, places, EDITS)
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


def is_natural(sentence: Sentence, changes: Sequence[Sequence[Any]]) -> bool:
    """Whether each new word is among the judge's 200 likeliest for its place in the edited text."""
    edits = dict(map(tuple, changes))
    guesses = load_language_model(JUDGE, exact=True).guesses
    edited = substitute(sentence, edits)
    return all(word.lower() in guesses(edited, i) for i, word in edits.items())


def judge_minimal_edits(
    families: Sequence[str], edits: Sequence[tuple[Sentence, Sequence[Sequence[Any]] | None]]
) -> dict[str, Any]:
    """The share of predictions that have a minimal edit, and that have a natural one."""
    natural = [bool(changes) and is_natural(sentence, changes or ()) for sentence, changes in edits]
    has_one = [bool(changes) for _, changes in edits]
    return {"edited": estimate_mean(families, has_one), "natural": estimate_mean(families, natural)}
