"""Frames for the terminal: a line for each span, with the edit that changes it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Column, Table
from rich.text import Text

from ..annotation.schema import Record
from .evidence import Heat, gold_note, impact_heat, lead, main_heat, usefulness_heat
from .layout import Mark, Row, lay_out
from .text import Words, phrase, shorten, strength, visible, within_error

LEGEND = (
    "a -> b: what happens to the span with b in place of a. A word's score: + supports the "
    "[span], - opposes it, ~ may be noise. --all shows every span's scores."
)
_POSITIVE, _NEGATIVE = (86, 160, 230), (240, 150, 50)
# A sentence with more explained spans than this gets one line for each.
_FEW = 3
_SPAN_WIDTH, _QUOTE_WIDTH, _CLASS_WIDTH = 24, 20, 60


def show_record(
    record: Mapping[str, Any], auxiliaries: bool = False, everything: bool = False
) -> Iterator[RenderableType]:
    """everything: the scores of every span, and spans that were not explained."""
    words, is_chosen = Words(record), "explanations" in record and not everything
    if "id" in record:
        yield Text(f"# {visible(record['id'])}", style="dim")
    for passage in lay_out(record, auxiliaries):
        yield Text(phrase(words, passage.start, passage.end), style="bold")
        rows = list(passage.rows.values())
        if is_chosen:
            rows = [row for row in rows if _explained(row)]
        if not rows:
            yield Text(f"  (nothing {'to explain' if passage.rows else 'found'})", style="dim")
        is_brief = is_chosen and sum(len(_explained(r)) for r in rows) > _FEW
        for row in rows:
            yield Text(f"  {visible(row.title)}", style="bold")
            if is_brief:
                yield from _brief(row, words)
            else:
                yield from _full(_explained(row) if is_chosen else row.ordered(), words)
        yield Text()


def _explained(row: Row) -> list[Mark]:
    return [mark for mark in row.ordered() if mark.explanations]


def _indent(text: Text, by: int) -> Padding:
    return Padding(text, (0, 0, 0, by), expand=False)


def _beside(head: Text, text: Text) -> Padding:
    """A long text wraps within its own column."""
    grid = Table.grid(Column(min_width=head.cell_len, no_wrap=True), Column(overflow="fold"))
    grid.add_row(head, text)
    return Padding(grid, (0, 0, 0, 4), expand=False)


def _brief(row: Row, words: Words) -> Iterator[RenderableType]:
    marks = _explained(row)
    marks = [m for m in marks if m.label != "V" or m.verdict in ("wrong", "missed")] or marks
    for mark in marks:
        text = shorten(phrase(words, mark.start, mark.end), _SPAN_WIDTH)
        head = Text.assemble((f"{visible(mark.label):8}", "bold"), f" {text:{_SPAN_WIDTH}}  ")
        if mark.verdict in ("wrong", "missed"):
            note = gold_note(mark.explanations[0], words)
            yield _beside(head, Text(mark.verdict + f", {note}" * bool(note), "magenta"))
            head = Text(" " * len(head))
        for e in mark.explanations:
            line = lead(e, words, _QUOTE_WIDTH) or _top_words(e, words)
            yield _beside(head, Text.assemble((_method(e, mark), "dim"), line))
            head = Text(" " * len(head))


def _method(e: Record, mark: Mark) -> str:
    return f"{visible(e['method'])}: " * (len(mark.explanations) > 1)


def _top_words(e: Record, words: Words) -> str:
    heat = main_heat(e)
    top = [f"{visible(words[e['offset'] + k])} {value:+.2f}" for k, value in heat.top(2)]
    return f"{heat.name}: {', '.join(top) or 'no word stands out'}"


def _full(marks: Sequence[Mark], words: Words) -> Iterator[RenderableType]:
    for mark in marks:
        yield _indent(_heading(mark, words), 4)
        for e in mark.explanations:
            if line := lead(e, words):
                yield _indent(Text.assemble((_method(e, mark), "dim"), line), 6)
            for heat in (impact_heat(e), usefulness_heat(e)):
                if any(value is not None for value in heat.values):
                    name = (f"{_method(e, mark)}{heat.name}: ", "dim")
                    yield _indent(Text.assemble(name, _heat(e, heat, words)), 6)


def _heading(mark: Mark, words: list[str]) -> Text:
    notes = [mark.description, "" if mark.score is None else f"{mark.score:.2f}", mark.verdict]
    notes += [gold_note(e, words) for e in mark.explanations[:1]]
    is_class = any(e["end"] - e["start"] == len(e["impact"]) for e in mark.explanations)
    return Text.assemble(
        (visible(mark.label), "bold"),
        f"  {shorten(phrase(words, mark.start, mark.end), _CLASS_WIDTH if is_class else None)}  ",
        (f"({visible(', '.join(filter(None, notes)))})", "dim"),
    )


def _heat(e: Record, heat: Heat, words: Words) -> Text:
    if not heat.top(1):
        return Text("no word stands out", style="dim")
    line = Text()
    for i, (value, error) in enumerate(zip(heat.values, heat.errors, strict=True), e["offset"]):
        if not words[i].strip():
            continue
        line.append("[" * (i == e["start"]))
        if not value or abs(value) < heat.floor:
            line.append(visible(words[i]))
        else:
            weak = within_error(value, error)
            depth = strength(value, heat.full) * (0.4 if weak else 1)
            colour = (
                round(255 + (c - 255) * depth) for c in (_POSITIVE if value > 0 else _NEGATIVE)
            )
            style = "black on rgb({},{},{})".format(*colour)
            line.append(f"{visible(words[i])}({value:+.2f}{'~' * weak})", style)
        line.append("]" * (i == e["end"] - 1) + " " * words.spaces[i])
    line.rstrip()
    return line
