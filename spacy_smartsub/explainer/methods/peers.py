"""LIME and SHAP through their own libraries, with Impact and Usefulness as the values.

Both libraries tokenise the strings that they are given, so each word goes in as an id: "t0 t1".
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...runtime.extras import require
from ..predictors.variants import Variant, delete, mask
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task

# Strings of ids -> (n_strings, 2 * n_subjects)
Value = Callable[[Sequence[str]], np.ndarray]
LIBRARIES = {"lime": "lime.lime_text", "shap": "shap"}


def import_library(method: str) -> Any:
    return require(LIBRARIES[method], extra="peers", purpose=f"The method {method!r}")


def lime(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    library = import_library("lime")

    def attribute(value: Value, text: str, n_words: int, n_values: int) -> np.ndarray:
        explainer = library.LimeTextExplainer(random_state=runner.settings.seed % 2**32)
        found = explainer.explain_instance(
            text,
            value,
            labels=range(n_values),
            num_features=n_words,
            num_samples=runner.settings.n_samples,
        ).as_map()
        return np.array(
            [[dict(found[k]).get(i, 0) for i in range(n_words)] for k in range(n_values)]
        )

    return [_explain(task, runner, partial(delete, task.sentence), attribute) for task in tasks]


def shap(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    library = import_library("shap")

    def attribute(value: Value, text: str, n_words: int, n_values: int) -> np.ndarray:
        names = [str(k) for k in range(n_values)]
        explainer = library.PartitionExplainer(
            value, library.maskers.Text(r"\W+"), output_names=names
        )
        return explainer([text], max_evals=runner.settings.n_samples, silent=True).values[0].T

    return [
        _explain(task, runner, partial(mask, task.sentence, token=runner.mask_token), attribute)
        for task in tasks
    ]


def _explain(
    task: Task,
    runner: Runner,
    remove: Callable[[list[int]], Variant],
    attribute: Callable[[Value, str, int, int], Any],
) -> Scores:
    scores, words = Scores.empty(task), runner.scored_words(task)

    def value(texts: Sequence[str]) -> np.ndarray:
        present = [{int(k) for k in re.findall(r"t(\d+)", str(text))} for text in texts]
        variants = [remove([i for i in words if i not in kept]) for kept in present]
        effects = runner.measure([task], [variants])[0]
        # Negated, so that a positive weight means that the word supports the prediction.
        return -np.nan_to_num(np.concatenate([effects.impact, effects.usefulness], axis=1))

    if len(words) > 1:
        text = " ".join(f"t{i}" for i in words)
        weights = attribute(value, text, len(words), 2 * len(task.subjects))
    else:
        weights = -value([""]).T[:, : len(words)]  # Nothing to share out, and SHAP would fail.
    scores.impact[:, words], scores.usefulness[:, words] = np.split(weights, 2)
    return scores
