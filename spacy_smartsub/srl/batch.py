"""A batch of sentences as the head reads them, in training and in prediction alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from ..annotation.roles import INVENTORIES
from ..text.sentences import Words
from ..text.terms import main_word, shape_of, spell_predicate
from .labels import Labels
from .network import Head, Predicates


@dataclass(frozen=True)
class Query:
    """A predicate whose arguments are wanted. Offsets count the words of its sentence."""

    sentence: int
    start: int
    end: int
    inventory: str
    sense: int


class Batch:
    """flat: the (n_words, width) vectors of all the sentences in a row."""

    def __init__(self, head: Head, labels: Labels, flat: Tensor, texts: Sequence[Words]) -> None:
        self.head, self.labels, self.texts = head, labels, texts
        # On Apple's GPU, Thinc's arrays stay on the CPU while torch's layers do not.
        flat = flat.to(head.distance.weight.device)
        self.lengths = np.array([len(text.words) for text in texts])
        self.sizes = torch.tensor(self.lengths, device=flat.device)
        self.filled = torch.arange(int(self.lengths.max())).to(self.sizes) < self.sizes[:, None]
        self.vectors = flat.new_zeros((*self.filled.shape, flat.shape[-1]))
        self.vectors[self.filled] = flat
        shapes = self.sizes.new_zeros(self.filled.shape)
        shapes[self.filled] = shapes.new_tensor([shape_of(w) for t in texts for w in t.words])
        self.vectors, self._states = head.phrases(self.vectors, shapes, self.sizes)

    def predicate_logits(self) -> Tensor:
        """RETURNS: (n_sentences, n_words, 3)"""
        return self.head.predicate_tags(self.head.dropout(self.vectors))

    def word_class_logits(self) -> Tensor:
        return self.head.word_classes(self.head.dropout(self.vectors))

    def phrase_logits(self) -> Tensor:
        """RETURNS: (n_sentences, first word, last word)"""
        return self.head.phrases.score(self.head.dropout(self._states))

    def main_word(self, sentence: int, start: int, end: int) -> int:
        return main_word(self.texts[sentence].words, start, end)

    def spell(self, sentence: int, start: int, end: int) -> str:
        """The word by which a predicate's senses are looked up."""
        return spell_predicate(self.texts[sentence].words, start, end)

    def sense_logits(
        self, places: Sequence[tuple[int, int, int]], candidates: Sequence[Sequence[int]]
    ) -> Tensor:
        """places: (sentence, start, end). RETURNS: (n_places, most candidates)"""
        vectors = self.vectors[[p[0] for p in places], [self.main_word(*p) for p in places]]
        width = max(1, *map(len, candidates))
        senses, numbers = both = np.zeros((2, len(candidates), width), dtype=np.int64)
        for i, row in enumerate(candidates):
            senses[i, : len(row)] = row
            numbers[i, : len(row)] = [self.labels.sense_number(sense) for sense in row]
        return self.head.score_senses(vectors, *self.sizes.new_tensor(both))

    def frame_logits(self, queries: Sequence[Query]) -> tuple[Tensor, Tensor]:
        """RETURNS: (n_queries, their most words, n_tags), in each roleset's own numbering; and
        (n_queries, n_statuses).
        """
        rows = [
            (q.sentence, q.start, q.end, INVENTORIES.index(q.inventory), q.sense)
            + (self.main_word(q.sentence, q.start, q.end),)
            for q in queries
        ]
        predicates = Predicates(*self.sizes.new_tensor(rows).T)
        used, predicates.sentence = predicates.sentence.unique(return_inverse=True)
        vectors = self.vectors[used, : int(self.sizes[used].max())]
        logits, statuses = self.head.score_frames(vectors, self.sizes[used], predicates)
        columns, bias = (
            torch.tensor(np.stack(part), device=logits.device)[:, None]
            for part in zip(*(self.labels.columns(query.sense) for query in queries), strict=True)
        )
        return logits.gather(2, columns.expand_as(logits)) + bias, statuses
