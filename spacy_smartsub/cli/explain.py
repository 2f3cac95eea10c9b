"""`smartsub explain`"""

from datetime import timedelta
from typing import Annotated, Any

from typer import Exit, Option

from ..errors import SmartsubError
from . import options as shared
from .console import progress, say


@shared.command(shared.EXPLAINER, shared.LABELLER, shared.INPUT)
def explain(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: shared.OutputFormat = None,
    model: shared.Model = "biomedical",
    methods: Annotated[
        list[str] | None, Option("--method", help="smart, fluent, mask, ... Repeat to compare.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", "--role", help="Only this label.")
    ] = None,
    predicates: Annotated[
        list[str] | None, Option("--predicate", help="Only this word or lemma.")
    ] = None,
    max_variants: Annotated[int | None, Option(min=1, help="The limit for one document.")] = None,
    auxiliaries: shared.Auxiliaries = False,
    gpu_id: shared.GpuId = -1,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count variants and estimate the time.")
    ] = False,
    workers: Annotated[
        int | None, Option(min=1, help="Write shards, on a local Dask cluster.")
    ] = None,
    scheduler: Annotated[str | None, Option(help="Write shards, on this Dask scheduler.")] = None,
    dashboard: Annotated[
        str | None, Option(help="Serve the local dashboard, as HOST:PORT.")
    ] = None,
    shard_size: Annotated[int, Option(min=1, help="Documents a shard.")] = 50,
    **flags: Any,
) -> None:
    """Label text, and name the words that decide each span."""
    from ..api.pipelines import Job, explainers
    from ..jobs.cluster import Cluster, explain_corpus
    from ..jobs.estimate import estimate
    from ..jobs.shards import ERRORS
    from . import documents

    documents.check_input(text, source, output)
    selection = {"labels": labels, "predicates": predicates, "max_variants": max_variants}
    settings = shared.given(flags, shared.EXPLAINER) | shared.given(selection)
    job = Job(model, tuple(methods or ()), shared.given(flags, shared.LABELLER), settings, gpu_id)
    if dry_run:
        pipes = explainers(nlp := job.load())
        for explainer in pipes:
            explainer.on_demand = True
        with documents.running() as run:
            cost = estimate(pipes, run.docs(nlp, documents.read_input(nlp, text, source, flags)))
            print(f"documents: {cost.documents}\nvariants: {cost.variants} at most")
            time = timedelta(seconds=round(cost.seconds + 0.5))
            print(f"estimated time: {time} (hours:minutes:seconds, in one process)")
            if cost.refused:
                print(f"refused: {cost.refused} documents are past --max-variants")
    elif workers or scheduler:
        if source is None or output is None or kind not in (None, shared.Format.jsonl):
            raise SmartsubError(
                "A corpus run needs --input and an --output folder, and writes jsonl."
            )
        if workers and scheduler:
            raise SmartsubError("Give either --workers or --scheduler, not both.")
        cluster, options = Cluster(workers, scheduler, dashboard), documents.input_options(flags)
        summary = explain_corpus(
            job, source, output, cluster, shard_size=shard_size, options=options, progress=progress
        )
        say(f"Wrote {summary.written} shards to {output}; {summary.skipped} were already done.")
        if summary.errors:
            say(f"error: {summary.errors} documents failed. {output / ERRORS} gives the reasons.")
            raise Exit(documents.SOME_DOCUMENTS_FAILED)
    else:
        kind, nlp = documents.choose_format(kind, output, shared.Format.text), job.load()
        with documents.running() as run:
            docs = run.docs(nlp, documents.read_input(nlp, text, source, flags))
            documents.write(docs, kind, output, explained=True, auxiliaries=auxiliaries)
