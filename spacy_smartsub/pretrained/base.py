"""Fetching a base encoder from the Hugging Face cache, the hub, or a folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ..errors import SmartsubError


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
    """RETURNS: the tokeniser and the torch module. A cached copy needs no network."""
    from transformers import AutoModel, AutoTokenizer

    failure: Exception | None = None
    for cached_only in (True, False):
        try:
            with _quiet():
                module = AutoModel.from_pretrained(
                    name, local_files_only=cached_only, **(model_config or {})
                )
                tokenizer = AutoTokenizer.from_pretrained(
                    name, local_files_only=cached_only, **tokenizer_config
                )
            if len(tokenizer) > len(tokenizer.all_special_tokens):
                return tokenizer, module
            failure = OSError("it has no vocabulary")
        except Exception as error:  # The hub's client, its HTTP library and the readers all raise.
            failure = error
    reason = str(failure).strip().splitlines()[:1]
    raise SmartsubError(
        f"Could not load the base encoder {name!r}. The first run downloads it from "
        "huggingface.co. Connect to the network, or name a folder that holds a copy with the "
        f"srl setting `base_encoder` (--base-encoder). Cause: {''.join(reason)}"
    ) from failure


def load_base_encoder(layer: Any, name: str) -> None:
    """Put the named encoder into an empty spacy-transformers layer."""
    from spacy_transformers.data_classes import HFObjects
    from thinc.api import get_torch_default_device

    tokenizer, module = fetch_encoder(
        name, layer._init_transformer_config, **layer._init_tokenizer_config
    )
    vocabulary = getattr(tokenizer, "vocab_file", None)
    contents = Path(vocabulary).read_bytes() if vocabulary else None
    module.to(get_torch_default_device())
    layer.attrs["set_transformer"](layer, HFObjects(tokenizer, module, contents))
