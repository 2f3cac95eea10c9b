"""How related two words are, and how well that suits a hypothesis."""

import numpy as np


def module(word_norms: np.ndarray, candidate_norms: np.ndarray) -> np.ndarray:
    """The factor that makes cosine_module of cosine: 1 for equal lengths, less as they differ.

    RETURNS: (n_words, n_candidates), in [0, 1].
    """
    a, b = word_norms[:, None], candidate_norms[None]
    return 1 - np.abs(a - b) / np.maximum(a + b, 1e-12)


def misfit(similarity: np.ndarray, hypothesis: str) -> np.ndarray:
    """What the best substitute minimises."""
    return np.abs(1 + similarity if hypothesis == "opposite" else similarity)


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
