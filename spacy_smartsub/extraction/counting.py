"""Findings across papers: those about one term, and the papers on each side of a question."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from ..annotation.frames import DENIED, STATED

Row = Mapping[str, Any]
TALLIES = ("increases", "decreases", "affects", "no_effect", "uncertain")
COLUMNS = ["cause", "target", "target_process", "cause_id", "target_id", "papers", *TALLIES, "ids"]
_SIDES = ("cause", "target")


def _words(term: str) -> list[str]:
    """Without case, hyphens and plurals, so that "IL-6" is "IL6" and "statins" is "statin"."""
    words = re.findall(r"[^\W\d_]+|\d+", term.casefold())
    return [re.sub(r"(?<=\w{3})(?<![siu])s$", "", word) for word in words]


def _normal(term: str | None) -> str:
    return " ".join(_words(term or ""))


def is_about(row: Row, term: str) -> bool:
    """Whether the term is an id of the finding, or is among the words of one of its forms."""
    names = [row["target_process"] and f"{row['target']} {row['target_process']}"]
    for side in _SIDES:
        names += [row[side], *row[f"{side}_forms"]]
    wanted = f" {_normal(term)} "
    is_named = any(wanted in f" {_normal(name)} " for name in filter(None, names))
    return is_named or term in (row["cause_id"], row["target_id"])


def tally_of(row: Row) -> str:
    """A hedged or asked finding takes no side."""
    if row["status"] == STATED:
        return row["effect"]
    return "no_effect" if row["status"] == DENIED else "uncertain"


@dataclass
class Group:
    """The findings of one cause and one target. papers: for each tally, the papers' ids."""

    first: dict[str, Any]
    papers: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    rows: list[Row] = field(default_factory=list)

    def to_row(self) -> dict[str, Any]:
        ids = sorted(set().union(*self.papers.values()))
        counts = {tally: len(self.papers.get(tally, ())) for tally in TALLIES}
        return {**self.first, "papers": len(ids), **counts, "ids": ids}


def group_findings(rows: Iterable[Row], *, keep_rows: bool = False) -> list[Group]:
    """By id where there is one, and else by name. The groups with the most papers come first."""
    groups: dict[tuple[str, ...], Group] = {}
    meanings: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for row in rows:
        names = [row[f"{side}_id"] or _normal(row[side]) for side in _SIDES]
        for side, name in zip(_SIDES, names, strict=True):
            for form in {_normal(form) for form in (row[side], *row[f"{side}_forms"])} - {name}:
                meanings[form][name] += 1
        key = (*names, _normal(row["target_process"]))
        if key not in groups:
            groups[key] = Group({column: row[column] for column in COLUMNS[:5]})
        groups[key].papers[tally_of(row)].add(
            str(row["document"] if row["id"] is None else row["id"])
        )
        groups[key].rows += [row] * keep_rows
    merged = _merge(groups, {form: next(iter(m)) for form, m in meanings.items() if len(m) == 1})
    return sorted(
        merged, key=lambda group: (-group.to_row()["papers"], group.first["cause"] is None)
    )


def _merge(groups: Mapping[tuple[str, ...], Group], meanings: Mapping[str, str]) -> Iterator[Group]:
    """One paper's bare "TNF" joins the others' term, if they all define it alike."""
    merged: dict[tuple[str, ...], Group] = {}
    for (cause, target, process), group in groups.items():
        key = (meanings.get(cause, cause), meanings.get(target, target), process)
        if (kept := merged.setdefault(key, group)) is not group:
            kept.rows += group.rows
            for tally, papers in group.papers.items():
                kept.papers[tally] |= papers
    yield from merged.values()
