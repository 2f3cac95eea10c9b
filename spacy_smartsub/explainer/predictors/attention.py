"""A transformer's last attention layer, from word to word."""

from typing import Any

import numpy as np
import torch

from ...errors import SmartsubError
from ...neural.modes import plain_attention
from ...text.sentences import Words


@torch.no_grad()
def word_attention(layer: Any, sentence: Words) -> np.ndarray:
    """Averaged over heads and the attending word's pieces; summed over the attended word's.

    layer: a spacy-transformers layer
    RETURNS: (n_words, n_words)
    """
    module, text, bounds = layer.transformer, "", []
    for word, space in zip(sentence.words, sentence.spaces, strict=True):
        bounds.append((len(text), len(text) + len(word)))
        text += word + " " * space
    inputs = layer.tokenizer(text, return_offsets_mapping=True, return_tensors="pt", verbose=False)
    pieces = inputs.pop("offset_mapping")[0].numpy()
    limit = min(layer.tokenizer.model_max_length, module.config.max_position_embeddings)
    if len(pieces) > limit:
        raise SmartsubError(
            f"The method 'attention' needs the sentence in one window of {limit} word pieces, "
            f"and the one that starts {text[:40]!r} has {len(pieces)}. Use another method."
        )
    with plain_attention(module.eval()):  # Fused kernels keep no attention weights.
        outputs = module(**inputs.to(module.device), output_attentions=True)
    attention = outputs.attentions[-1][0].mean(dim=0).cpu().numpy()
    starts, ends = np.array(bounds).T[:, :, None]
    owns = ((pieces[:, 0] < ends) & (pieces[:, 1] > starts)).astype(float)  # (n_words, n_pieces)
    return owns / np.maximum(owns.sum(axis=1, keepdims=True), 1) @ attention @ owns.T
