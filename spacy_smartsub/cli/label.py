"""`smartsub label` and `smartsub relations`"""

from enum import StrEnum
from typing import Annotated, Any

from typer import Option

from ..storage.files import open_output
from . import options as shared


class Table(StrEnum):
    text = "text"
    csv = "csv"
    jsonl = "jsonl"


@shared.command(shared.LABELLER, shared.INPUT)
def label(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: shared.OutputFormat = None,
    model: shared.Model = "biomedical",
    auxiliaries: shared.Auxiliaries = False,
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Find predicates and their arguments, without explaining them."""
    from ..api.pipelines import load_labeller
    from . import documents

    documents.check_input(text, source, output)
    kind = documents.choose_format(kind, output, shared.Format.text)
    nlp = load_labeller(model, shared.given(flags, shared.LABELLER), gpu_id)
    with documents.running() as run:
        docs = run.docs(nlp, documents.read_input(nlp, text, source, flags))
        documents.write(docs, kind, output, explained=False, auxiliaries=auxiliaries)


@shared.command(shared.LABELLER, shared.INPUT)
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
    from ..api.pipelines import load_labeller
    from ..corpus.formats.jsonl import format_record
    from ..display.csv_rows import write_rows
    from ..display.terminal import show_relations
    from ..extraction.rows import COLUMNS, doc_relations
    from . import documents

    documents.check_input(text, source, output)
    kind = documents.choose_format(kind, output, Table.text)
    nlp = load_labeller(model, shared.given(flags, shared.LABELLER), gpu_id)
    with documents.running() as run:
        docs = run.docs(nlp, documents.read_input(nlp, text, source, flags))
        rows = (row for number, doc in enumerate(docs) for row in doc_relations(doc, number))
        with open_output(output) as stream:
            if kind == Table.csv:
                write_rows(rows, COLUMNS, stream)
            elif kind == Table.jsonl:
                stream.writelines(map(format_record, rows))
            else:
                documents.show(show_relations(rows), stream)
