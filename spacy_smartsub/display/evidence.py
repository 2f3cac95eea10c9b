"""What an explanation says, in words. The terminal and the pages share them."""

from collections.abc import Mapping, Sequence

from ..annotation.edits import changing_edits
from ..annotation.schema import Record, StoredSpan
from .text import phrase, visible, within_error

# A word is idle below this size of score.
NOTABLE = 0.05


def verdict(e: Record) -> str:
    """ "missed", "wrong" or "right"; "" without gold."""
    if e["missed"]:
        return "missed"
    if not e["has_gold"]:
        return ""
    return "right" if tuple(e["gold"] or ()) == (e["label"], e["start"], e["end"]) else "wrong"


def is_echo(e: Record) -> bool:
    """A missed span whose words were found under another label, which shows the same error."""
    return e["missed"] and bool(e.get("rival"))


def gold_note(e: Record, words: list[str]) -> str:
    """What the gold has in a wrong span's place."""
    if verdict(e) != "wrong":
        return ""
    if rival := e.get("rival"):
        return f"gold has {visible(rival[0])}, not {visible(e['label'])}"
    if e["gold"] is None:
        return "gold has no such span"
    label, start, end = e["gold"]
    return f"gold: {visible(label)} “{phrase(words, start, end)}”"


def outcome(
    e: Record, spans: Sequence[StoredSpan] | None, words: list[str], edits: Mapping[int, str]
) -> str:
    """edits: the substitutes by their place, which the quoted spans show."""
    if spans is None:
        return "still missed" if e["missed"] else "same span"
    if not spans:
        return "vanishes"
    names = [
        visible(label) + f" “{phrase(words, a, b, edits)}”" * ((a, b) != (e["start"], e["end"]))
        for label, a, b in spans
    ]
    return ("is found as " if e["missed"] else "becomes ") + " and ".join(names)


def lead(e: Record, words: list[str]) -> str:
    """The one line that a reader needs first; "" for a method that makes no one-word edits."""
    if not e["reproduced"]:
        return "the model does not give this for the sentence alone"
    edits, joint = changing_edits(e), e.get("joint")
    if joint and joint["outcome"] is not None and not any(edit.fixes for edit in edits):
        pairs = dict(zip(joint["tokens"], joint["substitutes"], strict=True))
        together = " and ".join(
            f"{visible(words[i])} -> {visible(new)}" for i, new in pairs.items()
        )
        return f"only together, {together}: {outcome(e, joint['outcome'], words, pairs)}"
    if not edits:
        return "no one-word edit changed it" * any(e["outcomes"])
    old, new = visible(words[edits[0].token]), visible(edits[0].substitute)
    change = f"{old} -> {new}" if new else f"without {old}"
    result = outcome(e, edits[0].spans, words, {edits[0].token: edits[0].substitute})
    return f"{change}: {result}" + ", which is right" * bool(edits[0].fixes)


def is_clear(value: float | None, error: float | None) -> bool:
    return value is not None and abs(value) >= NOTABLE and not within_error(value, error)


def harmful_words(e: Record, words: list[str]) -> list[tuple[str, float]]:
    values = e["usefulness"] or []
    pairs = zip(values, e["usefulness_stderr"] or [None] * len(values), strict=True)
    clear = [(v, k) for k, (v, error) in enumerate(pairs) if v and v < 0 and is_clear(v, error)]
    return [(words[e["offset"] + k], value) for value, k in sorted(clear)[:3]]
