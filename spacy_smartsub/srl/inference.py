"""From word vectors to probabilities and decoded tags."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from thinc.api import xp2torch

from ..runtime.batching import batch_by_length
from ..text.sentences import Words
from .batch import Batch, Query
from .labels import PREDICATE_TAGS, Labels
from .network import Head

_HEAD_BATCH_WORDS = 4000

# Probabilities (n_words, n_tags), and decoded tags (n_words,).
Tagged = tuple[np.ndarray, np.ndarray]


class Reading:
    """A batch of encoded sentences, which any number of predicates can query."""

    @torch.no_grad()
    def __init__(self, head: Head, labels: Labels, vectors: Any, texts: Sequence[Words]) -> None:
        self.batch = Batch(head.eval(), labels, xp2torch(vectors), texts)
        self._labels = labels
        self._lengths = self.batch.lengths

    @torch.no_grad()
    def predicates(self) -> list[Tagged]:
        probabilities = self.batch.predicate_logits().softmax(-1).cpu().numpy()
        tags = PREDICATE_TAGS.decode(probabilities, self._lengths)
        return [(probabilities[i, :n], tags[i, :n]) for i, n in enumerate(self._lengths)]

    @torch.no_grad()
    def word_classes(self) -> list[list[tuple[str, str]]]:
        """(UPOS, XPOS) of each word; ("", "") from a model that was trained without tags."""
        names = [name.partition("|")[::2] for name in self._labels.word_classes or [""]]
        best = self.batch.word_class_logits().argmax(-1).tolist()
        return [[names[i] for i in row[:n]] for row, n in zip(best, self._lengths, strict=True)]

    @torch.no_grad()
    def senses(
        self, places: Sequence[tuple[int, int, int]], candidates: Sequence[Sequence[int]]
    ) -> list[int]:
        """The best candidate for each (sentence, start, end); 0 where there is none."""
        if not places:
            return []
        best = self.batch.sense_logits(places, candidates).argmax(-1).tolist()
        return [row[i] if row else 0 for row, i in zip(candidates, best, strict=True)]

    @torch.no_grad()
    def arguments(self, queries: Sequence[Query]) -> list[Tagged]:
        tagset = self._labels.argument_tags
        lengths = self._lengths[[query.sentence for query in queries]]
        results: dict[int, Tagged] = {}
        for group in batch_by_length(lengths.tolist(), size=_HEAD_BATCH_WORDS):
            logits = self.batch.argument_logits([queries[i] for i in group])
            probabilities = logits.softmax(-1).cpu().numpy()
            for row, i in enumerate(group):
                # A predicate is never part of its own arguments.
                predicate = probabilities[row, queries[i].start : queries[i].end]
                predicate[:] = 0
                predicate[:, tagset.outside] = 1
            tags = tagset.decode(probabilities, lengths[group], once=self._labels.unique_roles)
            for row, i in enumerate(group):
                results[i] = probabilities[row, : lengths[i]], tags[row, : lengths[i]]
        return [results[i] for i in range(len(queries))]
