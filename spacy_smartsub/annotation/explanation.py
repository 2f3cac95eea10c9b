"""Explanations: plain records on the Doc, and the typed view that users read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span, Token

from ..errors import SmartsubError, check_format

FORMAT = 1
_STORE: Any = ("._.", "smartsub", None, None)

# One explanation as it is stored, and as JSON Lines gives it. NaN is written as None.
Record = dict[str, Any]


@dataclass(frozen=True, eq=False)
class Explanation:
    """Each word's part in one prediction. Arrays and lists line up with `tokens`."""

    target: str
    method: str
    span: Span
    label: str
    predicate: Span | None
    tokens: Span
    impact: np.ndarray
    usefulness: np.ndarray | None
    stderr: np.ndarray | None
    usefulness_stderr: np.ndarray | None
    substitutes: list[list[str]] = field(repr=False)
    # For each token and substitute: None if the prediction stood, or the spans it became.
    outcomes: list[list[list[Span] | None]] = field(repr=False)
    gold: Span | None
    missed: bool
    # False if the model, given this sentence alone, does not predict the span.
    reproduced: bool
    settings: dict[str, Any] = field(repr=False)

    @property
    def key(self) -> str:
        predicate = None if self.predicate is None else self.predicate.start
        return make_key(self.target, predicate, self.span.start, self.span.end, self.label)


def make_key(target: str, predicate: int | None, start: int, end: int, label: str) -> str:
    return f"{target}:{'' if predicate is None else predicate}:{start}:{end}:{label}"


def write_records(doc: Doc, owner: str, records: Sequence[Record]) -> None:
    """Replace the explanations that the component named `owner` stored."""
    stored = doc.user_data.get(_STORE)
    kept = stored["explainers"] if stored and stored["n_tokens"] == len(doc) else {}
    explainers = {**kept, owner: list(records)}
    doc.user_data[_STORE] = {"format": FORMAT, "n_tokens": len(doc), "explainers": explainers}


def read_records(doc: Doc) -> list[Record]:
    stored = doc.user_data.get(_STORE)
    if not stored:
        return []
    check_format(stored.get("format"), FORMAT, "doc._.smartsub")
    if stored["n_tokens"] != len(doc):
        raise SmartsubError(
            f"The explanations were made for {stored['n_tokens']} tokens, and the Doc now has "
            f"{len(doc)}. Explain it again, after any component that merges or splits tokens."
        )
    return [record for records in stored["explainers"].values() for record in records]


def read_explanations(doc: Doc) -> list[Explanation]:
    return [view_record(doc, record) for record in read_records(doc)]


def view_record(doc: Doc, record: Mapping[str, Any]) -> Explanation:
    def array(name: str) -> Any:
        return None if record[name] is None else np.array(record[name], dtype=float)

    def span(found: Sequence[Any]) -> Span:
        label, start, end = found
        return Span(doc, start, end, label)

    predicate, gold = record["predicate"], record["gold"]
    return Explanation(
        target=record["target"],
        method=record["method"],
        span=Span(doc, record["start"], record["end"], record["label"]),
        label=record["label"],
        predicate=None if predicate is None else Span(doc, predicate, record["predicate_end"], "V"),
        tokens=doc[record["offset"] : record["offset"] + len(record["impact"])],
        impact=array("impact"),
        usefulness=array("usefulness"),
        stderr=array("stderr"),
        usefulness_stderr=array("usefulness_stderr"),
        substitutes=[list(words) for words in record["substitutes"]],
        outcomes=[
            [None if spans is None else [span(found) for found in spans] for spans in tried]
            for tried in record["outcomes"]
        ],
        gold=None if gold is None else span(gold),
        missed=record["missed"],
        reproduced=record["reproduced"],
        settings=dict(record["settings"]),
    )


def token_scores(token: Token, measure: str) -> dict[str, float]:
    """A token's Impact or Usefulness for each prediction in its sentence; NaN if not scored."""
    scores = {}
    for record in read_records(token.doc):
        values, i = record[measure], token.i - record["offset"]
        if values is not None and 0 <= i < len(values):
            key = make_key(*(record[k] for k in ("target", "predicate", "start", "end", "label")))
            scores[key] = float("nan") if values[i] is None else values[i]
    return scores
