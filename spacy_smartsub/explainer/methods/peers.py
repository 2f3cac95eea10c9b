"""LIME and SHAP through their own libraries, with Impact and Usefulness as the values.

Both libraries tokenise the strings that they are given, so each word goes in as an id: "t0 t1".
"""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from ...registry import methods
from ..predictors.variants import Variant, delete, mask
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task
from ..settings import Settings
from .method import Method

# Strings of ids -> (n_strings, 3 * n_predictions): Impact, Usefulness and log-odds
Value = Callable[[Sequence[str]], np.ndarray]
_SHAP_BATCH = 64


def lime(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    from lime import lime_text as library

    def attribute(value: Value, text: str, n_words: int, n_values: int) -> np.ndarray:
        explainer = library.LimeTextExplainer(random_state=runner.settings.seed % 2**32)
        weights = explainer.explain_instance(
            text,
            value,
            labels=range(n_values),
            num_features=n_words,
            num_samples=runner.settings.n_samples,
        ).as_map()
        return np.array(
            [[dict(weights[k]).get(i, 0) for i in range(n_words)] for k in range(n_values)]
        )

    return [_explain(task, runner, partial(delete, task.sentence), attribute) for task in tasks]


def shap(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    import shap as library

    def attribute(value: Value, text: str, n_words: int, n_values: int) -> np.ndarray:
        # SHAP spends its budget where the outputs are largest, and gold must not steer that.
        scale = np.repeat([1, 2.0**-30, 2.0**-36], n_values // 3)
        explainer = library.PartitionExplainer(
            lambda texts: value(texts) * scale,
            library.maskers.Text(r"\W+"),
            output_names=[str(k) for k in range(n_values)],
        )
        options = {"max_evals": runner.settings.n_samples, "batch_size": _SHAP_BATCH}
        return (explainer([text], **options, silent=True).values[0] / scale).T

    def explain(task: Task) -> Scores:
        # Nor may the choice of spans: all of them are explained, and the wanted ones kept.
        whole, scores = Task(task.source), Scores.empty(task)
        hide = partial(mask, task.sentence, token=runner.mask_token)
        everything = _explain(whole, runner, hide, attribute)
        rows = [whole.predictions.index(prediction) for prediction in task.predictions]
        scores.impact, scores.usefulness = everything.impact[rows], everything.usefulness[rows]
        scores.log_odds = everything.log_odds[rows]
        return scores

    return list(map(explain, tasks))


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
        return -np.nan_to_num(np.concatenate(effects.measures, axis=1))

    if len(words) > 1:
        text = " ".join(f"t{i}" for i in words)
        weights = attribute(value, text, len(words), 3 * len(task.predictions))
    else:
        weights = -value([""]).T[:, : len(words)]  # Nothing to share out, and SHAP would fail.
    scores.impact[:, words], scores.usefulness[:, words], scores.log_odds[:, words] = np.split(
        weights, 3
    )
    return scores


def _cost(task: Task, n_words: int, settings: Settings) -> int:
    return min(settings.n_samples + 3, 2 ** min(n_words, 30) + 1)


def _shap_cost(task: Task, n_words: int, settings: Settings) -> int:
    """It may run one batch over its budget, and repeats some variants."""
    return min(settings.n_samples + _SHAP_BATCH, n_words * n_words + 3 * n_words) + 4


# The numbers of samples are the libraries' own.
methods.register(
    "lime", func=Method(lime, _cost, samples=5000, seeded=True, needs=("lime.lime_text", "peers"))
)
methods.register("shap", func=Method(shap, _shap_cost, samples=500, needs=("shap", "peers")))
