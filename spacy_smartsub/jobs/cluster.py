"""Explaining a corpus on a Dask cluster. Only the client reads the input and writes shards."""

import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ..api.pipelines import Job, explainers, read_for
from ..corpus.formats.jsonl import Item
from ..errors import SmartsubError
from ..explainer.digest import digest_pipeline
from ..inputs.reading import InputOptions, input_files
from ..runtime.extras import require
from ..runtime.progress import Progress, silent
from .shards import Shards, digest_files, digest_package
from .worker import ShardResult, error_record, run_shard


@dataclass(frozen=True)
class Cluster:
    """Either `workers` local processes, or the address of a running `scheduler`."""

    workers: int | None = None
    scheduler: str | None = None
    dashboard: str | None = None

    @property
    def threads(self) -> int | None:
        """For each local worker; a running cluster's workers know their own."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return max(1, (cores or 1) // self.workers) if self.workers else None

    @contextmanager
    def connect(self, dask: Any) -> Iterator[Any]:
        with ExitStack() as stack:
            address = self.scheduler or stack.enter_context(
                dask.LocalCluster(
                    n_workers=self.workers,
                    threads_per_worker=1,
                    host="127.0.0.1",
                    memory_limit=0,
                    silence_logs=logging.CRITICAL,
                    dashboard_address=self.dashboard,
                    # Its health check listens even without a dashboard, by default on all hosts.
                    scheduler_kwargs={"dashboard_address": self.dashboard or "127.0.0.1:0"},
                )
            )
            try:
                client = stack.enter_context(dask.Client(address, set_as_default=False, timeout=15))
            except (OSError, ValueError) as error:
                raise SmartsubError(f"No Dask scheduler answers at {address}: {error}") from error
            yield client


@dataclass
class Summary:
    written: int = 0
    skipped: int = 0
    # Shards in which every document failed.
    failed: int = 0
    errors: int = 0


def explain_corpus(
    job: Job,
    source: Path,
    output: Path,
    cluster: Cluster,
    *,
    shard_size: int,
    options: InputOptions | None = None,
    progress: Progress = silent,
) -> Summary:
    dask = require("distributed", extra="dask", purpose="A corpus run")
    if source.resolve() in (output.resolve(), *output.resolve().parents):
        raise SmartsubError(
            f"{output}: lies inside the input, and would be read as input next time."
        )
    options = options or InputOptions()
    files, nlp = input_files(source, options), job.load()
    if not all(file.is_file() for file in files):
        raise SmartsubError(
            f"{source}: a corpus run reads its input twice, so it needs real files."
        )
    digest = digest_pipeline(nlp)
    manifest: dict[str, Any] = {
        "settings": _settings(nlp),
        "weights or pipe settings": digest,
        "shard size": shard_size,
    }
    manifest |= {"package code": digest_package(), "input options": vars(options)}
    documents = read_for(nlp, source, options)
    del nlp
    summary = Summary()
    with Shards.open(output, {**manifest, "input": digest_files(files)}) as shards:

        def unfinished() -> Iterator[tuple[int, list[Item]]]:
            for number, items in enumerate(minibatch(documents, shard_size)):
                if shards.is_done(number):
                    summary.skipped += 1
                else:
                    yield number, items

        results = _run(dask, cluster, (job, digest, cluster.threads), unfinished())
        for number, (lines, errors) in progress(results, None, "Shards"):
            shards.write(number, lines, errors)
            summary.written += bool(lines)
            summary.failed += not lines
        shards.finish(summary.written + summary.skipped + summary.failed)
        summary.errors = shards.collect_errors()
    return summary


def _settings(nlp: Language) -> list[dict[str, Any]]:
    return [
        {
            "target": e.target,
            **e.settings.to_dict(),
            **vars(e.selection),
            "max_variants": e.max_variants,
        }
        for e in explainers(nlp)
    ]


def _run(
    dask: Any, cluster: Cluster, arguments: tuple[Any, ...], work: Iterator[tuple[int, list[Item]]]
) -> Iterator[tuple[int, ShardResult]]:
    """Keeps a few shards a worker in flight, so that memory does not grow with the corpus."""
    upcoming = next(work, None)
    if upcoming is None:
        return
    with cluster.connect(dask) as client:

        def submit(items: Sequence[Item]) -> Any:
            return client.submit(run_shard, *arguments, _Opaque(items), pure=False)

        def alone(item: Item) -> ShardResult:
            try:
                return submit([item]).result()
            except dask.KilledWorker:
                return [], [error_record(item, "each worker that tried this document died.")]

        pending: dict[Any, tuple[int, list[Item]]] = {}
        while upcoming is not None or pending:
            while upcoming is not None and len(pending) < 2 * max(len(client.nthreads()), 1):
                pending[submit(upcoming[1])] = upcoming
                upcoming = next(work, None)
            future = next(dask.as_completed(pending, loop=client.loop))
            number, items = pending.pop(future)
            try:
                yield number, future.result()
            except dask.KilledWorker:
                # Dask has retried the shard on other workers, so a document in it may be to blame.
                lines, errors = zip(*map(alone, items), strict=True)
                yield number, (sum(lines, []), sum(errors, []))


class _Opaque(list[Item]):
    """Dask searches plain lists for tasks and futures; it leaves a subclass alone."""
