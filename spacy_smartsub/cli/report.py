"""`smartsub report`"""

from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..storage.outputs import open_output
from . import options as shared
from .console import progress, say


class Format(StrEnum):
    html = "html"
    csv = "csv"


@shared.command()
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
    from ..corpus.items import read_jsonl
    from ..display.csv_rows import write_csv
    from ..display.report_page import Report, check_explained
    from ..jobs.shards import result_files
    from ..storage.files import list_files
    from ..storage.outputs import refuse_overwrite
    from .documents import choose_format

    def read() -> Iterator[dict[str, Any]]:
        for item in (item for file in files for item in read_jsonl(file)):
            record = item.record()
            with item.located():
                record = check_explained(record)
            yield record

    kind = choose_format(kind, output, Format.html)
    shards, notes = result_files(source)
    for note in notes:
        say(f"warning: {source}: {note}")
    files = shards or list_files(source, "*.jsonl")
    refuse_overwrite(output, *files)
    records = progress(read(), None, "Documents")
    with open_output(output) as stream:
        if kind == Format.csv:
            write_csv((_only(record, method) for record in records), stream)
        else:
            result = Report(method, [f"{source.name}: {note}" for note in notes])
            for record in records:
                result.add(record)
            stream.write(result.render())


def _only(record: dict[str, Any], method: str | None) -> dict[str, Any]:
    return {
        **record,
        "explanations": [e for e in record["explanations"] if method in (None, e["method"])],
    }
