"""A heat map for the terminal. The numbers and brackets carry it without colour too."""

from collections.abc import Iterator, Mapping
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.text import Text

from ..annotation.explanation import Record
from .layout import Mark, gold_note, lay_out, spacing
from .text import phrase, strength, visible, within_error

LEGEND = (
    "Each score follows its word: + supports the [span], - pulls against it, "
    "~ is within two standard errors of 0. Bare words are not scored."
)
_POSITIVE, _NEGATIVE = (86, 160, 230), (240, 150, 50)


def show_record(record: Mapping[str, Any]) -> Iterator[RenderableType]:
    words, spaces = record["words"], spacing(record)
    if "id" in record:
        yield Text(f"# {visible(record['id'])}", style="dim")
    for passage in lay_out(record):
        own = range(passage.start, passage.end)
        text = "".join(visible(words[i]) + " " * spaces[i] for i in own if words[i].strip())
        yield Text(text.strip(), style="bold")
        if not passage.rows:
            yield Text("  (nothing found)", style="dim")
        for row in passage.rows.values():
            yield Text(f"  {visible(row.title)}", style="bold")
            for mark in row.ordered():
                yield Padding(_heading(mark, words), (0, 0, 0, 4), expand=False)
                for e in mark.explanations:
                    for measure in ("impact", "usefulness"):
                        if any(value is not None for value in e[measure] or ()):
                            name = (
                                f"{e['method']} {measure}"
                                if len(mark.explanations) > 1
                                else measure
                            )
                            line = _heat(e, measure, visible(name), words, spaces)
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


def _heat(e: Record, measure: str, name: str, words: list[str], spaces: list[bool]) -> Text:
    line = Text.assemble((f"{name}: ", "dim"))
    errors = e["stderr" if measure == "impact" else "usefulness_stderr"]
    for k, value in enumerate(e[measure]):
        i = e["offset"] + k
        if not words[i].strip():
            continue
        line.append("[" * (i == e["start"]))
        if value is None:
            line.append(visible(words[i]))
        else:
            weak = within_error(value, errors[k] if errors else None)
            depth = strength(value) * (0.4 if weak else 1)
            colour = (
                round(255 + (c - 255) * depth) for c in (_POSITIVE if value > 0 else _NEGATIVE)
            )
            style = "black on rgb({},{},{})".format(*colour)
            line.append(f"{visible(words[i])}({round(value, 2) + 0.0:+.2f}{'~' * weak})", style)
        line.append("]" * (i == e["end"] - 1) + " " * spaces[i])
    return line
