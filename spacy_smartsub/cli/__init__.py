"""The `smartsub` command. Each module is one command: parse, call, print.

Commands import the rest of the package when they run, so that `--help` needs no spaCy or torch.
"""

import os
import signal
import sys
import warnings
from typing import Any

import typer

from ..errors import SmartsubError
from ..runtime.process import claim_process
from . import (
    candidates,
    check,
    convert,
    evaluate,
    explain,
    label,
    project,
    report,
    rows,
    studies,
    teach,
)
from .console import say

app = typer.Typer(
    help="Who did what to whom in a sentence, and why the model thinks so.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    explain.explain,
    label.label,
    rows.relations,
    rows.findings,
    report.report,
    teach.teach,
    teach.diff,
    convert.convert,
    check.check,
    candidates.candidates,
    evaluate.evaluate,
    project.fetch,
    project.prepare,
    project.build,
    project.pack,
    studies.reproduce,
    studies.tasc,
):
    app.command()(command)


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    say(f"warning: {message}")


def _is_the_users(error: Exception) -> bool:
    from confection import ConfigValidationError

    return isinstance(error, SmartsubError | ConfigValidationError | OSError)


def main() -> None:
    warnings.showwarning = _show_warning
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        try:
            claim_process()
            # As an exception, it lets each output remove its partial file.
            signal.signal(signal.SIGTERM, lambda *_: sys.exit(143))
            app(prog_name="smartsub")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except Exception as error:
        if not _is_the_users(error):
            raise
        say(f"error: {' '.join(str(error).split())}")
        sys.exit(1)
