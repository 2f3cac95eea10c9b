"""Relations and findings, for the terminal and as a page."""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..annotation.frames import STATED
from ..extraction.counting import TALLIES, Group, tally_of
from .html import environment
from .text import visible

Row = Mapping[str, Any]
HEADINGS = {tally: tally.replace("_", " ") for tally in TALLIES}


def _by_sentence(rows: Iterable[Row], line: Callable[[Row], str]) -> Iterator[RenderableType]:
    for _, document in groupby(rows, itemgetter("document")):
        members = list(document)
        if members[0]["id"] is not None:
            yield Text(f"# {visible(members[0]['id'])}", style="dim")
        for sentence, group in groupby(members, itemgetter("sentence")):
            yield Text(visible(sentence), style="bold")
            yield from (Padding(Text(visible(line(r))), (0, 0, 0, 2), expand=False) for r in group)


def show_relations(rows: Iterable[Row]) -> Iterator[RenderableType]:
    def line(row: Row) -> str:
        verb = " ".join(filter(None, [row["modal"], "NOT" * row["negated"], row["lemma"]]))
        doubt = f"  ({row['status']})" * (row["status"] != STATED and not row["negated"])
        return " | ".join([row["agent"] or "-", verb, row["theme"] or "-"]) + doubt

    return _by_sentence(rows, line)


def target_name(row: Row) -> str:
    return row["target"] + f" ({row['target_process']})" * bool(row["target_process"])


def show_findings(rows: Iterable[Row]) -> Iterator[RenderableType]:
    def line(row: Row) -> str:
        notes = [row["status"]] * (row["status"] != STATED)
        notes += [f"against {row['comparator']}"] * bool(row["comparator"])
        cells = " | ".join([row["cause"] or "-", row["effect"], target_name(row)])
        return cells + f"  [{', '.join(notes)}]" * bool(notes)

    return _by_sentence(rows, line)


def show_summary(groups: Sequence[Group]) -> Iterator[RenderableType]:
    table = Table("cause", "target", box=None, pad_edge=False)
    for heading in HEADINGS.values():
        table.add_column(heading, justify="right", no_wrap=True)
    for row in (group.to_row() for group in groups):
        cells = [row["cause"] or "-", target_name(row), *(row[tally] or "" for tally in TALLIES)]
        table.add_row(*(Text(visible(cell)) for cell in cells))
    yield from (table, Text("The numbers count papers.", style="dim"))


def marked_sentence(row: Row) -> list[tuple[str, str]]:
    """The sentence in pieces, each with "cause", "target" or "" for what it is."""
    sentence, pieces, position = row["sentence"], [], 0
    # Offsets count the document's characters, and the sentence's whitespace is evened out.
    sides = [side for side in ("cause", "target") if row[side] is not None]
    for side in sorted(sides, key=lambda side: row[f"{side}_start_char"]):
        written, expected = (
            row[f"{side}_forms"][0],
            row[f"{side}_start_char"] - row["sentence_start_char"],
        )
        starts = [
            m.start() + position for m in re.finditer(re.escape(written), sentence[position:])
        ]
        start = min(starts, key=lambda start: abs(start - expected), default=position)
        end = start + len(written) * bool(starts)
        pieces += [(sentence[position:start], ""), (sentence[start:end], side)]
        position = end
    return [*pieces, (sentence[position:], "")]


def explain_command(row: Row, model: str) -> str:
    # A sentence that opens with a hyphen would be read as a flag.
    parts = ["--predicate", row["predicate"], *["--model", model] * (model != "biomedical")]
    parts += ["--"] * bool(re.match("-", row["sentence"]))
    return shlex.join(["smartsub", "explain", *parts, row["sentence"]])


def render_findings(groups: Sequence[Group], model: str) -> str:
    template = environment().get_template("findings.html")
    helpers = (marked_sentence, explain_command, target_name, tally_of)
    return template.render(
        page=True,
        groups=groups,
        model=model,
        headings=HEADINGS,
        **{function.__name__: function for function in helpers},
    )
