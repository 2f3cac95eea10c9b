"""The flags `--workers` and `--scheduler`, for the commands that can run on Dask."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..api.pipelines import PipelineSpec
from ..errors import SmartsubError
from ..jobs.cluster import Cluster, run_corpus
from ..jobs.shards import ERRORS
from .console import progress, say
from .documents import input_options

_SHARD_SIZE = 50


def write_shards(
    spec: PipelineSpec,
    product: str,
    source: Path | None,
    folder: Path | None,
    flags: Mapping[str, Any],
) -> bool:
    """RETURNS: whether every document was read."""
    if source is None or folder is None:
        raise SmartsubError("A corpus run needs --input and --output.")
    if flags["workers"] and flags["scheduler"]:
        raise SmartsubError("Give either --workers or --scheduler, not both.")
    summary = run_corpus(
        spec,
        source,
        folder,
        Cluster(flags["workers"], flags["scheduler"], flags["dashboard"]),
        shard_size=flags["shard_size"] or _SHARD_SIZE,
        product=product,
        options=input_options(flags),
        progress=progress,
    )
    say(f"Wrote {summary.written} shards to {folder}; {summary.skipped} were already done.")
    if summary.errors:
        say(f"error: {summary.errors} documents failed. {folder / ERRORS} gives the reasons.")
    if summary.failed and not (summary.written or summary.skipped):
        raise SmartsubError("No document could be read.")
    return not summary.errors
