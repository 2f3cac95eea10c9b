"""`smartsub label`"""

from typing import Any

from . import options as shared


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
        records = documents.to_records(docs, kind)
        documents.write(records, kind, output, explained=False, auxiliaries=auxiliaries)
