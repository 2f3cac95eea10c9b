"""`smartsub report`"""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..corpus.formats.jsonl import read_jsonl
from ..display.report import Report, check_explained
from ..display.table import write_csv
from ..jobs.shards import result_files
from ..storage.files import list_files, refuse_overwrite
from . import options as shared
from .console import open_output, progress


class Format(StrEnum):
    html = "html"
    csv = "csv"


def report(
    source: Annotated[Path, Argument(help="Explained JSON Lines: a file, or a folder of shards.")],
    output: shared.Output = None,
    kind: Annotated[
        Format | None, Option("--format", "-f", help="Default: by the output's ending, or html.")
    ] = None,
    method: Annotated[
        str | None, Option(help="The method to report on. Default: the first met.")
    ] = None,
) -> None:
    """Show what a model leans on across a corpus."""
    files = result_files(source) or list_files(source, "*.jsonl")
    refuse_overwrite(output, *files)
    records = progress(_read(files), None, "Documents")
    with open_output(output) as stream:
        if kind == Format.csv or (kind is None and output and output.suffix.lower() == ".csv"):
            write_csv((_only(record, method) for record in records), stream)
        else:
            result = Report(method)
            for record in records:
                result.add(record)
            stream.write(result.render())


def _read(files: list[Path]) -> Iterator[dict[str, Any]]:
    for file in files:
        for item in read_jsonl(file):
            record = item.record()
            with item.located():
                check_explained(record)
            yield record


def _only(record: dict[str, Any], method: str | None) -> dict[str, Any]:
    return {
        **record,
        "explanations": [e for e in record["explanations"] if method in (None, e["method"])],
    }
