"""The edits that changed a prediction, read from its record."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from .schema import Record, StoredSpan


@dataclass(frozen=True)
class Edit:
    """changes: a token -> its new word; "" for a deleted one. fixes: None without gold."""

    changes: Mapping[int, str]
    spans: list[StoredSpan]
    fixes: bool | None

    @property
    def token(self) -> int:
        return min(self.changes)


def changing_edits(record: Record) -> list[Edit]:
    """Those of one word. The most telling first: those that fix an error, then by their score."""
    scores = record["usefulness"] if record["missed"] else record["impact"]
    ranked = []
    for k, tried in enumerate(record["outcomes"] if record["reproduced"] else ()):
        size = abs((scores and scores[k]) or 0.0)
        for word, spans in zip(record["substitutes"][k] or [""], tried, strict=False):
            if spans is not None and word != record.get("mask"):
                edit = Edit({record["offset"] + k: word}, list(spans), _fixes(record, spans))
                ranked.append(((not edit.fixes, -round(size, 4), k), edit))
    return [edit for _, edit in sorted(ranked, key=lambda pair: pair[0])]


def stored_edit(record: Record, key: str = "minimal_edit") -> Edit | None:
    """key: "minimal_edit" or "joint"."""
    stored = record.get("joint") if key == "joint" else record.get("minimal_edit")
    if not stored or stored["outcome"] is None:
        return None
    changes = dict(zip(stored["tokens"], stored["substitutes"], strict=True))
    return Edit(changes, list(stored["outcome"]), _fixes(record, stored["outcome"]))


def _fixes(record: Record, spans: Sequence[StoredSpan]) -> bool | None:
    wanted = record["gold"] or record.get("rival")
    if wanted is None:
        return not spans if record["has_gold"] else None
    return [tuple(span) for span in spans] == [tuple(wanted)]
