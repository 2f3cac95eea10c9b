"""Frames for the terminal: the edit that changes each span, then the words that matter to it."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from ..annotation.schema import Record
from .evidence import NOTABLE, gold_note, is_clear, lead
from .layout import Mark, lay_out
from .text import Words, phrase, strength, visible

LEGEND = (
    "a -> b: what happens to the [span] with b in place of a. Impact: + supports the span, "
    f"- pulls against it, ~ may be noise. Scores under {NOTABLE} are not shown."
)
_POSITIVE, _NEGATIVE = (86, 160, 230), (240, 150, 50)


def show_record(record: Mapping[str, Any], auxiliaries: bool = False) -> Iterator[RenderableType]:
    words = Words(record)
    if "id" in record:
        yield Text(f"# {visible(record['id'])}", style="dim")
    for passage in lay_out(record, auxiliaries):
        yield Text(phrase(words, passage.start, passage.end), style="bold")
        if not passage.rows:
            yield Text("  (nothing found)", style="dim")
        for row in passage.rows.values():
            yield Text(f"  {visible(row.title)}", style="bold")
            for mark in row.ordered():
                yield Padding(_heading(mark, words), (0, 0, 0, 4), expand=False)
                for line in _evidence(mark, words):
                    yield Padding(line, (0, 0, 0, 6), expand=False)
        yield Text()


def _heading(mark: Mark, words: list[str]) -> Text:
    notes = [mark.description, "" if mark.score is None else f"{mark.score:.2f}", mark.verdict]
    notes += [gold_note(e, words) for e in mark.explanations[:1]]
    return Text.assemble(
        (visible(mark.label), "bold"),
        f"  {phrase(words, mark.start, mark.end)}  ",
        (f"({visible(', '.join(filter(None, notes)))})", "dim"),
    )


def _evidence(mark: Mark, words: Words) -> Iterator[Text]:
    for e in mark.explanations:
        name = f"{visible(e['method'])} " * (len(mark.explanations) > 1)
        if line := lead(e, words):
            yield Text.assemble((name and f"{name.strip()}: ", "dim"), line)
        for measure, values, errors in (
            ("impact", e["impact"], e["stderr"]),
            ("usefulness", e["usefulness"], e["usefulness_stderr"]),
        ):
            if values and any(value is not None for value in values):
                heat = _heat(e, values, errors or [None] * len(values), words)
                yield Text.assemble((f"{name}{measure}: ", "dim"), heat)


def _heat(e: Record, values: Any, errors: Any, words: Words) -> Text:
    # Attention and gradients have no scale of their own.
    floor = NOTABLE * (1 if any(e["outcomes"]) else min(1, 4 * max(abs(v or 0) for v in values)))
    if not any(value and abs(value) >= floor for value in values):
        return Text(f"no word reaches {NOTABLE}", style="dim")
    line = Text()
    for i, (value, error) in enumerate(zip(values, errors, strict=True), e["offset"]):
        if not words[i].strip():
            continue
        line.append("[" * (i == e["start"]))
        if not value or abs(value) < floor:
            line.append(visible(words[i]))
        else:
            weak = abs(value) >= NOTABLE and not is_clear(value, error)
            depth = strength(value) * (0.4 if weak else 1)
            colour = (
                round(255 + (c - 255) * depth) for c in (_POSITIVE if value > 0 else _NEGATIVE)
            )
            style = "black on rgb({},{},{})".format(*colour)
            line.append(f"{visible(words[i])}({value:+.2f}{'~' * weak})", style)
        line.append("]" * (i == e["end"] - 1) + " " * words.spaces[i])
    line.rstrip()
    return line


def show_relations(rows: Iterable[Mapping[str, Any]]) -> Iterator[RenderableType]:
    """Each sentence, then "agent | lemma | theme" for each of its relations."""
    for _, document in groupby(rows, itemgetter("document")):
        members = list(document)
        if members[0]["id"] is not None:
            yield Text(f"# {visible(members[0]['id'])}", style="dim")
        for sentence, group in groupby(members, itemgetter("sentence")):
            yield Text(visible(sentence), style="bold")
            for row in group:
                verb = " ".join(filter(None, [row["modal"], "NOT" * row["negated"], row["lemma"]]))
                cells = (row["agent"] or "-", verb, row["theme"] or "-")
                yield Padding(Text(visible(" | ".join(cells))), (0, 0, 0, 2), expand=False)
