"""Running a method by its name, and writing its scores as records."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from ...annotation.explanation import Record
from ...errors import SmartsubWarning
from ...runtime.batching import batch_in_order
from ...text.bio import LabelledSpan
from ..methods import peers
from ..methods.backdrop import most_extra_variants, with_backdrop
from ..methods.perturbation import perturb
from ..methods.shapley import shapley
from ..methods.weights import model_weights
from ..settings import RANKINGS
from .counterparts import overlap
from .runner import Runner
from .scores import Scores
from .task import Subject, Task

# Sentences are explained in groups of about this many words, which bounds the memory.
_GROUP_WORDS = 2000

_METHODS: dict[str, Callable[[Sequence[Task], Runner], list[Scores]]] = {
    **dict.fromkeys(("smart", "original", "random", "delete", "mask"), perturb),
    **dict.fromkeys(("attention", *RANKINGS), model_weights),
    "shapley": shapley,
    "lime": peers.lime,
    "shap": peers.shap,
}


def score_tasks(tasks: Sequence[Task], runner: Runner) -> Iterator[Scores]:
    method = with_backdrop if _has_backdrop(runner) else _METHODS[runner.settings.method]
    for group in batch_in_order(tasks, lambda task: len(task.sentence), _GROUP_WORDS):
        runner.prepare(group)
        for task, scores in zip(group, method(group, runner), strict=True):
            scores.impact[[subject.missed for subject in task.subjects]] = np.nan
            scores.usefulness[[subject.gold is None for subject in task.subjects]] = np.nan
            yield scores


def _has_backdrop(runner: Runner) -> bool:
    return runner.settings.method == "smart" and runner.settings.backdrop > 0


def count_variants(task: Task, runner: Runner, *, every_word: bool = False) -> int:
    """The most model runs that a task can take, its unedited sentence included.

    every_word: count as if all words were scored, which needs no tagger.
    """
    method, samples = runner.settings.method, runner.settings.n_samples
    if _METHODS[method] is model_weights:
        return 2
    words = len(task.sentence if every_word else runner.scored_words(task))
    if method in ("lime", "shap"):
        return min(samples + 2, 2 ** min(words, 30))
    extra = most_extra_variants(task, words, samples) if _has_backdrop(runner) else 0
    return 1 + words * (1 if method in ("delete", "mask") else samples) + extra


def make_records(task: Task, scores: Scores, runner: Runner, target: str) -> list[Record]:
    """Offsets become the Doc's, and whitespace tokens get their unscored places back."""
    sentence, settings = task.sentence, runner.settings.to_dict()
    offset, length = sentence.indices[0], sentence.indices[-1] + 1 - sentence.indices[0]

    def spread(values: Sequence[Any], blank: Any) -> list[Any]:
        result = [blank] * length
        for i, value in zip(sentence.indices, values, strict=True):
            result[i - offset] = value
        return result

    def numbers(values: np.ndarray) -> list[float | None]:
        # Adding 0.0 turns -0.0 into 0.0.
        return spread([None if v != v else round(v, 7) + 0.0 for v in values.tolist()], None)

    def locate(subject: Subject, span: LabelledSpan) -> list[Any]:
        return [span[0], *sentence.to_tokens(*(subject.layer.unit or span[1:]))]

    assert task.baseline is not None
    substitutes, records = spread(scores.substitutes, []), []
    for i, subject in enumerate(task.subjects):
        label, start, end = locate(subject, subject.span)
        predicate = sentence.to_tokens(*subject.predicate) if subject.predicate else (None, None)
        gold = max(subject.gold or (), key=lambda span: overlap(span, subject.span), default=None)
        has_gold = subject.gold is not None and scores.has_usefulness
        sampled = bool(np.isfinite([scores.stderr[i], scores.usefulness_stderr[i]]).any())
        outcomes = [
            [None if spans is None else [locate(subject, s) for s in spans] for spans in tried]
            for tried in scores.outcomes[i]
        ]
        # A named predicate need not be one that the model would find.
        reproduced = not task.baseline.flipped[0, i]
        if not reproduced and not subject.layer.finds_predicates:
            warnings.warn(
                f"{target!r} does not give some of the Doc's spans for their sentence alone. "
                "Their explanations have reproduced=False.",
                SmartsubWarning,
                stacklevel=1,
            )
        records.append(
            {
                "label": label,
                "start": start,
                "end": end,
                "predicate": predicate[0],
                "predicate_end": predicate[1],
                "offset": offset,
                "target": target,
                "method": settings["method"],
                "score": None
                if subject.missed
                else round(task.baseline.probability[0, i].item(), 6),
                "impact": numbers(scores.impact[i]),
                "usefulness": numbers(scores.usefulness[i]) if has_gold else None,
                "stderr": numbers(scores.stderr[i]) if sampled else None,
                "usefulness_stderr": (
                    numbers(scores.usefulness_stderr[i]) if sampled and has_gold else None
                ),
                "substitutes": substitutes,
                "outcomes": spread(outcomes, []),
                "has_gold": subject.gold is not None,
                "gold": locate(subject, gold) if gold else None,
                "missed": subject.missed,
                "reproduced": reproduced,
                "settings": settings,
            }
        )
    return sorted(records, key=lambda r: (r["predicate"] or 0, r["label"] != "V", r["start"]))
