"""A task's scores as the records that a Doc stores."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from ...annotation.schema import Record, StoredSpan
from ...errors import SmartsubWarning
from ...text.bio import LabelledSpan
from .counterparts import overlap
from .scores import Scores
from .task import Outcome, Task


def make_records(
    task: Task, scores: Scores, settings: dict[str, Any], target: str, model: str | None = None
) -> list[Record]:
    records = [_record(task, scores, row, settings, target) for row in range(len(scores.impact))]
    for record in records if model else ():
        record["model"] = str(model)
    return sorted(records, key=lambda r: (r["predicate"] or 0, r["label"] != "V", r["start"]))


def _record(task: Task, scores: Scores, row: int, settings: dict[str, Any], target: str) -> Record:
    """Offsets become the Doc's, and whitespace tokens get their unscored places back."""
    sentence, prediction = task.sentence, task.predictions[row]
    offset, length = sentence.indices[0], sentence.indices[-1] + 1 - sentence.indices[0]

    def spread(values: Sequence[Any], blank: Any) -> list[Any]:
        result = [blank] * length
        for i, value in zip(sentence.indices, values, strict=True):
            result[i - offset] = value
        return result

    def numbers(values: np.ndarray) -> list[float | None]:
        # Adding 0.0 turns -0.0 into 0.0.
        return spread([None if v != v else round(v, 7) + 0.0 for v in values[row].tolist()], None)

    def locate(span: LabelledSpan) -> StoredSpan:
        stored: Any = [span[0], *sentence.to_tokens(*(prediction.track.unit or span[1:]))]
        return stored

    def became(outcome: Outcome) -> list[StoredSpan] | None:
        return None if outcome is None else list(map(locate, outcome))

    assert task.baseline is not None
    label, start, end = locate(prediction.span)
    predicate = sentence.to_tokens(*prediction.predicate) if prediction.predicate else (None, None)
    gold = max(prediction.gold or (), key=lambda span: overlap(span, prediction.span), default=None)
    has_gold = prediction.gold is not None and scores.has_usefulness
    sampled = bool(np.isfinite([scores.stderr[row], scores.usefulness_stderr[row]]).any())
    reproduced = not task.baseline.flipped[0, row]
    # A named predicate need not be one that the model would find.
    if not reproduced and not prediction.track.finds_predicates:
        warnings.warn(
            f"{target!r} does not give some of the Doc's spans for their sentence alone. "
            "Their explanations have reproduced=False.",
            SmartsubWarning,
            stacklevel=1,
        )
    substitutes = [scores.substitutes_for(row, i) for i in range(len(sentence))]
    record: Record = {
        "label": label,
        "start": start,
        "end": end,
        "predicate": predicate[0],
        "predicate_end": predicate[1],
        "offset": offset,
        "target": target,
        "method": settings["method"],
        "score": None if prediction.missed else round(task.baseline.probability[0, row].item(), 6),
        "impact": numbers(scores.impact),
        "usefulness": numbers(scores.usefulness) if has_gold else None,
        "log_odds": numbers(scores.log_odds),
        "stderr": numbers(scores.stderr) if sampled else None,
        "usefulness_stderr": numbers(scores.usefulness_stderr) if sampled and has_gold else None,
        "substitutes": spread([list(map(str, words)) for words in substitutes], []),
        "outcomes": spread([list(map(became, tried)) for tried in scores.outcomes[row]], []),
        "confidences": spread([[round(p, 3) for p in ps] for ps in scores.confidences[row]], []),
        "has_gold": prediction.gold is not None,
        "gold": locate(gold) if gold else None,
        "rival": locate(prediction.rival) if prediction.rival else None,
        "missed": prediction.missed,
        "reproduced": reproduced,
        "settings": settings,
    }
    if joint := scores.joint.get(row):
        record["joint"] = {
            "tokens": [sentence.indices[i] for i in joint.edits],
            "substitutes": list(map(str, joint.edits.values())),
            "outcome": became(joint.outcome),
        }
    if scores.mask:
        record["mask"] = scores.mask
    if searched := scores.edits.get(row):
        places = sorted(searched.changes)
        record["minimal_edit"] = {
            "tokens": [sentence.indices[i] for i in places],
            "substitutes": [searched.changes[i] for i in places],
            "outcome": became(searched.outcome),
            "tried": searched.n_tried,
            "most_words": searched.most_words,
        }
    wanted = prediction.rival[0] if prediction.rival and not prediction.missed else label
    if not prediction.track.tagset.has_label(wanted):
        record["unknown_label"] = True
    return record
