"""Reading many sentences, with a batch on each thread where that is safe."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import torch

from ..neural.modes import share_out
from ..runtime.batching import batch_by_length, batch_for_threads
from ..text.sentences import Words
from .inference import Reading
from .labels import Labels
from .network import Head

Result = TypeVar("Result")


@dataclass
class Reader:
    """encode: gives the (n_words, width) vectors of sentences.
    is_shareable: whether it needs just one thread, and several may call it at once.
    """

    head: Head
    labels: Labels
    encode: Callable[[Sequence[Words]], Any]
    is_shareable: bool = False

    @torch.no_grad()
    def read(self, sentences: Sequence[Words]) -> Reading:
        return Reading(self.head, self.labels, self.encode(sentences), sentences)

    def read_each(
        self, sentences: Sequence[Words], use: Callable[[list[int], Reading], Sequence[Result]]
    ) -> list[Result]:
        """use: from a batch's indices and its reading, a result for each of its sentences.

        Only one thread at a time runs Python. With whole batches, it does so while the others are
        in the matrix products.
        """
        results: dict[int, Result] = {}
        lengths = [len(sentence.words) for sentence in sentences]

        def run(batch: list[int]) -> None:
            outputs = use(batch, self.read([sentences[i] for i in batch]))
            results.update(zip(batch, outputs, strict=True))

        if self.is_shareable:
            share_out(run, batch_for_threads(lengths, torch.get_num_threads()))
        else:
            for batch in batch_by_length(lengths):
                run(batch)
        return [results[i] for i in range(len(sentences))]
