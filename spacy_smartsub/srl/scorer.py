"""Exact-span scores in which each argument is tied to its predicate."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.training import Example

from ..annotation.frames import STATED, Frame, is_complete, read_frames

# (what, outcome) -> count. `what` is "argument", "predicate", "sense", "status",
# "role:ARG0" or "status:denied";
# `outcome` is "right", "predicted" or "gold".
Counts = Counter[tuple[str, str]]


def count_matches(predicted: Sequence[Frame], gold: Sequence[Frame], *, complete: bool) -> Counts:
    """Without complete gold, a predicted frame that has no gold frame is unknown, not wrong."""
    counts: Counts = Counter()
    gold_senses = {frame.predicate.start_char: frame.sense for frame in gold}
    if complete:
        _count(counts, "predicate", _predicates(predicted), _predicates(gold))
    else:
        predicted = [frame for frame in predicted if frame.predicate.start_char in gold_senses]
    given, wanted = _arguments(predicted), _arguments(gold)
    _count(counts, "argument", given, wanted)
    for role in {argument[0] for argument in given | wanted}:
        sides = [{argument for argument in side if argument[0] == role} for side in (given, wanted)]
        _count(counts, f"role:{role}", *sides)
    for frame in predicted:
        if sense := gold_senses.get(frame.predicate.start_char):
            counts.update({("sense", "gold"): 1, ("sense", "predicted"): 1})
            counts["sense", "right"] += sense == frame.sense
    _count_statuses(counts, predicted, gold)
    return counts


def _count_statuses(counts: Counts, predicted: Sequence[Frame], gold: Sequence[Frame]) -> None:
    """Over the gold frames that give a status. Most are stated, so only the others are counted."""
    judged = {frame.predicate.start_char for frame in gold if not frame.status_is_inferred}
    sides = [
        {
            (frame.status, frame.predicate.start_char)
            for frame in frames
            if frame.status != STATED and frame.predicate.start_char in judged
        }
        for frames in (predicted, gold)
    ]
    _count(counts, "status", *sides)
    for status in {status for side in sides for status, _ in side}:
        _count(counts, f"status:{status}", *({p for p in side if p[0] == status} for side in sides))


def _count(counts: Counts, what: str, predicted: set[Any], gold: set[Any]) -> None:
    counts[what, "right"] += len(predicted & gold)
    counts[what, "predicted"] += len(predicted)
    counts[what, "gold"] += len(gold)


def _predicates(frames: Sequence[Frame]) -> set[tuple[int, int]]:
    return {(frame.predicate.start_char, frame.predicate.end_char) for frame in frames}


def _arguments(frames: Sequence[Frame]) -> set[tuple[Any, ...]]:
    """As in `srl-eval.pl`, a C- span is a further part of the last argument with its role."""
    arguments: list[list[Any]] = []
    for frame in frames:
        last: dict[str, list[Any]] = {"V": []}
        for argument in sorted(frame.arguments, key=lambda argument: argument.span.start):
            role = argument.role.removeprefix("C-")
            if role == argument.role or role not in last:
                last[role] = [role, frame.predicate.start_char]
                arguments.append(last[role])
            last[role] += [argument.span.start_char, argument.span.end_char]
    return set(map(tuple, arguments))


def precision_recall_f(counts: Mapping[tuple[str, str], int], what: str) -> dict[str, float | None]:
    right, predicted, gold = (counts.get((what, key), 0) for key in ("right", "predicted", "gold"))
    if not predicted + gold:
        return {"p": None, "r": None, "f": None}
    return {
        "p": right / max(predicted, 1),
        "r": right / max(gold, 1),
        "f": 2 * right / (predicted + gold),
    }


def score_srl(examples: Iterable[Example], **_: Any) -> dict[str, Any]:
    counts: Counts = Counter()
    for example in examples:
        predicted, gold = read_frames(example.predicted), read_frames(example.reference)
        counts.update(count_matches(predicted, gold, complete=is_complete(example.reference)))

    def per_type(prefix: str) -> dict[str, Any]:
        names = sorted({what for what, _ in counts if what.startswith(prefix)})
        return {name.removeprefix(prefix): precision_recall_f(counts, name) for name in names}

    return {
        **{f"srl_arg_{k}": v for k, v in precision_recall_f(counts, "argument").items()},
        **{f"srl_pred_{k}": v for k, v in precision_recall_f(counts, "predicate").items()},
        "srl_sense_acc": precision_recall_f(counts, "sense")["r"],
        "srl_arg_per_type": per_type("role:"),
        "srl_status_f": precision_recall_f(counts, "status")["f"],
        "srl_status_per_type": per_type("status:"),
    }
