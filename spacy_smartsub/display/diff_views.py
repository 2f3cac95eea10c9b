"""The differences between two pipelines, for the terminal and as a page."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from rich.console import RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from ..teaching.comparing import KINDS, Changes
from .html import environment
from .text import visible

Change = Mapping[str, Any]
# A stretch of text, and "kept", "removed" or "added".
Piece = tuple[str, str]
_BRACKETS = {"kept": "{}", "removed": "[-{}-]", "added": "[+{}+]"}


def summary(total: Changes) -> str:
    counts = total.counts
    text = (
        f"Of {counts['frames']} frames, {counts['changed']} changed ({counts['numbered']} in their "
        f"numbered arguments) and {counts['lost']} were lost; {counts['gained']} were gained."
    )
    if counts["better"] + counts["worse"] + counts["same"]:
        text += f" Against the gold, {counts['better']} got better and {counts['worse']} worse."
    return text


def role_rows(total: Changes) -> list[list[Any]]:
    """Role, then its spans before, gained, lost and moved, for each role that changed."""
    columns = ("before", "gained", "lost", "moved")
    rows = [[role, *(n[column] for column in columns)] for role, n in sorted(total.roles.items())]
    return [row for row in rows if any(row[2:])]


def describe(difference: Mapping[str, Any]) -> list[Piece]:
    """One line, in which the words that differ are marked."""
    kind, old, new = (difference[key] for key in ("kind", "before", "after"))
    if kind in ("sense", "status"):
        return [(old or "none", "removed"), (" ", "kept"), (new or "none", "added")]
    if kind == "role changed":
        roles = [(_role(old), "removed"), (" ", "kept"), (_role(new), "added")]
        return [*roles, (f"  {_flat(new['text'])}", "kept")]
    if old is None or new is None:
        span = old or new
        return [(f"{_role(span)}  ", "kept"), (_flat(span["text"]), "removed" if old else "added")]
    pieces = [(f"{_role(new)}  ", "kept")]
    edges = sorted({span[key] for span in (old, new) for key in ("start_char", "end_char")})
    for start, end in zip(edges, edges[1:], strict=False):
        holders = [span for span in (old, new) if span["start_char"] <= start < span["end_char"]]
        text = holders[0]["text"][start - holders[0]["start_char"] : end - holders[0]["start_char"]]
        state = "kept" if len(holders) == 2 else "removed" if holders[0] is old else "added"
        before, after = (" " * edge.isspace() for edge in (text[0], text[-1]))
        pieces += [(before, "kept"), (_flat(text), state), (after, "kept")]
    return [piece for piece in pieces if piece[0]]


def _role(span: Mapping[str, Any]) -> str:
    return span["role"] + f" ({span['description']})" * bool(span["description"])


def _flat(text: str) -> str:
    return " ".join(text.split())


def show_change(change: Change) -> Iterator[RenderableType]:
    name = "" if change["id"] is None else f"# {change['id']}  "
    yield Text(visible(name + change["sentence"]), style="bold")
    notes = ", ".join(filter(None, [change["change"], change["verdict"]]))
    yield Text(visible(f"  {change['predicate']}: {notes}"))
    for difference in change["differences"]:
        line = "".join(_BRACKETS[state].format(text) for text, state in describe(difference))
        yield Padding(Text(visible(f"{difference['kind']}: {line}")), (0, 0, 0, 4), expand=False)
    yield Text()


def show_totals(total: Changes) -> Iterator[RenderableType]:
    if rows := role_rows(total):
        table = Table("Role", "Before", "Gained", "Lost", "Moved", box=None, pad_edge=False)
        for row in rows:
            table.add_row(*(Text(visible(cell)) for cell in row))
        yield table
    if kinds := [f"{total.kinds[kind]} {kind}" for kind in KINDS if total.kinds[kind]]:
        yield Text(f"Differences: {', '.join(kinds)}.")
    yield Text(summary(total))


def render_changes(changes: Sequence[Change], total: Changes, names: tuple[str, str]) -> str:
    template = environment().get_template("changes.html")
    verdicts = [name for name in ("better", "worse", "same") if total.counts[name]]
    return template.render(
        page=True,
        changes=changes,
        summary=summary(total),
        kinds=[(kind, total.kinds[kind]) for kind in KINDS if total.kinds[kind]],
        verdicts=[(name, total.counts[name]) for name in verdicts],
        rows=role_rows(total),
        names=names,
        describe=describe,
    )
