"""A pipeline over a corpus, on Dask. Only the client reads the input and writes shards."""

import logging
import os
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.util import minibatch

from ..api.pipelines import PipelineSpec, explainers
from ..api.processing import read_for
from ..corpus.items import Item
from ..errors import SmartsubError
from ..explainer.digest import digest_pipeline
from ..inputs.reading import InputOptions, input_files
from ..runtime.extras import require
from ..runtime.progress import Progress, silent
from .shards import Shards, digest_files, digest_package
from .worker import ShardResult, Work, error_record, run_shard

# Seconds between looks at the shards in flight. Dask's own wait outlasts a lost scheduler.
_PAUSE = 0.05
# A worker may also die of something else, so a lone document gets a second try.
_TRIES = 2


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
        from dask import config

        # A worker whose process dies is started again, and must not be given up on meanwhile.
        # Dask would blame each task on it, so it retries nothing: `_run` finds the culprit.
        settings = {"deploy.lost-worker-timeout": "30 days", "scheduler.allowed-failures": 0}
        with ExitStack() as stack:
            stack.enter_context(config.set({f"distributed.{k}": v for k, v in settings.items()}))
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
            try:
                yield client
            except (CancelledError, dask.comm.CommClosedError, _NoScheduler) as error:
                raise SmartsubError(
                    "The Dask scheduler went away. The finished shards are kept: start it again, "
                    "and repeat the command."
                ) from error


class _NoScheduler(Exception):
    pass


@dataclass
class Summary:
    written: int = 0
    skipped: int = 0
    # Shards in which every document failed.
    failed: int = 0
    errors: int = 0


def run_corpus(
    spec: PipelineSpec,
    source: Path,
    output: Path,
    cluster: Cluster,
    *,
    shard_size: int,
    product: str = "records",
    options: InputOptions | None = None,
    progress: Progress = silent,
) -> Summary:
    dask = require("distributed", extra="dask", purpose="A corpus run")
    if source.resolve() in (output.resolve(), *output.resolve().parents):
        raise SmartsubError(
            f"{output}: lies inside the input, and would be read as input next time."
        )
    options = options or InputOptions()
    files, nlp = input_files(source, options), spec.load()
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
    manifest |= {"command": product}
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

        results = _run(dask, cluster, Work(spec, product, digest, cluster.threads), unfinished())
        for number, shard in progress(results, None, "Shards"):
            shards.write(number, shard.lines if shard.done else None, shard.errors)
            summary.written += bool(shard.done)
            summary.failed += not shard.done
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
    dask: Any, cluster: Cluster, work: Work, shards: Iterator[tuple[int, list[Item]]]
) -> Iterator[tuple[int, ShardResult]]:
    """Keeps a few shards a worker in flight, so that memory does not grow with the corpus."""
    upcoming = next(shards, None)
    if upcoming is None:
        return
    with cluster.connect(dask) as client:

        def submit(items: Sequence[Item]) -> Any:
            return client.submit(run_shard, work, _Opaque(items), pure=False)

        def first_of(futures: Sequence[Any]) -> Any:
            while client.status == "running":
                if finished := [future for future in futures if future.done()]:
                    return finished[0]
                time.sleep(_PAUSE)
            raise _NoScheduler

        def isolate(items: Sequence[Item], tries: int = _TRIES) -> ShardResult:
            """Nothing else is in flight, so a worker's death is the fault of these items."""
            try:
                return first_of([submit(items)]).result()
            except dask.KilledWorker:
                if half := len(items) // 2:
                    return isolate(items[:half]) + isolate(items[half:])
                if tries > 1:
                    return isolate(items, tries - 1)
                reason = "each worker that tried this document died."
                return ShardResult(errors=[error_record(items[0], reason)])

        pending: dict[Any, tuple[int, list[Item]]] = {}
        suspects: list[tuple[int, list[Item]]] = []
        while upcoming is not None or pending:
            room = 0 if suspects else 2 * max(_count_workers(client), 1)
            while upcoming is not None and len(pending) < room:
                pending[submit(upcoming[1])] = upcoming
                upcoming = next(shards, None)
            number, items = pending.pop(future := first_of(list(pending)))
            try:
                yield number, future.result()
            except dask.KilledWorker:
                suspects.append((number, items))
            while suspects and not pending:
                number, items = suspects.pop()
                yield number, isolate(items)


def _count_workers(client: Any) -> int:
    try:
        return len(client.nthreads())
    except (OSError, AttributeError) as error:  # A client that has lost it has no `scheduler`.
        raise _NoScheduler from error


class _Opaque(list[Item]):
    """Dask searches plain lists for tasks and futures; it leaves a subclass alone."""
