"""`smartsub explain`"""

import time
from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import Annotated

from spacy.language import Language
from typer import Exit, Option

from ..corpus.formats.jsonl import Item
from ..errors import SmartsubError
from ..explainer.predictors.variants import substitute
from ..jobs.cluster import Cluster, explain_corpus
from ..jobs.job import Job, explainers
from ..jobs.shards import ERRORS
from . import documents
from . import options as shared
from .console import progress, say

SOME_DOCUMENTS_FAILED = 3


def explain(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: shared.OutputFormat = None,
    model: shared.Model = "biomedical",
    methods: shared.Methods = None,
    target: shared.Target = None,
    scope: shared.Scope = None,
    samples: shared.Samples = None,
    seed: shared.Seed = None,
    pooling: Annotated[str | None, Option(help="Of a word's pieces: sum or mean.")] = None,
    similarity: Annotated[str | None, Option(help="cosine or cosine_module.")] = None,
    hypothesis: Annotated[str | None, Option(help="unrelated or opposite.")] = None,
    relative: Annotated[bool, Option("--relative", help="Score relative changes.")] = False,
    mask_token: Annotated[str | None, Option(help="Default: the model's own.")] = None,
    backdrop: Annotated[
        float | None, Option(help="For smart: 0.5 finds words that back each other up.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", "--role", help="Only this label.")
    ] = None,
    predicates: Annotated[
        list[str] | None, Option("--predicate", help="Only this word or lemma.")
    ] = None,
    max_variants: Annotated[int | None, Option(min=1, help="The limit for one document.")] = None,
    candidates: shared.Candidates = None,
    precision: shared.Precision = None,
    base_encoder: shared.BaseEncoder = None,
    frame_files: shared.FrameFiles = None,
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
) -> None:
    """Label text, and score each word's part in each span."""
    documents.check_input(text, source, output)
    job = Job(
        model,
        tuple(methods or ()),
        shared.given(precision=precision, base_encoder=base_encoder, frame_files=frame_files),
        shared.given(
            target=target,
            scope=scope,
            samples=samples,
            seed=seed,
            pooling=pooling,
            similarity=similarity,
            hypothesis=hypothesis,
            relative=relative or None,
            mask_token=mask_token,
            backdrop=backdrop,
            labels=labels,
            predicates=predicates,
            max_variants=max_variants,
            candidates=candidates,
        ),
        gpu_id,
    )
    if (workers or scheduler) and not dry_run:
        _run_corpus(job, source, output, kind, Cluster(workers, scheduler, dashboard), shard_size)
        return
    nlp = job.load()
    items = documents.read_input(text, source, explainers(nlp)[0].target)
    if dry_run:
        _estimate(nlp, items)
    else:
        documents.write(documents.run(nlp, items), kind, output, explained=True)


def _run_corpus(
    job: Job,
    source: Path | None,
    output: Path | None,
    kind: shared.Format | None,
    cluster: Cluster,
    shard_size: int,
) -> None:
    if source is None or output is None or kind not in (None, shared.Format.jsonl):
        raise SmartsubError("A corpus run needs --input and an --output folder, and writes jsonl.")
    if cluster.workers and cluster.scheduler:
        raise SmartsubError("Give either --workers or --scheduler, not both.")
    summary = explain_corpus(job, source, output, cluster, shard_size=shard_size, progress=progress)
    say(f"Wrote {summary.written} shards to {output}; {summary.skipped} were already done.")
    if summary.errors:
        say(f"error: {summary.errors} documents failed. {output / ERRORS} gives the reasons.")
        raise Exit(SOME_DOCUMENTS_FAILED)


def _estimate(nlp: Language, items: Iterable[Item]) -> None:
    """Label everything, and time the model on some variants of the first sentences."""
    own = explainers(nlp)
    for explainer in own:
        explainer.on_demand = True
    n_documents = variants = words = timed_words = 0
    seconds = 0.0
    for doc in documents.run(nlp, items):
        n_documents += 1
        for explainer in own:
            runner = explainer.runner()
            for task, count in explainer.plan(doc, runner):
                variants, words = variants + count, words + count * len(task.sentence)
                if seconds < 2:
                    trial = [substitute(task.sentence, {0: str(i)}) for i in range(min(count, 32))]
                    runner.prepare([task])
                    start = time.perf_counter()
                    runner.measure([task], [trial])
                    seconds += time.perf_counter() - start
                    timed_words += len(trial) * len(task.sentence)
    estimate = timedelta(seconds=round(seconds * words / max(timed_words, 1) + 0.5))
    print(f"documents: {n_documents}\nvariants: {variants} at most")
    print(f"estimated time: {estimate} (hours:minutes:seconds, in one process)")
