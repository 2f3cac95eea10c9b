"""`smartsub check`"""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from . import options as shared
from .console import print_lines, report_dropped

_SHOWN = 5


@shared.command()
def check(
    paths: Annotated[list[Path], Argument(help="The training data, then any dev and test data.")],
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="List every case of a problem.")
    ] = False,
    language: shared.Language = "en",
) -> None:
    """Count and check SRL data. Exits with 1 if it has errors."""
    from ..corpus.annotated import read_annotated
    from ..corpus.checking import check_data
    from ..corpus.converting import blank
    from ..evaluation.tables import table

    nlp = blank(language)
    splits = {str(path): list(read_annotated(path, nlp, on_drop=report_dropped)) for path in paths}
    findings = check_data(splits, nlp)
    for title, counters in (("Count", findings.counts), ("Role", findings.roles)):
        names = dict.fromkeys(name for counter in counters.values() for name in counter)
        keys = sorted(names) if title == "Role" else names
        print_lines(
            table([title, *splits], ([k, *(c[k] for c in counters.values())] for k in keys))
        )
    for level, problems in (("warning", findings.warnings), ("error", findings.errors)):
        for kind, lines in problems.items():
            shown = lines if verbose else lines[:_SHOWN]
            rest = [f"... and {len(lines) - len(shown)} more (--verbose)"] * (
                len(lines) > len(shown)
            )
            print_lines("\n  ".join([f"{level}: {kind}: {len(lines)}", *shown, *rest]))
    if findings.errors:
        raise Exit(1)
    if not findings.warnings:
        print("No problems found.")
