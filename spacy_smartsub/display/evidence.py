"""What an explanation says, in words. Every view takes its sentences from here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..annotation.edits import Edit, changing_edits, stored_edit
from ..annotation.schema import Numbers, Record, StoredSpan
from .text import phrase, shorten, visible, within_error

# A word is idle below this size of score.
NOTABLE = 0.05
# The same for log-odds, in which the colours are full at the largest score, or at _FULL_ODDS.
_NOTABLE_ODDS, _FULL_ODDS = 0.25, 2.0
IMPACT, USEFULNESS, LOG_ODDS = "Impact", "Usefulness", "log-odds"


def verdict(e: Record) -> str:
    """ "missed", "wrong" or "right"; "" without gold."""
    if e["missed"]:
        return "missed"
    if not e["has_gold"]:
        return ""
    return "right" if tuple(e["gold"] or ()) == (e["label"], e["start"], e["end"]) else "wrong"


def is_error(e: Record) -> bool:
    return verdict(e) in ("wrong", "missed")


def is_echo(e: Record) -> bool:
    """A missed span whose words were found under another label, which shows the same error."""
    return e["missed"] and bool(e.get("rival"))


def gold_note(e: Record, words: list[str]) -> str:
    """What the gold has in a wrong span's place."""
    if verdict(e) != "wrong":
        return ""
    if not (gold := e.get("rival") or e["gold"]):
        return "gold has no such span"
    label, start, end = gold
    if (start, end) == (e["start"], e["end"]):
        return f"gold has {visible(label)}, not {visible(e['label'])}"
    return f"gold: {visible(label)} “{phrase(words, start, end)}”"


def outcome(
    e: Record,
    spans: Sequence[StoredSpan] | None,
    words: list[str],
    changes: Mapping[int, str],
    width: int | None = None,
) -> str:
    """changes: the new words by their place, which quotes show. width: the longest quote."""

    def quote(start: int, end: int) -> str:
        return f"“{shorten(phrase(words, start, end, changes), width)}”"

    if spans is None:
        return "still missed" if e["missed"] else "same span"
    if not spans:
        return "vanishes"
    (label, start, end), old = spans[0], (e["start"], e["end"])
    is_resized = len(spans) == 1 and label == e["label"] and (start == old[0]) != (end == old[1])
    if is_resized and not e["missed"]:
        edges = sorted((start, old[0]) if end == old[1] else (end, old[1]))
        return f"{'gains' if end - start > old[1] - old[0] else 'loses'} {quote(*edges)}"
    names = [visible(name) + f" {quote(a, b)}" * ((a, b) != old) for name, a, b in spans]
    return ("is found as " if e["missed"] else "becomes ") + " and ".join(names)


def spell_changes(edit: Edit, words: list[str]) -> str:
    return ", ".join(
        f"{visible(words[i])} -> {visible(new)}" if new else f"without {visible(words[i])}"
        for i, new in edit.changes.items()
    )


def describe_edit(e: Record, edit: Edit, words: list[str], width: int | None = None) -> str:
    result = outcome(e, edit.spans, words, edit.changes, width)
    return f"{spell_changes(edit, words)}: {result}" + ", which is right" * bool(edit.fixes)


def leading_edit(e: Record) -> Edit | None:
    """The minimal edit, or where none was looked for, the best that the scoring met."""
    if not e["reproduced"] or e.get("unknown_label"):
        return None
    if "minimal_edit" in e:
        return stored_edit(e)
    return next(iter(changing_edits(e)), None) or stored_edit(e, "joint")


def lead(e: Record, words: list[str], width: int | None = None) -> str:
    """The one line that a reader needs first; "" for a method that makes no edits."""
    if e.get("unknown_label"):
        label = e["label"] if e["missed"] else (e.get("rival") or [""])[0]
        return f"the model has no label {visible(label)}, so no word is to blame"
    if not e["reproduced"]:
        return "the model does not give this for the sentence alone"
    if edit := leading_edit(e):
        return describe_edit(e, edit, words, width)
    if search := e.get("minimal_edit"):
        if not search["tried"]:
            return "no natural edit could be tried"
        size = f"up to {search['most_words']} words" if search["most_words"] > 1 else "one word"
        aim = "mended" if is_error(e) else "changed"
        return f"none of {search['tried']} edits of {size} {aim} it"
    tried = [spans for word in e["outcomes"] for spans in word]
    return "no one-word edit changed it" if tried and all(s is None for s in tried) else ""


@dataclass(frozen=True)
class Heat:
    """Scores to colour words by. floor: the least that is notable. full: that of full colour."""

    name: str
    values: Numbers
    errors: Numbers
    floor: float = NOTABLE
    full: float = 1.0

    def top(self, count: int) -> list[tuple[int, float]]:
        """The largest notable scores, each with its place in the sentence."""
        scored = [(k, v) for k, v in enumerate(self.values) if v and abs(v) >= self.floor]
        return sorted(scored, key=lambda pair: -abs(pair[1]))[:count]


def impact_heat(e: Record) -> Heat:
    """Impact, or log-odds where the model is so sure that Impact is flat."""
    blank: Numbers = [None] * len(e["impact"])
    impact, odds = _largest(e["impact"]), _largest(e.get("log_odds") or blank)
    if impact < NOTABLE <= odds:
        # Where several words each suffice, even the top one moves the log-odds little.
        floor = _NOTABLE_ODDS if odds >= _NOTABLE_ODDS else NOTABLE
        return Heat(LOG_ODDS, e["log_odds"], blank, floor, max(odds, _FULL_ODDS))
    # Attention and gradients have no scale of their own.
    floor = NOTABLE * (1 if any(e["outcomes"]) else min(1, 4 * impact))
    return Heat(IMPACT, e["impact"], e["stderr"] or blank, floor)


def usefulness_heat(e: Record) -> Heat:
    blank: Numbers = [None] * len(e["impact"])
    values = None if e.get("unknown_label") else e["usefulness"]
    return Heat(USEFULNESS, values or blank, e["usefulness_stderr"] or blank)


def main_heat(e: Record) -> Heat:
    return usefulness_heat(e) if e["missed"] else impact_heat(e)


def _largest(values: Numbers) -> float:
    return max((abs(value or 0) for value in values), default=0)


def harmful_words(e: Record) -> list[tuple[int, float]]:
    """The tokens that clearly led away from the gold, the worst first."""
    heat = usefulness_heat(e)
    return [
        (e["offset"] + k, value)
        for k, value in heat.top(len(heat.values))
        if value < 0 and not within_error(value, heat.errors[k])
    ][:3]
