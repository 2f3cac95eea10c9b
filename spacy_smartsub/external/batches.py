"""Running a transformers model on many inputs, with the results that each would get alone."""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
import torch

from ..errors import SmartsubError
from ..neural.modes import plain_attention

# A text, or a pair of texts.
Texts = tuple[str, ...]
# The characters of each word or word piece.
Bounds = Sequence[tuple[int, int]]
# The tokeniser's tensors for one input, each of shape (1, n_pieces).
Inputs = Mapping[str, Any]
_BATCH_PIECES = 2000


def piece_limit(module: Any, tokenizer: Any) -> float:
    """XLNet states -1, for none. RoBERTa's first positions are set aside for padding."""
    positions = getattr(module.config, "max_position_embeddings", None) or -1
    table = getattr(getattr(module.base_model, "embeddings", None), "position_embeddings", None)
    reserved = -1 if getattr(table, "padding_idx", None) is None else table.padding_idx  # type: ignore[union-attr]
    return np.inf if positions < 0 else positions - reserved - 1


def _tensors(module: Any, tokenizer: Any, rows: Sequence[Inputs]) -> dict[str, Any]:
    if (length := rows[0]["input_ids"].shape[1]) > (limit := piece_limit(module, tokenizer)):
        opening = tokenizer.decode(rows[0]["input_ids"][0, :12], skip_special_tokens=True)
        raise SmartsubError(
            f"The text that starts {opening!r} has {length} word pieces, and the model reads "
            f"{limit}. Split it, or give the pipeline truncation=True and a max_length."
        )
    names = [name for name in (*tokenizer.model_input_names, "token_type_ids") if name in rows[0]]
    return {name: torch.cat([row[name] for row in rows]).to(module.device) for name in names}


@torch.no_grad()
def run_model(
    module: Any, tokenizer: Any, inputs: Sequence[Inputs], *keys: str
) -> list[dict[str, Any]]:
    """RETURNS: these outputs for each input, in float32 on the CPU, with a first dimension of 1.

    Only inputs of one length share a batch. Models differ in which side they pad, and with what.
    """
    results: dict[int, dict[str, Any]] = {}
    lengths = [row["input_ids"].shape[1] for row in inputs]
    for length, group in groupby(
        sorted(range(len(inputs)), key=lengths.__getitem__), lengths.__getitem__
    ):
        # Without a padding token, a model finds a text's end only if the text comes alone.
        has_padding = getattr(module.config, "pad_token_id", None) is not None
        size, members = max(1, _BATCH_PIECES // max(length, 1)) if has_padding else 1, list(group)
        for batch in (members[i : i + size] for i in range(0, len(members), size)):
            outputs = module.eval()(**_tensors(module, tokenizer, [inputs[i] for i in batch]))
            for k, i in enumerate(batch):
                results[i] = {key: outputs[key][k : k + 1].float().cpu() for key in keys}
    return [results[i] for i in range(len(inputs))]


def require_offsets(tokenizer: Any, purpose: str) -> None:
    if not getattr(tokenizer, "is_fast", False):
        raise SmartsubError(
            f"{purpose} needs a fast tokeniser, which says where each word piece lies, and "
            f"{type(tokenizer).__name__} is a slow one."
        )


def ownership(pieces: Bounds, words: Bounds) -> np.ndarray:
    """RETURNS: (n_words, n_pieces), true where they share a character."""
    (starts, ends), (firsts, lasts) = np.array(words).T[:, :, None], np.array(pieces).T
    return (firsts < ends) & (lasts > starts)


@torch.no_grad()
def last_attention(
    module: Any, tokenizer: Any, text: str, words: Bounds, *, pooled: bool
) -> np.ndarray:
    """(n_words, n_words); or if `pooled`, (n_words,) from the piece that a classifier reads."""
    require_offsets(tokenizer, "The method 'attention'")
    if module.config.is_encoder_decoder:
        raise SmartsubError(
            "The method 'attention' needs one stack of layers, and this model has an encoder and "
            "a decoder. Use another method."
        )
    inputs = tokenizer(text, return_offsets_mapping=True, return_tensors="pt", verbose=False)
    with plain_attention(module):
        outputs = module.eval()(**_tensors(module, tokenizer, [inputs]), output_attentions=True)
    weights = outputs.attentions[-1][0].float().mean(dim=0).cpu().numpy()
    owns = ownership(inputs["offset_mapping"][0].tolist(), words).astype(float)
    if not pooled:
        return owns / np.maximum(owns.sum(axis=1, keepdims=True), 1) @ weights @ owns.T
    # A model that reads left to right, as GPT-2 does, pools its last piece. So does XLNet.
    is_causal = len(weights) > 1 and not weights[0, 1:].any()
    takes_last = is_causal or getattr(module.config, "summary_type", None) == "last"
    return weights[-1 if takes_last else 0] @ owns.T
