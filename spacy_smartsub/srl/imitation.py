"""Learning from another model's probabilities: to distil a teacher, or to stay as one was."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..text.sentences import Sentence
from .batch import Batch
from .inference import Reading
from .labelling import find_queries
from .labels import Labels
from .targets import UNKNOWN, Soft, Targets

# A frame has a tag for every word and only one status, which would otherwise count for little.
STATUS_WEIGHT = 4.0


@torch.no_grad()
def observe(
    reading: Reading,
    labels: Labels,
    sentences: Sequence[Sentence],
    domain: str,
) -> list[Targets]:
    """What a model thinks of the sentences, as targets for one whose labels start with its own."""
    batch, queries = reading.batch, find_queries(reading, labels, domain)
    phrases = batch.phrase_logits().sigmoid().cpu().numpy()
    classes = batch.word_class_logits().argmax(-1).cpu().numpy()
    results = []
    for i, (sentence, (predicates, _)) in enumerate(
        zip(sentences, reading.predicates(), strict=True)
    ):
        n = len(sentence)
        tags, heads = np.full((2, n), UNKNOWN)
        soft = Soft(predicates, phrases[i, :n, :n], [], [])
        results.append(Targets(sentence, 1.0, tags, classes[i, :n], heads, soft=soft))
    views = [targets.soft for targets in results if targets.soft]
    contexts = [{word.lower() for word in sentence.words} for sentence in sentences]
    ambiguous = []
    for query, decoded in zip(queries, reading.frames(queries), strict=True):
        views[query.sentence].frames.append((query, decoded.probabilities, decoded.statuses))
        word = batch.spell(query.sentence, query.start, query.end)
        if len(options := labels.candidates(word, query.inventory, contexts[query.sentence])) > 1:
            ambiguous.append((query, options))
    if ambiguous:
        places = [(query.sentence, query.start, query.end) for query, _ in ambiguous]
        rows = batch.sense_logits(places, [options for _, options in ambiguous]).softmax(-1)
        for (query, options), row in zip(ambiguous, rows.cpu().numpy(), strict=True):
            views[query.sentence].senses.append((query, options, row[: len(options)]))
    return results


def imitation_loss(batch: Batch, gold: Sequence[Targets]) -> Tensor | float:
    """The summed cross entropy against the `soft` part of each sentence that has one."""
    known = [(i, t.soft, t.weight) for i, t in enumerate(gold) if t.soft is not None]
    if not known:
        return 0.0
    rows = [i for i, _, _ in known]
    loss = _cross_entropy(batch.predicate_logits()[rows], [w * s.predicates for _, s, w in known])
    frames = [(replace(q, sentence=i), w * p, w * t) for i, s, w in known for q, p, t in s.frames]
    if frames:
        queries, tags, statuses = zip(*frames, strict=True)
        tag_logits, status_logits = batch.frame_logits(queries)
        for query, rows_of_frame in zip(queries, tags, strict=True):
            rows_of_frame[query.start : query.end] = 0
        loss = loss + _cross_entropy(tag_logits, tags)
        status_loss = _cross_entropy(status_logits[:, None], [row[None] for row in statuses])
        loss = loss + STATUS_WEIGHT * status_loss
    if senses := [((i, q.start, q.end), o, w * p) for i, s, w in known for q, o, p in s.senses]:
        places, options, chances = zip(*senses, strict=True)
        logits = batch.sense_logits(places, options)[:, None]
        loss = loss + _cross_entropy(logits, [row[None] for row in chances])
    phrases = batch.phrase_logits()
    wanted, weights = np.zeros((2, *phrases.shape), dtype=np.float32)
    for i, soft, weight in known:
        n = len(soft.phrases)
        wanted[i, :n, :n], weights[i, :n, :n] = soft.phrases, weight
    return loss + binary_cross_entropy_with_logits(
        phrases, phrases.new_tensor(wanted), phrases.new_tensor(weights).triu(1), reduction="sum"
    )


def _cross_entropy(logits: Tensor, rows: Sequence[np.ndarray]) -> Tensor:
    """logits: (n_rows, n_words, n_tags). A row may have fewer words, and fewer tags."""
    wanted = np.zeros(logits.shape, dtype=np.float32)
    for padded, row in zip(wanted, rows, strict=True):
        padded[: row.shape[0], : row.shape[1]] = row
    return -(logits.float().log_softmax(-1) * torch.from_numpy(wanted).to(logits.device)).sum()
