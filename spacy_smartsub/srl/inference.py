"""From word vectors to probabilities and decoded tags."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import torch
from thinc.api import xp2torch

from ..annotation.frames import STATUSES, infer_status
from ..neural.modes import share_out
from ..runtime.batching import batch_by_length
from ..text.bio import Search
from ..text.sentences import Words
from . import decoding
from .batch import Batch, Query
from .decoding import Edges, best_spans, close_brackets, join_predicates
from .labels import PREDICATE_TAGS, Labels
from .network import Head

# So many words' states stay in a CPU core's cache.
_HEAD_BATCH_WORDS = 1100
# Decoding takes a step for each word, whatever the number of predicates.
_DECODED_WORDS = 12_000

# Probabilities (n_words, n_tags), and decoded tags (n_words,).
Tagged = tuple[np.ndarray, np.ndarray]


class Decoded(NamedTuple):
    """One predicate's frame. statuses: the probability of each of STATUSES."""

    probabilities: np.ndarray
    tags: np.ndarray
    statuses: np.ndarray


class Reading:
    """A batch of encoded sentences, which any number of predicates can query."""

    @torch.no_grad()
    def __init__(self, head: Head, labels: Labels, vectors: Any, texts: Sequence[Words]) -> None:
        flat = vectors if isinstance(vectors, torch.Tensor) else xp2torch(vectors)
        self.batch = Batch(head.eval(), labels, flat, texts)
        self._labels = labels
        self._lengths = self.batch.lengths
        self._edges = [Edges(text) for text in texts]

    @torch.no_grad()
    def predicates(self) -> list[Tagged]:
        probabilities = self.batch.predicate_logits().softmax(-1).cpu().numpy()
        tags = PREDICATE_TAGS.decode(probabilities, self._lengths)
        for row, text, edges in zip(tags, self.batch.texts, self._edges, strict=True):
            join_predicates(row, text.words, edges)
        return [(probabilities[i, :n], tags[i, :n]) for i, n in enumerate(self._lengths)]

    @cached_property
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
    def _score(self, queries: Sequence[Query]) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """RETURNS: padded probabilities (n_queries, n_words, n_tags), lengths, and statuses."""
        lengths, tags = self._lengths[[q.sentence for q in queries]], self._labels.argument_tags
        probabilities = np.zeros((len(queries), lengths.max(initial=1), len(tags)), np.float32)
        statuses = np.zeros((len(queries), len(STATUSES)), np.float32)

        def score(group: list[int]) -> None:
            logits, status_logits = self.batch.frame_logits([queries[i] for i in group])
            statuses[group] = status_logits.softmax(-1).cpu().numpy()
            probabilities[group, : logits.shape[1]] = logits.softmax(-1).cpu().numpy()

        if self.batch.vectors.device.type == "cpu":
            share_out(score, list(batch_by_length(lengths.tolist(), size=_HEAD_BATCH_WORDS)))
        elif queries:
            score(list(range(len(queries))))
        for query, rows in zip(queries, probabilities, strict=True):
            # A predicate is never part of its own arguments.
            rows[query.start : query.end] = 0
            rows[query.start : query.end, tags.outside] = 1
        return probabilities, lengths, statuses

    def frames(self, queries: Sequence[Query]) -> list[Decoded]:
        results: dict[int, Decoded] = {}
        sizes = self._lengths[[query.sentence for query in queries]].tolist()
        for group in batch_by_length(sizes, size=_DECODED_WORDS):
            members = [queries[i] for i in group]
            probabilities, lengths, statuses = self._score(members)
            tags = self._labels.argument_tags.decode(
                probabilities,
                lengths,
                once=self._labels.unique_roles,
                search=self._search(members, probabilities.shape[1]),
            )
            for row, (i, length) in enumerate(zip(group, lengths, strict=True)):
                query = queries[i]
                close_brackets(tags[row], self._edges[query.sentence], (query.start, query.end))
                status = statuses[row] if self._labels.knows_status else self._infer(tags[row])
                results[i] = Decoded(probabilities[row, :length], tags[row, :length], status)
        return [results[i] for i in range(len(queries))]

    def _infer(self, tags: np.ndarray) -> np.ndarray:
        roles = [role for role, _, _ in self._labels.argument_tags.spans(tags)]
        return np.eye(len(STATUSES), dtype=np.float32)[STATUSES.index(infer_status(roles))]

    @cached_property
    @torch.no_grad()
    def phrases(self) -> np.ndarray:
        """(n_sentences, first word, last word): what being a phrase adds to a span's score."""
        logits = self.batch.phrase_logits()
        scores = torch.nn.functional.logsigmoid(logits).clamp(min=decoding.PHRASE_FLOOR)
        return decoding.PHRASE_WEIGHT * scores.triu(1).cpu().numpy()

    def _search(self, queries: Sequence[Query], width: int) -> Search:
        sentence = np.array([query.sentence for query in queries])
        allowed = np.zeros((len(queries), 2, width), dtype=bool)
        for row, query in zip(allowed, queries, strict=True):
            edges = self._edges[query.sentence].allowed((query.start, query.end))
            row[:, : edges.shape[1]] = edges
        return lambda scores, rows: best_spans(scores, self.phrases, sentence[rows], allowed[rows])
