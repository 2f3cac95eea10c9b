"""Does a method find the words that are known to decide a role?"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
from scipy.stats import rankdata
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import SmartsubError
from ..explainer.methods.method import method_of
from ..explainer.predictors.function import FunctionPredictor
from ..explainer.predictors.protocol import Predictor
from ..explainer.predictors.srl import SrlPredictor
from ..explainer.scoring.engine import score_tasks
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings
from ..text.bio import TagSet
from .bootstrap import estimate_mean
from .controls import CONTROLS, control_scores
from .planted import LABELS, RULES, Carrier, Planted, plant, train_tagger
from .planted_srl import Host, PlantedSrl
from .study import Study

# The span to explain, the anchor's place, and the triggers'.
Trial = tuple[Task, int, list[int]]
# A rule -> a model that obeys it, how often it does, and its test sentences.
Planter = Callable[[str], tuple[Predictor, float, list[Trial]]]


def score_shortcuts(
    study: Study, methods: Mapping[str, Settings], count: int, *, in_srl: bool = False
) -> dict[str, Any]:
    """Rule -> its model's obedience, and each method's precision at k and mean rank.

    The first `count` sentences of the study carry the test, and the others the training.
    in_srl: plant in a copy of the study's own model, and not in a small tagger.
    """
    if len(study.samples) < 4:
        raise SmartsubError("Planted shortcuts need at least 4 sentences.")
    chooser, count = study.runner.chooser, min(count, len(study.samples) // 2)
    carriers: list[Carrier] = [
        [(w, *tags) for w, tags in zip(s.words, chooser.word_classes(s), strict=True)]
        for s in (sample.task.sentence for sample in study.samples)
    ]
    families = [sample.family for sample in study.samples[:count]]
    everything: dict[str, Settings | str] = {
        **{
            name: method
            for name, method in methods.items()
            if method_of(method).reads in (None, "attention")
        },
        **{name: name for name in CONTROLS},
    }
    model = cache(_in_srl(study, carriers, count) if in_srl else _in_tagger(carriers, count))

    def run(rule: str, method: Settings | str, settings: Settings) -> list[tuple[float, float]]:
        predictor, _, trials = model(rule)
        ranking = replace(settings, max_changes=0)
        return [_find(*trial, method, Runner(predictor, chooser, ranking)) for trial in trials]

    result: dict[str, Any] = {}
    for rule in RULES:
        key = ["srl shortcuts" if in_srl else "shortcuts", rule, carriers, count]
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


def _in_tagger(carriers: Sequence[Carrier], count: int) -> Planter:
    def make(rule: str) -> tuple[Predictor, float, list[Trial]]:
        tagger, obedience = train_tagger(carriers[count:], carriers[:count], rule)
        predictor = FunctionPredictor(tagger.predict, TagSet(LABELS), attention=tagger.attention)
        generator = np.random.default_rng(1)
        tests = [plant(c, rule, (True, rule != "one"), generator) for c in carriers[:count]]
        return predictor, obedience, [_trial(test, predictor) for test in tests]

    return make


def _trial(planted: Planted, predictor: Predictor) -> Trial:
    words, parts, tags = map(list, zip(*planted.tagged, strict=True))
    doc = Doc(Vocab(), words, pos=parts, tags=tags)
    span = (LABELS[planted.tag][2:], planted.anchor, planted.anchor + 1)
    task = Task(predictor.cases(doc)[0], lambda _, prediction: prediction.span == span)
    return task, planted.anchor, planted.triggers


def _in_srl(study: Study, carriers: Sequence[Carrier], count: int) -> Planter:
    original = study.runner.predictor
    if not isinstance(original, SrlPredictor) or original.upstream or not original.transformer:
        raise SmartsubError(
            "Shortcuts can be planted only in an srl with a transformer of its own."
        )
    hosts = [
        Host(carrier, sample.task.sentence.spaces, sample.task.case.tracks[0])
        for carrier, sample in zip(carriers, study.samples, strict=True)
    ]
    prepare = cache(lambda: PlantedSrl(original, hosts[count:], hosts[:count]))

    def make(rule: str) -> tuple[Predictor, float, list[Trial]]:
        predictor, obedience = prepare().train(rule)
        return predictor, obedience, prepare().tasks(predictor, rule)

    return make


def _find(
    task: Task, anchor: int, triggers: list[int], method: Settings | str, runner: Runner
) -> tuple[float, float]:
    if not task.predictions:
        return np.nan, np.nan  # The model broke the rule here, so the answer is not known.
    if isinstance(method, str):
        scores = control_scores(method, task)[0]
    else:
        scores = next(score_tasks([task], runner)).impact[0]
    # The span's own word matters to any model, and is not in the running.
    others = [i for i in runner.scored_words(task) if i != anchor]
    return precision_and_rank(scores[others], [others.index(i) for i in triggers])


def precision_and_rank(scores: np.ndarray, wanted: Sequence[int]) -> tuple[float, float]:
    """Precision at k = len(wanted), and the mean rank. Ties count as they would by chance."""
    order = -np.nan_to_num(scores, nan=-np.inf)
    first, last = (rankdata(order, method=method)[list(wanted)] for method in ("min", "max"))
    within = np.clip((len(wanted) - first + 1) / (last - first + 1), 0, 1)
    return float(within.mean()), float((first + last).mean() / 2)
