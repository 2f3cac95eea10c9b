"""Fetching a base encoder from the Hugging Face cache, the hub, or a folder."""

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import torch

from ..errors import SmartsubError
from . import REVISIONS

_PROBE = "Naïve T cells don't up-regulate IL-6."
# A copy that was saved in half precision is still the same encoder.
_HALF_PRECISION = 0.02


@contextmanager
def _quiet() -> Iterator[None]:
    from transformers.utils import logging

    verbosity, bars = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
        if bars:
            logging.enable_progress_bar()


def fetch_encoder(name: str, model_config: Any = None, **tokenizer_config: Any) -> tuple[Any, Any]:
    """RETURNS: the tokeniser and the torch module, in float32. A cached copy needs no network."""
    return fetch_model(
        name,
        "AutoModel",
        what="base encoder",
        advice="name a folder that holds a copy with the srl setting `base_encoder` "
        "(--base-encoder)",
        model_config=model_config,
        tokenizer_config=tokenizer_config,
    )


def _from_pretrained(kind: str, name: str, **options: Any) -> Any:
    """A cached copy needs no network. No model's own code is ever run."""
    import transformers

    options |= {"revision": REVISIONS.get(name), "trust_remote_code": False}
    load = partial(getattr(transformers, kind).from_pretrained, name, **options)
    with _quiet():
        with suppress(Exception):  # The hub's client, its HTTP library and the readers all raise.
            cached = load(local_files_only=True)
            # Without its files, a tokeniser loads all the same, and is empty.
            if kind != "AutoTokenizer" or _has_words(cached):
                return cached
        return load()


def _has_words(tokenizer: Any) -> bool:
    return len(tokenizer) > len(tokenizer.all_special_tokens)


def _first_line(error: Exception) -> str:
    return "".join(str(error).strip().splitlines()[:1])


def fetch_config(name: str) -> Any:
    try:
        return _from_pretrained("AutoConfig", name)
    except Exception as error:
        raise SmartsubError(
            f"Could not load the model {name!r}: no such folder, not on huggingface.co, or it "
            f"needs code of its own, which is never run. Cause: {_first_line(error)}"
        ) from error


def fetch_model(
    name: str,
    kind: str,
    *,
    what: str,
    advice: str,
    model_config: Any = None,
    tokenizer_config: Any = None,
) -> tuple[Any, Any]:
    """kind: a class of transformers, such as "AutoModel". RETURNS: the tokeniser and the module."""
    options = {**(model_config or {}), "dtype": torch.float32, "output_loading_info": True}
    try:
        module, report = _from_pretrained(kind, name, **options)
        tokenizer = _from_pretrained("AutoTokenizer", name, **(tokenizer_config or {}))
        if not _has_words(tokenizer):
            raise OSError("it has no vocabulary")
    except Exception as error:
        raise SmartsubError(
            f"Could not load the {what} {name!r}. The first run downloads it from huggingface.co. "
            f"Connect to the network, or {advice}. Cause: {_first_line(error)}"
        ) from error
    _check_weights(module, report["missing_keys"], f"The {what} {name!r}")
    return tokenizer, module


@torch.no_grad()
def _check_weights(module: Any, missing: Collection[str], what: str) -> None:
    """transformers fills missing weights with noise. Only the pooler, which we never read, may."""
    if lacking := sorted(key for key in missing if not key.startswith("pooler.")):
        raise SmartsubError(
            f"{what} lacks {len(lacking)} of its weights, such as {lacking[0]}. Its files are "
            "damaged, or belong to another kind of model."
        )
    for key in missing:
        module.get_parameter(key).zero_()


@torch.no_grad()
def signature(tokenizer: Any, module: Any) -> dict[str, Any]:
    """What tells one base encoder from another: its vocabulary, and how it reads a sentence."""
    vocabulary = json.dumps(sorted(tokenizer.get_vocab().items())).encode()
    pieces = tokenizer(_PROBE)["input_ids"]
    states = module.eval()(input_ids=torch.tensor([pieces], device=module.device))[0]
    return {
        "vocabulary": hashlib.sha256(vocabulary).hexdigest(),
        "pieces": pieces,
        "states": [round(value, 4) for value in states[0, :, :8].flatten().tolist()],
    }


def check_signature(tokenizer: Any, module: Any, wanted: Mapping[str, Any], name: str) -> None:
    own, differs = signature(tokenizer, module), ""
    if (own["vocabulary"], own["pieces"]) != (wanted["vocabulary"], wanted["pieces"]):
        differs = "tokeniser"
    elif not np.allclose(own["states"], wanted["states"], atol=_HALF_PRECISION):
        differs = "weights or config"
    if differs:
        raise SmartsubError(
            f"The pretrained srl weights were learned on another base encoder: {name!r} differs "
            f"in its {differs}. Use the default one, or set `pretrained = null` and train."
        )


def load_base_encoder(layer: Any, name: str, **model_config: Any) -> None:
    """Put the named encoder into a spacy-transformers layer, in place of any that it has."""
    from spacy_transformers.data_classes import HFObjects
    from thinc.api import get_torch_default_device

    tokenizer, module = fetch_encoder(
        name, {**layer._init_transformer_config, **model_config}, **layer._init_tokenizer_config
    )
    vocabulary = getattr(tokenizer, "vocab_file", None)
    contents = Path(vocabulary).read_bytes() if vocabulary else None
    module.to(get_torch_default_device())
    # Both guard against a second encoder, of which a teacher's start has need.
    layer.attrs["has_transformer"], layer._dims["nO"] = False, None
    layer.attrs["set_transformer"](layer, HFObjects(tokenizer, module, contents))
