"""From words to word pieces and back, for BERT and RoBERTa, without making a Doc.

The vectors are those of spacy-transformers under `sentence_windows` and mean pooling.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..text.sentences import Words
from .windows import word_windows


@dataclass
class Pieces:
    """ids: the pieces of all windows in a row. lengths: of each window.
    word, piece: the pairs that share a character, ordered by piece.
    """

    ids: np.ndarray
    lengths: np.ndarray
    word: np.ndarray
    piece: np.ndarray
    n_words: int

    def pool(self, states: Tensor) -> Tensor:
        """(n_pieces, width) -> (n_words, width). A word without pieces gets zeros."""
        word, piece = (torch.from_numpy(a).to(states.device) for a in (self.word, self.piece))
        counts = np.bincount(self.word, minlength=self.n_words).clip(min=1)
        sums = states.new_zeros(self.n_words, states.shape[1]).index_add_(0, word, states[piece])
        return sums / states.new_tensor(counts)[:, None]

    def run(self, module: Any) -> Tensor:
        """One padded pass of a Hugging Face encoder. RETURNS: (n_words, width)"""
        filled = np.arange(self.lengths.max()) < self.lengths[:, None]
        ids = np.full(filled.shape, module.config.pad_token_id)
        ids[filled] = self.ids
        inputs, mask, rows = (
            torch.from_numpy(a).to(module.device) for a in (ids, filled, np.flatnonzero(filled))
        )
        states = module(input_ids=inputs, attention_mask=mask)[0]
        return self.pool(states.flatten(0, 1)[rows].float())


def cut_into_pieces(tokenizer: Any, sentences: Sequence[Words]) -> Pieces:
    texts: list[str] = []
    words: list[str] = []
    spaces: list[bool] = []
    numbers: list[int] = []
    n_words = 0
    for sentence in sentences:
        for start, end in word_windows(sentence):
            some, gaps = sentence.words[start:end], (*sentence.spaces[start : end - 1], False)
            texts.append(
                "".join([w + " " if gap else w for w, gap in zip(some, gaps, strict=True)])
            )
            words += some
            spaces += gaps
            numbers += range(n_words + start, n_words + end)
        n_words += len(sentence.words)
    backend = tokenizer.backend_tokenizer
    backend.no_padding()  # The Python wrapper leaves the settings of its last call behind.
    backend.encode_special_tokens = tokenizer.split_special_tokens
    backend.enable_truncation(512)
    encodings = [backend.encode(text) for text in texts]
    lengths = np.array([len(encoding) for encoding in encodings])
    ids = np.fromiter(chain.from_iterable(e.ids for e in encodings), np.int64)
    offsets = np.fromiter(chain.from_iterable(chain(*e.offsets) for e in encodings), np.int64)
    # From here on, characters count through all the windows in a row.
    shifts = np.cumsum([0, *map(len, texts[:-1])]).repeat(lengths)
    left, right = offsets[::2] + shifts, offsets[1::2] + shifts
    sizes = np.fromiter(map(len, words), np.int64)
    ends = (sizes + spaces).cumsum() - spaces
    first = np.searchsorted(ends, left, side="right")
    counts = np.where(left < right, np.searchsorted(ends - sizes, right) - first, 0)
    piece = np.arange(len(ids)).repeat(counts)
    within = np.arange(len(piece)) - (counts.cumsum() - counts)[piece]
    return Pieces(ids, lengths, np.array(numbers)[first[piece] + within], piece, n_words)
