"""The frames in which two readings of a text differ. Spans are compared by their characters."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import GOLD_KEY, NOT_PREDICATES_KEY, Frame, is_complete, read_frames
from ..corpus.metadata import get_metadata

Part = tuple[str, int, int]


def spans_of(frame: Frame) -> list[Span]:
    return [frame.predicate, *(argument.span for argument in frame.arguments)]


def _parts(frame: Frame | None) -> set[Part]:
    return {(s.label_, s.start_char, s.end_char) for s in spans_of(frame)} if frame else set()


def _numbered(frame: Frame | None) -> set[Part]:
    return {part for part in _parts(frame) if part[0][3:].isdecimal()}


def same_frame(first: Frame, second: Frame) -> bool:
    return _parts(first) == _parts(second)


def _by_end(frames: Sequence[Frame]) -> dict[int, Frame]:
    """The end, since "regulates" and "up-regulates" are one predicate."""
    return {frame.predicate.end_char: frame for frame in frames}


@dataclass
class Changes:
    """counts: of `frames` before; of those `gained`, `lost` and `changed`; of the changed ones
    whose `numbered` arguments differ; and with gold, of those that got `better` or `worse`.
    roles: for each, the spans `before`, and those `gained` and `lost`.
    """

    counts: Counter[str] = field(default_factory=Counter)
    roles: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))

    def share(self, *kinds: str) -> float:
        return sum(self.counts[kind] for kind in kinds) / max(self.counts["frames"], 1)

    def add(self, before: Doc, after: Doc) -> list[dict[str, Any]]:
        """RETURNS: a record for each frame that differs."""
        old, new = (_by_end(read_frames(doc)) for doc in (before, after))
        gold: dict[int, Frame | None] = {**_by_end(read_frames(before, key=GOLD_KEY))}
        gold |= {span.end_char: None for span in before.spans.get(NOT_PREDICATES_KEY, ())}
        records, number = [], self.counts["documents"]
        self.counts.update(documents=1, frames=len(old))
        for end in sorted({*old, *new}):
            a, b = old.get(end), new.get(end)
            first, second = _parts(a), _parts(b)
            for kind, parts in (
                ("before", first),
                ("gained", second - first),
                ("lost", first - second),
            ):
                for role, _, _ in parts:
                    self.roles[role][kind] += 1
            if first == second and a and b and a.sense == b.sense:
                continue
            change, verdict = "changed" if a and b else "lost" if a else "gained", None
            if end in gold or (GOLD_KEY in before.spans and is_complete(before)):
                errors = [len(parts ^ _parts(gold.get(end))) for parts in (first, second)]
                verdict = (
                    "same"
                    if errors[0] == errors[1]
                    else "better"
                    if errors[0] > errors[1]
                    else "worse"
                )
            self.counts.update(filter(None, [change, verdict]))
            self.counts["numbered"] += change == "changed" and _numbered(a) != _numbered(b)
            predicate = (a or new[end]).predicate
            context = predicate.sent if predicate.doc.has_annotation("SENT_START") else before[:]
            records.append(
                {
                    "format": 1,
                    "document": number,
                    "id": get_metadata(before).get("id"),
                    "sentence": " ".join(context.text.split()),
                    "predicate": predicate.text,
                    "change": change,
                    "verdict": verdict,
                    "before": _describe(a),
                    "after": _describe(b),
                }
            )
        return records


def _describe(frame: Frame | None) -> dict[str, Any] | None:
    if frame is None:
        return None
    spans = [
        {"role": s.label_, "text": s.text, "start_char": s.start_char, "end_char": s.end_char}
        for s in sorted(spans_of(frame), key=lambda span: span.start)
    ]
    return {"sense": frame.sense, "inventory": frame.inventory, "spans": spans}
