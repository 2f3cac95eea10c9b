"""From word vectors to probabilities and decoded tags."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from thinc.api import xp2torch
from torch import Tensor

from ..annotation.roles import INVENTORIES
from ..runtime.batching import batch_by_length
from .labels import PREDICATE_TAGS, Labels
from .network import Head, Predicates

_HEAD_BATCH_WORDS = 4000

# Probabilities (n_words, n_tags), and decoded tags (n_words,).
Tagged = tuple[np.ndarray, np.ndarray]


@dataclass(frozen=True)
class Query:
    """A predicate whose arguments are wanted. Offsets count the words of its sentence."""

    sentence: int
    start: int
    end: int
    inventory: str
    sense: int


def pad(vectors: Tensor, lengths: Sequence[int]) -> tuple[Tensor, Tensor]:
    """(sum(lengths), width) -> (n_sentences, max(lengths), width), and the lengths."""
    sizes = torch.tensor(lengths, device=vectors.device)
    filled = torch.arange(max(lengths), device=vectors.device) < sizes[:, None]
    padded = vectors.new_zeros((len(lengths), max(lengths), vectors.shape[-1]))
    padded[filled] = vectors
    return padded, sizes


def stack_queries(queries: Sequence[Query], device: torch.device) -> Predicates:
    rows = [(q.sentence, q.start, q.end, INVENTORIES.index(q.inventory), q.sense) for q in queries]
    return Predicates(*torch.tensor(rows, device=device).T)


def score_senses(
    head: Head, labels: Labels, vectors: Tensor, candidates: Sequence[Sequence[int]]
) -> Tensor:
    """vectors: (n_predicates, width). RETURNS: (n_predicates, most candidates) logits."""
    width = max(1, *map(len, candidates))
    senses = [[*row, *[0] * (width - len(row))] for row in candidates]
    numbers = [[labels.sense_number(sense) for sense in row] for row in senses]
    return head.score_senses(vectors, *torch.tensor([senses, numbers], device=vectors.device))


def renumber_logits(logits: Tensor, labels: Labels, queries: Sequence[Query]) -> Tensor:
    """logits: (n_queries, n_words, n_tags) from the head. RETURNS: them in each roleset's order."""
    columns, bias = (
        torch.tensor(np.stack(part), device=logits.device)[:, None]
        for part in zip(*(labels.columns(query.sense) for query in queries), strict=True)
    )
    return logits.gather(2, columns.expand_as(logits)) + bias


class Reading:
    """A batch of encoded sentences, which any number of predicates can query."""

    def __init__(self, head: Head, labels: Labels, vectors: Any, lengths: Sequence[int]) -> None:
        self._head = head.eval()
        self._labels = labels
        self._lengths = np.array(lengths)
        self._vectors, self._sizes = pad(xp2torch(vectors), lengths)

    @torch.no_grad()
    def predicates(self) -> list[Tagged]:
        probabilities = self._head.predicate_tags(self._vectors).softmax(-1).cpu().numpy()
        tags = PREDICATE_TAGS.decode(probabilities, self._lengths)
        return [(probabilities[i, :n], tags[i, :n]) for i, n in enumerate(self._lengths)]

    @torch.no_grad()
    def word_classes(self) -> list[list[tuple[str, str]]]:
        """(UPOS, XPOS) of each word; ("", "") from a model that was trained without tags."""
        names = [name.partition("|")[::2] for name in self._labels.word_classes or [""]]
        best = self._head.word_classes(self._vectors).argmax(-1).tolist()
        return [[names[i] for i in row[:n]] for row, n in zip(best, self._lengths, strict=True)]

    @torch.no_grad()
    def senses(
        self, words: Sequence[tuple[int, int]], candidates: Sequence[Sequence[int]]
    ) -> list[int]:
        """The best candidate for each (sentence, word); 0 where there is none."""
        if not words:
            return []
        vectors = self._vectors[[s for s, _ in words], [i for _, i in words]]
        best = score_senses(self._head, self._labels, vectors, candidates).argmax(-1).tolist()
        return [row[i] if row else 0 for row, i in zip(candidates, best, strict=True)]

    @torch.no_grad()
    def arguments(self, queries: Sequence[Query]) -> list[Tagged]:
        tagset = self._labels.argument_tags
        lengths = self._lengths[[query.sentence for query in queries]]
        results: dict[int, Tagged] = {}
        for batch in batch_by_length(lengths.tolist(), size=_HEAD_BATCH_WORDS):
            predicates = stack_queries([queries[i] for i in batch], self._vectors.device)
            used, predicates.sentence = predicates.sentence.unique(return_inverse=True)
            vectors = self._vectors[used, : int(lengths[batch].max())]
            logits = self._head.score_arguments(vectors, self._sizes[used], predicates)
            logits = renumber_logits(logits, self._labels, [queries[i] for i in batch])
            probabilities = logits.softmax(-1).cpu().numpy()
            for row, i in enumerate(batch):
                # A predicate is never part of its own arguments.
                own = probabilities[row, queries[i].start : queries[i].end]
                own[:] = 0
                own[:, tagset.outside] = 1
            tags = tagset.decode(probabilities, lengths[batch], once=self._labels.unique_roles)
            for row, i in enumerate(batch):
                results[i] = probabilities[row, : lengths[i]], tags[row, : lengths[i]]
        return [results[i] for i in range(len(queries))]
