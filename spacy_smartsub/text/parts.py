"""A long sentence as overlapping parts, so that the work grows only as its length does."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from .sentences import Sentence

# Training shows few longer sentences, and models read them badly.
PART_WORDS = 100
_STRIDE = PART_WORDS // 2


@dataclass(frozen=True)
class Part:
    """sentence: the words that are read. core: the Doc's tokens that this part answers for."""

    sentence: Sentence
    core: range


def cut_sentence(sentence: Sentence) -> list[Part]:
    """Each token lies in one core: that of the part in which it is nearest to the middle."""
    if (extra := len(sentence) - PART_WORDS) <= 0:
        return [Part(sentence, range(len(sentence.doc)))]
    steps = math.ceil(extra / _STRIDE)
    starts = [extra * step // steps for step in range(steps + 1)]
    borders = [sentence.indices[(a + b + PART_WORDS) // 2] for a, b in pairwise(starts)]
    return [
        Part(_words(sentence, slice(start, start + PART_WORDS)), range(*core))
        for start, core in zip(starts, pairwise([0, *borders, len(sentence.doc)]), strict=True)
    ]


def _words(sentence: Sentence, cut: slice) -> Sentence:
    spaces = (*sentence.spaces[cut][:-1], False)
    return replace(
        sentence, indices=sentence.indices[cut], words=sentence.words[cut], spaces=spaces
    )
