"""The differences between two pipelines, for the terminal and as a page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.table import Table
from rich.text import Text

from .html import environment
from .text import visible

Change = Mapping[str, Any]
Roles = Mapping[str, Counter[str]]


def summary(counts: Counter[str]) -> str:
    text = (
        f"Of {counts['frames']} frames, {counts['changed']} changed ({counts['numbered']} in their "
        f"numbered arguments) and {counts['lost']} were lost; {counts['gained']} were gained."
    )
    if counts["better"] + counts["worse"] + counts["same"]:
        text += f" Against the gold, {counts['better']} got better and {counts['worse']} worse."
    return text


def role_rows(roles: Roles) -> list[list[Any]]:
    """Role, then its spans before, gained and lost, for each role that changed."""
    rows = [[role, n["before"], n["gained"], n["lost"]] for role, n in sorted(roles.items())]
    return [row for row in rows if any(row[2:])]


def side(change: Change, name: str) -> list[tuple[str, bool]]:
    """The lines of a frame "before" or "after", and whether the other side lacks each."""
    frame, other = change[name], change["after" if name == "before" else "before"] or {}
    if frame is None:
        return [("(no frame)", True)]
    lines = [
        (f"{frame['sense'] or '?'} ({frame['inventory']})", frame["sense"] != other.get("sense"))
    ]
    return lines + [
        (f"{span['role']}  {' '.join(span['text'].split())}", span not in other.get("spans", ()))
        for span in frame["spans"]
    ]


def show_change(change: Change) -> Iterator[RenderableType]:
    name = "" if change["id"] is None else f"# {change['id']}  "
    yield Text(visible(name + change["sentence"]), style="bold")
    notes = ", ".join(filter(None, [change["change"], change["verdict"]]))
    yield Text(visible(f"  {change['predicate']}: {notes}"))
    table = Table("  before", "  after", box=None, padding=(0, 0, 0, 2))
    table.add_row(
        *(
            Text(
                "\n".join(
                    f"{sign if new else ' '} {visible(line)}" for line, new in side(change, name)
                )
            )
            for sign, name in (("-", "before"), ("+", "after"))
        )
    )
    yield from (table, Text())


def show_totals(counts: Counter[str], roles: Roles) -> Iterator[RenderableType]:
    if rows := role_rows(roles):
        table = Table("Role", "Before", "Gained", "Lost", box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(Text(visible(cell)) for cell in row))
        yield table
    yield Text(summary(counts))


def render_changes(
    changes: Sequence[Change], counts: Counter[str], roles: Roles, names: tuple[str, str]
) -> str:
    template = environment().get_template("changes.html")
    return template.render(
        page=True,
        changes=changes,
        summary=summary(counts),
        rows=role_rows(roles),
        names=names,
        side=side,
    )
