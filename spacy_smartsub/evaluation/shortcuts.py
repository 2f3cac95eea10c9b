"""Does a method find the words that are known to decide a role?"""

from collections.abc import Mapping, Sequence
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import SmartsubError
from ..explainer.predictors.function import FunctionPredictor
from ..explainer.scoring.engine import score_tasks
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings
from ..text.bio import TagSet
from .bootstrap import estimate_mean
from .controls import CONTROLS, control_scores
from .planted import LABELS, RULES, Carrier, Planted, Tagger, plant, train_tagger
from .study import Study


def score_shortcuts(study: Study, methods: Mapping[str, Settings], count: int) -> dict[str, Any]:
    """Rule -> its model's obedience, and each method's precision at k and mean rank.

    The first `count` sentences of the study carry the test, and the others the training.
    """
    if len(study.samples) < 4:
        raise SmartsubError("Planted shortcuts need at least 4 sentences.")
    chooser, count = study.runner.chooser, min(count, len(study.samples) // 2)
    carriers: list[Carrier] = [
        [(w, *found) for w, found in zip(s.words, chooser.word_classes(s), strict=True)]
        for s in (sample.task.sentence for sample in study.samples)
    ]
    families = [sample.family for sample in study.samples[:count]]
    everything: dict[str, Settings | str] = {
        **{
            name: method
            for name, method in methods.items()
            if method.definition.reads in (None, "attention")
        },
        **{name: name for name in CONTROLS},
    }

    @cache
    def model(rule: str) -> tuple[Tagger, float]:
        return train_tagger(carriers[count:], carriers[:count], rule)

    def run(rule: str, method: Settings | str, settings: Settings) -> list[tuple[float, float]]:
        tagger, generator = model(rule)[0], np.random.default_rng(1)
        predictor = FunctionPredictor(tagger.predict, TagSet(LABELS), attention=tagger.attention)
        runner = Runner(predictor, chooser, settings)
        tests = [plant(c, rule, (True, rule != "one"), generator) for c in carriers[:count]]
        return [_find(test, method, runner) for test in tests]

    result: dict[str, Any] = {}
    for rule in RULES:
        key = ["shortcuts", rule, carriers, count]
        obedience = study.cache.get(key, partial(lambda kind: model(kind)[1], rule))
        result[rule] = {"obedience": obedience, "sentences": count, "methods": {}}
        for name in study.progress(everything, len(everything), f"Planted shortcut: {rule}"):
            method = everything[name]
            settings = study.runner.settings if isinstance(method, str) else method
            rows = study.cache.get(
                [*key, name, settings.to_dict()], partial(run, rule, method, settings)
            )
            precision, rank = zip(*rows, strict=True)
            result[rule]["methods"][name] = {
                "precision": estimate_mean(families, precision),
                "rank": estimate_mean(families, rank),
            }
    return result


def _find(planted: Planted, method: Settings | str, runner: Runner) -> tuple[float, float]:
    words, parts, tags = map(list, zip(*planted.tagged, strict=True))
    doc = Doc(Vocab(), words, pos=parts, tags=tags)
    span = (LABELS[planted.tag][2:], planted.anchor, planted.anchor + 1)
    task = Task(runner.predictor.cases(doc)[0], lambda _, prediction: prediction.span == span)
    if not task.predictions:
        return np.nan, np.nan  # The model broke the rule here, so the answer is not known.
    if isinstance(method, str):
        scores = control_scores(method, task)[0]
    else:
        scores = next(score_tasks([task], runner)).impact[0]
    # The span's own word matters to any model, and is not in the running.
    others = [i for i in runner.scored_words(task) if i != planted.anchor]
    return precision_and_rank(scores[others], [others.index(i) for i in planted.triggers])


def precision_and_rank(scores: np.ndarray, wanted: Sequence[int]) -> tuple[float, float]:
    """Precision at k = len(wanted), and the mean rank. Ties count as they would by chance."""
    order = -np.nan_to_num(scores, nan=-np.inf)
    first, last = (rankdata(order, method=method)[list(wanted)] for method in ("min", "max"))
    within = np.clip((len(wanted) - first + 1) / (last - first + 1), 0, 1)
    return float(within.mean()), float((first + last).mean() / 2)
