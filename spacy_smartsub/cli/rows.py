"""`smartsub relations` and `smartsub findings`"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

from ..storage.outputs import open_output
from . import options as shared
from .console import say

Row = Mapping[str, Any]


class Table(StrEnum):
    text = "text"
    csv = "csv"
    jsonl = "jsonl"


@shared.command(shared.LABELLER, shared.INPUT, shared.CLUSTER)
def relations(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: Annotated[
        Table | None, Option("--format", "-f", help="Default: by the output's ending, or text.")
    ] = None,
    model: shared.Model = "biomedical",
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Make a table of who does what to whom, with one row a relation."""
    from ..display.finding_views import show_relations
    from ..extraction.relation_rows import COLUMNS
    from . import documents

    documents.check_input(text, source, output)
    kind = documents.choose_format(kind, output, Table.text)
    with _rows("relations", text, source, output, model, gpu_id, flags) as rows:
        _write(rows, kind, output, COLUMNS, show_relations)


@shared.command(shared.LABELLER, shared.INPUT, shared.CLUSTER)
def findings(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: shared.OutputFormat = None,
    about: Annotated[
        list[str] | None,
        Option(help="Only findings that name this term or id. Repeat for any of several."),
    ] = None,
    summary: Annotated[
        bool, Option("--summary", help="Count the papers for each cause and target.")
    ] = False,
    model: shared.Model = "biomedical",
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Make a table of what raises or lowers what."""
    from ..display import finding_views as views
    from ..extraction import counting
    from ..extraction.finding_rows import COLUMNS
    from . import documents

    documents.check_input(text, source, output)
    kind = documents.choose_format(kind, output, shared.Format.text)
    with _rows("findings", text, source, output, model, gpu_id, flags) as rows:
        if about:
            rows = (row for row in rows if any(counting.is_about(row, term) for term in about))
        rows = _noting_none(
            rows, f"No finding names {' or '.join(about)}." if about else "No findings."
        )
        if kind == shared.Format.html:
            page = views.render_findings(counting.group_findings(rows, keep_rows=True), model)
            with open_output(output) as stream:
                stream.write(page)
        elif summary:
            groups = counting.group_findings(rows)
            pairs = (group.to_row() for group in groups)
            _write(pairs, kind, output, counting.COLUMNS, lambda _: views.show_summary(groups))
        else:
            _write(rows, kind, output, COLUMNS, views.show_findings)


def _noting_none(rows: Iterable[Row], message: str) -> Iterator[Row]:
    row = None
    for row in rows:
        yield row
    if row is None:
        say(message)


@contextmanager
def _rows(
    product: str,
    text: str | None,
    source: Path | None,
    output: Path | None,
    model: str,
    gpu_id: int,
    flags: Mapping[str, Any],
) -> Iterator[Iterator[Row]]:
    """On Dask, the rows are first kept as shards beside the output, from which a run resumes."""
    from ..api.pipelines import PipelineSpec, load_labeller
    from ..corpus.items import read_jsonl
    from ..corpus.metadata import get_number
    from ..jobs.worker import PRODUCTS
    from . import documents

    settings = shared.given(flags, shared.LABELLER)
    if not (flags["workers"] or flags["scheduler"]):
        nlp = load_labeller(model, settings, gpu_id)
        with documents.running() as run:
            docs = run.docs(nlp, documents.read_input(nlp, text, source, flags))
            yield (row for doc in docs for row in PRODUCTS[product](doc, get_number(doc, 0)))
        return
    from ..jobs.shards import result_files
    from .corpus_runs import write_shards

    folder = output and output.with_name(f"{output.name}.shards")
    spec = PipelineSpec(model, None, settings, gpu_id=gpu_id)
    is_whole = write_shards(spec, product, source, folder, flags)
    assert folder is not None
    yield (item.record() for file in result_files(folder)[0] for item in read_jsonl(file))
    if not is_whole:
        raise Exit(documents.SOME_DOCUMENTS_FAILED)


def _write(
    rows: Iterable[Row], kind: str, output: Path | None, columns: Sequence[str], show: Any
) -> None:
    from ..corpus.items import format_record
    from ..display.csv_rows import write_rows
    from . import documents

    with open_output(output) as stream:
        if kind == Table.csv:
            write_rows(rows, columns, stream)
        elif kind == Table.jsonl:
            stream.writelines(map(format_record, rows))
        else:
            documents.show(show(rows), stream)
