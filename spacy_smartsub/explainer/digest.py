"""A digest of a pipeline's weights, so that results of different models are never mixed."""

import hashlib
import json
from collections.abc import Iterator
from typing import Any

import numpy as np
from spacy.language import Language

from ..external.annotator import TransformersPipe
from ..srl.component import SemanticRoleLabeller
from .pipe import Explainer


def digest_pipeline(nlp: Language) -> str:
    """Saved bytes would not do: they hold paths and ids that change from process to process."""
    digest = hashlib.sha256()
    for name, pipe in nlp.pipeline:
        # What an explainer does is told by its settings, which callers record themselves.
        settings = None if isinstance(pipe, Explainer) else getattr(pipe, "cfg", None)
        digest.update(json.dumps([name, settings], sort_keys=True, default=str).encode())
        for part in _parts(pipe):
            digest.update(part)
    return digest.hexdigest()


def _parts(pipe: Any) -> Iterator[bytes]:
    if isinstance(pipe, Explainer) and pipe.source.table is not None:
        yield pipe.table.to_bytes()
    if isinstance(pipe, SemanticRoleLabeller):
        yield json.dumps([pipe.label_data, pipe.domain, pipe.precision, pipe.descriptions]).encode()
    if isinstance(pipe, TransformersPipe):
        yield json.dumps([pipe.external.name, pipe.classes, pipe.threshold]).encode()
        module = getattr(getattr(pipe.external, "pipe", None), "model", None)
        tensors = module.state_dict().values() if module else ()
        yield from (tensor.float().cpu().numpy().tobytes() for tensor in tensors)
    if isinstance(patterns := getattr(pipe, "patterns", None), list):
        yield json.dumps(patterns, sort_keys=True, default=str).encode()
    model: Any = getattr(pipe, "model", None)
    for node in model.walk() if hasattr(model, "walk") else ():
        for name in node.param_names:
            if node.has_param(name):
                yield np.ascontiguousarray(node.ops.to_numpy(node.get_param(name))).tobytes()
        for module in filter(None, (shim._model for shim in node.shims)):
            yield from (tensor.cpu().numpy().tobytes() for tensor in module.state_dict().values())
