"""The `smartsub` command. Each module is one command: parse, call, print."""

import os
import sys
import warnings
from typing import Any

import typer
from confection import ConfigValidationError

from ..errors import SmartsubError
from ..runtime.process import claim_process
from . import candidates, check, convert, evaluate, explain, label, project, report, studies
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
    report.report,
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


def main() -> None:
    claim_process()
    warnings.showwarning = _show_warning
    if hasattr(sys.stdout, "reconfigure"):
        sys.stdout.reconfigure(encoding="utf-8")
    try:
        try:
            app(prog_name="smartsub")
        finally:
            sys.stdout.flush()
    except KeyboardInterrupt:
        sys.exit(130)
    except BrokenPipeError:
        # Python flushes once more as it exits, and would complain again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(141)
    except (SmartsubError, ConfigValidationError, OSError) as error:
        say(f"error: {' '.join(str(error).split())}")
        sys.exit(1)
