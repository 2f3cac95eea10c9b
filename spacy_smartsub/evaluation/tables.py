"""Results as Markdown tables."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .removal_tests import OPERATORS

Result = Mapping[str, Any]


def table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> str:
    def line(cells: Sequence[Any]) -> str:
        texts = (
            " ".join(str(cell).split()).replace("|", r"\|").replace("<", r"\<") for cell in cells
        )
        return "| " + " | ".join(texts) + " |\n"

    return "".join(map(line, [header, ["---"] * len(header), *rows]))


def cell(estimate: Result | None, *, percent: bool = False) -> str:
    """A value with its interval."""
    if not estimate or estimate["value"] is None:
        return "n/a"
    value, low, high = (
        None
        if estimate[key] is None
        else f"{100 * estimate[key]:.1f}"
        if percent
        else f"{estimate[key]:.2f}"
        for key in ("value", "low", "high")
    )
    return f"{value}" if low is None else f"{value} [{low}, {high}]"


def accuracy_tables(result: Result) -> str:
    given, from_text = result["predicates_given"], result["end_to_end"]
    names = {"argument": "Argument F1", "predicate": "Predicate F1", "sense": "Sense accuracy"}
    rows = [(title, given.get(key), from_text[key]) for key, title in names.items()]
    roles = sorted(given["roles"], key=lambda role: -given["roles"][role]["n"])
    rows += [(f"{role} F1", given["roles"][role], from_text["roles"].get(role)) for role in roles]
    return table(
        ["Measure", "Gold count", "Predicates given", "End to end"],
        (
            [name, (a or b or {}).get("n"), cell(a, percent=True), cell(b, percent=True)]
            for name, a, b in rows
        ),
    )


def prose_table(result: Result) -> str:
    rows = (
        [name.capitalize(), measured["n"], cell(measured, percent=True)]
        for name, measured in result.items()
    )
    return table(["Measure", "Count", "%"], rows)


def _edit_tables(result: Result) -> list[str]:
    edits = result["edits"]
    header = ["Method", "Changed, %", f"Lead of {next(iter(edits))}", "Spearman"]
    rows = (
        [
            name,
            *(
                cell(measured[key], percent=key != "spearman")
                for key in ("changed", "lead", "spearman")
            ),
            round(measured.get("calls", 0)),
            f"{measured.get('seconds', 0):.2f}",
        ]
        for name, measured in edits.items()
    )
    return [
        f"Fluent edits of each span's top word, on {result['sentences']['edits']} sentences:",
        table([*header, "Model calls a sentence", "CPU seconds"], rows),
        *(
            f"{name} has a minimal edit for {cell(measured['edited'], percent=True)}% of the "
            f"spans, and a natural one for {cell(measured['natural'], percent=True)}%."
            for name, measured in edits.items()
            if "edited" in measured
        ),
    ]


def comparison_tables(result: Result) -> str:
    sizes = result["sentences"]
    parts = _edit_tables(result) if result["edits"] else []
    parts += _honesty_tables(result) if result["honesty"] else []
    parts += _removal_tables(result) if result["removal"] else []
    if result["stability"]:
        parts += [
            f"Stability between two seeds, on {sizes['stability']} sentences:",
            table(
                ["Method", "Spearman", "Same top word, %", "Substitutes shared"],
                (
                    [
                        name,
                        cell(measured["spearman"]),
                        cell(measured["same_top"], percent=True),
                        "n/a" if measured["shared"] is None else f"{measured['shared']:.0%}",
                    ]
                    for name, measured in result["stability"].items()
                ),
            ),
        ]
    return "\n".join(part if part.endswith("\n") else part + "\n" for part in parts)


def _honesty_tables(result: Result) -> list[str]:
    size = result["sentences"]["honesty"]
    return [
        f"Smart and Honesty, on {size} sentences of {result['families']} families:",
        table(
            [
                "Method",
                "Smart",
                "Honesty",
                "Honesty, abs(Impact)",
                "Subsets",
                "Model calls a sentence",
            ],
            (
                [
                    name,
                    *(cell(measured[key]) for key in ("smart", "honesty", "honesty_abs")),
                    measured["subsets"],
                    round(measured["calls"]),
                ]
                for name, measured in result["honesty"].items()
            ),
        ),
    ]


def _removal_tables(result: Result) -> list[str]:
    sizes, removal, parts = result["sentences"], result["removal"], list[str]()
    for key, title, percent in (
        ("flip", "Spans that the top word flips, % (higher is better)", True),
        (
            "flip_gain",
            f"Flips of {next(iter(removal))} minus each method's, in points, paired",
            True,
        ),
        ("fraction", "Words removed before a flip, % (lower is better)", True),
        ("comprehensiveness", "Comprehensiveness (higher is better)", False),
        ("sufficiency", "Sufficiency (lower is better)", False),
    ):
        rows = (
            [name, *(cell(measured[op][key], percent=percent) for op in OPERATORS)]
            for name, measured in removal.items()
        )
        parts += [f"{title}, on {sizes['removal']} sentences:", table(["Method", *OPERATORS], rows)]
    return parts


def shortcut_tables(result: Result, model: str = "a small tagger") -> str:
    first = next(iter(result.values()))
    obeyed = ", ".join(f"{rule} {measured['obedience']:.1%}" for rule, measured in result.items())
    keys = [(rule, key) for rule in result for key in ("precision", "rank")]
    rows = (
        [name, *(cell(result[rule]["methods"][name][key]) for rule, key in keys)]
        for name in first["methods"]
    )
    return (
        f"Planted shortcuts in {model}, on {first['sentences']} sentences. "
        f"The models obey their rules: {obeyed}.\n\n"
        + table(["Method", *(f"{rule}: {key}" for rule, key in keys)], rows)
    )
