"""What runs on a Dask worker. It writes no files, so it cannot outlive its client's lock."""

import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import torch
from spacy.language import Language
from spacy.tokens import Doc

from ..api.pipelines import PipelineSpec
from ..api.processing import process
from ..corpus.items import Item, format_record
from ..corpus.records import doc_to_record
from ..errors import SmartsubError
from ..explainer.digest import digest_pipeline
from ..extraction.finding_rows import doc_findings
from ..extraction.relation_rows import doc_relations
from ..runtime.process import claim_process, pin_codecs
from ..text.sentences import get_sentences, why_left_out

# What a shard's lines hold for each document.
PRODUCTS: dict[str, Callable[[Doc, int], Iterable[dict[str, Any]]]] = {
    "records": lambda doc, _: [doc_to_record(doc)],
    "relations": doc_relations,
    "findings": doc_findings,
}
# One shard runs at a time; torch uses the worker's threads instead.
_LOCK = threading.Lock()
_LOADED: dict[tuple[str, str], Language] = {}


@dataclass(frozen=True)
class Work:
    """weights: the digest of the client's pipeline. threads: None for the worker's own number."""

    spec: PipelineSpec
    product: str
    weights: str
    threads: int | None


@dataclass
class ShardResult:
    """done: how many documents were read. One may give no line."""

    lines: list[str] = field(default_factory=list)
    errors: list[dict[str, Any]] = field(default_factory=list)
    done: int = 0

    def __add__(self, other: "ShardResult") -> "ShardResult":
        lines, errors = self.lines + other.lines, self.errors + other.errors
        return ShardResult(lines, errors, self.done + other.done)


def run_shard(work: Work, items: Sequence[Item]) -> ShardResult:
    from distributed import get_worker

    with _LOCK:
        torch.set_num_threads(work.threads or get_worker().state.nthreads)
        key = (repr(work.spec), work.weights)
        if key not in _LOADED:
            _LOADED.clear()
            claim_process()
            pin_codecs()
            nlp = work.spec.load()
            if digest_pipeline(nlp) != work.weights:
                model = work.spec.model
                raise SmartsubError(f"A worker's copy of {model!r} differs from the client's.")
            _LOADED[key] = nlp
        shard = ShardResult()
        for item, result in process(_LOADED[key], items):
            if isinstance(result, SmartsubError):
                shard.errors.append(error_record(item, str(result).removeprefix(f"{item.where}: ")))
            else:
                shard.done += 1
                shard.lines += map(format_record, PRODUCTS[work.product](result, item.number))
                reasons = filter(None, map(why_left_out, get_sentences(result)))
                shard.errors += [error_record(item, reason) for reason in reasons]
        return shard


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
