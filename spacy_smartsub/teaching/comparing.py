"""The frames in which two readings of a text differ. Spans are compared by their characters."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import GOLD_KEY, NOT_PREDICATES_KEY, Frame, is_complete, read_frames
from ..annotation.roles import describe_role, is_numbered
from ..corpus.metadata import get_metadata, get_number

KINDS = ("edge moved", "role changed", "gained", "lost", "sense", "status")
# (label, first character, end)
Part = tuple[str, int, int]


def spans_of(frame: Frame) -> list[Span]:
    return [frame.predicate, *(argument.span for argument in frame.arguments)]


def _parts(frame: Frame | None) -> set[Part]:
    return {(s.label_, s.start_char, s.end_char) for s in spans_of(frame)} if frame else set()


def _numbered(frame: Frame | None) -> set[Part]:
    return {part for part in _parts(frame) if is_numbered(part[0])}


def _errors(frame: Frame | None, gold: Frame | None) -> int:
    """The spans that only one has, and a wrong status if the gold gives one."""
    is_judged = frame is not None and gold is not None and not gold.status_is_inferred
    wrong_status = is_judged and frame.status != gold.status  # type: ignore[union-attr]
    return len(_parts(frame) ^ _parts(gold)) + wrong_status


def agrees(frame: Frame, gold: Frame) -> bool:
    return not _errors(frame, gold)


def _by_end(frames: Sequence[Frame]) -> dict[int, Frame]:
    """The end, since "regulates" and "up-regulates" are one predicate."""
    return {frame.predicate.end_char: frame for frame in frames}


@dataclass
class Changes:
    """counts: of `frames` before; of those `gained`, `lost` and `changed`; of the changed ones
    whose `numbered` arguments differ; and with gold, of those that got `better` or `worse`.
    roles: for each, the spans `before`, and those `gained` and `lost`.
    kinds: the differences of each of KINDS.
    """

    counts: Counter[str] = field(default_factory=Counter)
    roles: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    kinds: Counter[str] = field(default_factory=Counter)

    def share(self, *kinds: str) -> float:
        return sum(self.counts[kind] for kind in kinds) / max(self.counts["frames"], 1)

    def add(self, before: Doc, after: Doc) -> list[dict[str, Any]]:
        """RETURNS: a record for each frame that differs."""
        old, new = (_by_end(read_frames(doc)) for doc in (before, after))
        gold: dict[int, Frame | None] = {**_by_end(read_frames(before, key=GOLD_KEY))}
        gold |= {span.end_char: None for span in before.spans.get(NOT_PREDICATES_KEY, ())}
        is_all_known = GOLD_KEY in before.spans and is_complete(before)
        records, number = [], get_number(before, self.counts["documents"])
        self.counts.update(documents=1, frames=len(old), gold=bool(gold) or is_all_known)
        for end in sorted({*old, *new}):
            a, b = old.get(end), new.get(end)
            differences = list(_differences(a, b))
            self._count_roles(a, differences)
            if not differences:
                continue
            change, verdict = "changed" if a and b else "lost" if a else "gained", None
            if end in gold or is_all_known:
                gain = _errors(a, gold.get(end)) - _errors(b, gold.get(end))
                verdict = "better" if gain > 0 else "worse" if gain < 0 else "same"
            self.counts.update(filter(None, [change, verdict]))
            self.counts["numbered"] += change == "changed" and _numbered(a) != _numbered(b)
            self.kinds.update(difference["kind"] for difference in differences)
            predicate = (a or new[end]).predicate
            context = predicate.sent if predicate.doc.has_annotation("SENT_START") else before[:]
            records.append(
                {
                    "format": 1,
                    "document": number,
                    "source": get_metadata(before).get("source"),
                    "id": get_metadata(before).get("id"),
                    "sentence": " ".join(context.text.split()),
                    "predicate": predicate.text,
                    "change": change,
                    "verdict": verdict,
                    "differences": differences,
                    "before": _describe(a),
                    "after": _describe(b),
                }
            )
        return records

    def _count_roles(self, before: Frame | None, differences: Sequence[dict[str, Any]]) -> None:
        for role, _, _ in _parts(before):
            self.roles[role]["before"] += 1
        for kind, old, new in (difference.values() for difference in differences):
            if kind == "edge moved":
                self.roles[old["role"]]["moved"] += 1
            elif kind not in ("sense", "status"):
                for span, column in ((old, "lost"), (new, "gained")):
                    if span:
                        self.roles[span["role"]][column] += 1


def _differences(before: Frame | None, after: Frame | None) -> Iterator[dict[str, Any]]:
    """A span that only moved an edge, or only changed its role, is one difference."""
    gone, come = (
        [_span(s, frame) for s in spans_of(frame) if _key(s) not in _parts(other)] if frame else []
        for frame, other in ((before, after), (after, before))
    )
    for kind, is_pair in (("role changed", _same_words), ("edge moved", _same_role)):
        for old in list(gone):
            if new := next((span for span in come if is_pair(old, span)), None):
                gone.remove(old)
                come.remove(new)
                yield {"kind": kind, "before": old, "after": new}
    yield from ({"kind": "lost", "before": span, "after": None} for span in gone)
    yield from ({"kind": "gained", "before": None, "after": span} for span in come)
    for name in ("sense", "status") if before and after else ():
        if getattr(before, name) != getattr(after, name):
            yield {"kind": name, "before": getattr(before, name), "after": getattr(after, name)}


def _key(span: Span) -> Part:
    return span.label_, span.start_char, span.end_char


def _same_words(old: dict[str, Any], new: dict[str, Any]) -> bool:
    return (old["start_char"], old["end_char"]) == (new["start_char"], new["end_char"])


def _same_role(old: dict[str, Any], new: dict[str, Any]) -> bool:
    overlaps = old["start_char"] < new["end_char"] and new["start_char"] < old["end_char"]
    return overlaps and old["role"] == new["role"]


def _span(span: Span, frame: Frame) -> dict[str, Any]:
    role = span.label_
    meaning = describe_role(role, sense=frame.sense, inventory=frame.inventory)
    place = {"start_char": span.start_char, "end_char": span.end_char}
    return {"role": role, "text": span.text, **place, "description": meaning}


def _describe(frame: Frame | None) -> dict[str, Any] | None:
    if frame is None:
        return None
    spans = [_span(span, frame) for span in sorted(spans_of(frame), key=lambda span: span.start)]
    roleset = {"sense": frame.sense, "inventory": frame.inventory}
    return {**roleset, "status": frame.status, "spans": spans}
