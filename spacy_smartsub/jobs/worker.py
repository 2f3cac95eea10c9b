"""What runs on a Dask worker. It writes no files, so it cannot outlive its client's lock."""

import threading
from collections.abc import Sequence
from typing import Any

import torch
from spacy.language import Language

from ..api.pipelines import Job, process
from ..corpus.formats.jsonl import Item, format_record
from ..corpus.records import doc_to_record
from ..errors import SmartsubError
from ..explainer.digest import digest_pipeline
from ..runtime.process import claim_process, pin_codecs
from ..text.sentences import get_sentences, why_left_out

# The lines of a shard, and its errors.
ShardResult = tuple[list[str], list[dict[str, Any]]]

# One shard runs at a time; torch uses the worker's threads instead.
_LOCK = threading.Lock()
_LOADED: dict[tuple[str, str], Language] = {}


def run_shard(job: Job, weights: str, threads: int | None, items: Sequence[Item]) -> ShardResult:
    from distributed import get_worker

    with _LOCK:
        torch.set_num_threads(threads or get_worker().state.nthreads)
        key = (repr(job), weights)
        if key not in _LOADED:
            _LOADED.clear()
            claim_process()
            pin_codecs()
            nlp = job.load()
            if digest_pipeline(nlp) != weights:
                raise SmartsubError(f"A worker's copy of {job.model!r} differs from the client's.")
            _LOADED[key] = nlp
        lines, errors = [], []
        for item, result in process(_LOADED[key], items):
            if isinstance(result, SmartsubError):
                errors.append(error_record(item, str(result).removeprefix(f"{item.where}: ")))
            else:
                lines.append(format_record(doc_to_record(result)))
                reasons = filter(None, map(why_left_out, get_sentences(result)))
                errors += [error_record(item, reason) for reason in reasons]
        return lines, errors


def error_record(item: Item, reason: str) -> dict[str, Any]:
    def printable(text: str) -> str:
        return text.encode(errors="backslashreplace").decode()

    content = printable(item.content) if isinstance(item.content, str) else item.content
    return {
        "format": 1,
        "where": printable(item.where),
        "reason": printable(reason),
        "input": content,
    }
