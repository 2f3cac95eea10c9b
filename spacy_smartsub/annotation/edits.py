"""The one-word edits that changed a prediction, read from its record."""

from dataclasses import dataclass

from .schema import Record, StoredSpan


@dataclass(frozen=True)
class Edit:
    """substitute: "" for a deleted word. fixes: None without gold."""

    token: int
    substitute: str
    spans: list[StoredSpan]
    fixes: bool | None


def changing_edits(record: Record) -> list[Edit]:
    """The most telling first: those that fix an error, then by their word's score."""
    scores = record["usefulness"] if record["missed"] else record["impact"]
    ranked = []
    for k, tried in enumerate(record["outcomes"] if record["reproduced"] else ()):
        size = abs((scores and scores[k]) or 0.0)
        for word, spans in zip(record["substitutes"][k] or [""], tried, strict=False):
            if spans is not None:
                edit = Edit(record["offset"] + k, word, list(spans), _fixes(record, spans))
                ranked.append(((not edit.fixes, -round(size, 4), k), edit))
    return [edit for _, edit in sorted(ranked, key=lambda pair: pair[0])]


def _fixes(record: Record, spans: list[StoredSpan]) -> bool | None:
    wanted = record["gold"] or record.get("rival")
    if wanted is None:
        return not spans if record["has_gold"] else None
    return [tuple(span) for span in spans] == [tuple(wanted)]
