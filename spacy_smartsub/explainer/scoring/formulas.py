"""Impact and Usefulness, after Tuan-Nguyen's group.

s is the sentence and s' a variant of it. Shapes, with any leading dimensions for variants:
before, after: (..., n_tokens, n_tags), the probabilities in s and s'
tags, new_tags, gold: (..., n_tokens), the decoded tags l and l', and the gold tags g
tokens: (..., n_tokens), True for the tokens that the mean runs over
"""

import numpy as np

# The value and the weight of each token.
Terms = tuple[np.ndarray, np.ndarray]
# A function may give a probability of 0, whose logarithm would be infinite.
_LEAST = 1e-9


def difference(before: np.ndarray, after: np.ndarray, x: np.ndarray, relative: bool) -> np.ndarray:
    """d(x) = P(x | s) - P(x | s'); 0 for the tag -1, which the model cannot give."""
    x = np.broadcast_to(x, after.shape[:-1])
    old, new = (
        np.take_along_axis(np.broadcast_to(p, after.shape), x[..., None], -1)[..., 0].astype(float)
        for p in (before, after)
    )
    d = (old - new) / np.maximum(np.maximum(old, new), 1e-30) if relative else old - new
    return np.where(x < 0, 0.0, d)


def impact_terms(
    before: np.ndarray,
    after: np.ndarray,
    tags: np.ndarray,
    new_tags: np.ndarray,
    *,
    relative: bool = False,
) -> Terms:
    d_l, d_new = (difference(before, after, x, relative) for x in (tags, new_tags))
    same = tags == new_tags
    return np.where(same, d_l, (d_l - d_new) / 2), np.where(same, 1, 2)


def usefulness_terms(
    before: np.ndarray,
    after: np.ndarray,
    tags: np.ndarray,
    new_tags: np.ndarray,
    gold: np.ndarray,
    *,
    relative: bool = False,
) -> Terms:
    d_l, d_new, d_g = (difference(before, after, x, relative) for x in (tags, new_tags, gold))
    right, new_right = np.broadcast_arrays(tags == gold, new_tags == gold)
    values = np.select(
        [right & new_right, right, new_right],
        [d_g, (d_g - d_new) / 2, (d_g - d_l) / 2],
        default=(d_g - d_l - d_new) / 3,
    )
    return values, np.where(right == new_right, 1, 2)


def weighted_mean(terms: Terms, tokens: np.ndarray) -> np.ndarray:
    """RETURNS: (...), in [-1, 1]."""
    values, weights = terms
    return (values * weights * tokens).sum(axis=-1) / (weights * tokens).sum(axis=-1)


def brier(probabilities: np.ndarray, gold: np.ndarray, tokens: np.ndarray) -> float:
    """Half the squared error summed over tags, averaged over `tokens`. In [0, 1]."""
    wanted = gold[:, None] == np.arange(probabilities.shape[1])
    errors = ((probabilities - wanted) ** 2).sum(axis=1) + (gold < 0)
    return float(errors[tokens].mean() / 2)


def log_odds(probabilities: np.ndarray, tags: np.ndarray) -> np.ndarray:
    """log P(tag) - log P(any other tag), for each token. RETURNS: (..., n_tokens)

    The others are summed and not taken from 1, which would round to 0 for a sure model.
    """
    is_tag = tags[..., None] == np.arange(probabilities.shape[-1])
    own, others = ((probabilities * part).sum(-1, dtype=float) for part in (is_tag, ~is_tag))
    return np.log(np.maximum(own, _LEAST)) - np.log(np.maximum(others, _LEAST))
