"""A record's frames and explanations, grouped as a reader sees them."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ..annotation.frames import STATED
from ..annotation.roles import describe_role
from ..annotation.schema import Record
from .evidence import is_echo, is_error, verdict
from .text import phrase


@dataclass
class Mark:
    """A labelled span, with its explanation under each method."""

    label: str
    start: int
    end: int
    description: str = ""
    score: float | None = None
    explanations: list[Record] = field(default_factory=list)

    @property
    def verdict(self) -> str:
        return verdict(self.explanations[0]) if self.explanations else ""


@dataclass
class Row:
    """A frame, or all the spans of a model without frames."""

    title: str
    marks: dict[tuple[str, int, int], Mark] = field(default_factory=dict)

    def ordered(self) -> list[Mark]:
        return sorted(self.marks.values(), key=lambda mark: (mark.start, mark.end))


@dataclass
class Passage:
    start: int
    end: int
    rows: dict[tuple[str, int | None], Row] = field(default_factory=dict)


def lay_out(record: Mapping[str, Any], auxiliaries: bool = True) -> list[Passage]:
    """auxiliaries: whether to keep frames such as that of the "are" in "are encoded"."""
    words, explanations = record["words"], record.get("explanations", ())
    ranges = {(e["offset"], e["offset"] + len(e["impact"])) for e in explanations}
    bounds = sorted({0, *record.get("sentence_starts", ()), len(words)})
    passages = _merge([*ranges, *zip(bounds, bounds[1:], strict=False)])
    starts = [passage.start for passage in passages]

    def row(target: str, predicate: int | None, position: int, title: str) -> Row:
        passage = passages[bisect_right(starts, position) - 1]
        key = ("frame", predicate) if predicate is not None else (target, None)
        return passage.rows.setdefault(key, Row(title))

    frames = record.get("frames", ())
    hidden = {frame["start"] for frame in frames if frame.get("auxiliary") and not auxiliaries}
    hidden -= {e["predicate"] for e in explanations if is_error(e)}
    for frame in (frame for frame in frames if frame["start"] not in hidden):
        status = frame.get("status", STATED)
        title = f"{frame['sense'] or frame['text']} ({frame['inventory']})"
        title += f", {status}" * (status != STATED)
        marks = row("", frame["start"], frame["start"], title).marks
        for part in ({**frame, "role": "V", "description": ""}, *frame["arguments"]):
            key = (part["role"], part["start"], part["end"])
            marks[key] = Mark(*key, part["description"], part["score"])
    for e in (e for e in explanations if e["predicate"] not in hidden and not is_echo(e)):
        title = e.get("model", e["target"]) if e["predicate"] is None else words[e["predicate"]]
        marks = row(e["target"], e["predicate"], e["start"], title).marks
        key = (e["label"], e["start"], e["end"])
        general = describe_role(e["label"], sense=None, inventory="pasbio")
        marks.setdefault(key, Mark(*key, general, e["score"])).explanations.append(e)
    return [passage for passage in passages if phrase(words, passage.start, passage.end)]


def only_errors(record: Mapping[str, Any]) -> dict[str, Any]:
    return {**record, "explanations": list(filter(is_error, record.get("explanations", ())))}


def _merge(ranges: Sequence[tuple[int, int]]) -> list[Passage]:
    passages: list[Passage] = []
    for start, end in sorted(ranges):
        if passages and start < passages[-1].end:
            passages[-1].end = max(passages[-1].end, end)
        else:
            passages.append(Passage(start, end))
    return passages


def merge_methods(records: Iterable[dict[str, Any]]) -> list[dict[str, Any]]:
    """Join neighbouring records of one text that different methods explained."""

    def methods(record: dict[str, Any]) -> set[str]:
        return {e["method"] for e in record.get("explanations", ())}

    merged: list[dict[str, Any]] = []
    for record in records:
        last = merged[-1] if merged else {}
        same = all(last.get(key) == record.get(key) for key in ("words", "id"))
        if same and methods(record) and methods(last) and not methods(record) & methods(last):
            merged[-1] = {**last, "explanations": [*last["explanations"], *record["explanations"]]}
        else:
            merged.append(record)
    return merged
