"""The loss over training targets."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy

from .batch import Batch, Query
from .imitation import STATUS_WEIGHT, imitation_loss
from .labels import Labels
from .network import Head
from .targets import UNKNOWN, Targets

# Keeps probabilities off 0 and 1, where an explanation could no longer see them move.
_LABEL_SMOOTHING = 0.02
# The head must also cope with a predicate that has no sense, or the wrong one.
# A PASBio sense is never hidden, since it decides how the roles are numbered.
_SENSE_DROPOUT = {"propbank": 0.3, "pasbio": 0.0}
_AUXILIARY_WEIGHT = 0.4
_PHRASE_WEIGHT = 0.6


def compute_loss(head: Head, labels: Labels, flat: Tensor, gold: Sequence[Targets]) -> Tensor:
    """flat: (n_words, width) vectors of the sentences. RETURNS: the loss a word."""
    batch = Batch(head, labels, flat, [targets.sentence for targets in gold])
    weights = torch.tensor([targets.weight for targets in gold], device=flat.device)
    loss = _total(batch.predicate_logits(), [t.predicate_tags for t in gold], weights)
    auxiliary = _total(batch.word_class_logits(), [t.word_classes for t in gold], weights)
    heads = head.score_heads(batch.vectors, batch.sizes)
    auxiliary += _total(heads, [t.heads for t in gold], weights)
    loss = loss + _AUXILIARY_WEIGHT * auxiliary
    loss = loss + _PHRASE_WEIGHT * _phrase_loss(batch.phrase_logits(), gold, weights)

    queries, candidates, gold_senses, gold_tags, gold_statuses = [], [], [], [], []
    for i, targets in enumerate(gold):
        words = targets.sentence.words
        context = {word.lower() for word in words}
        for inventory, name, start, end, tags, status in targets.frames:
            sense = labels.index_of(inventory, name)
            options = labels.candidates(batch.spell(i, start, end), inventory, context)
            candidates.append(options)
            gold_senses.append(np.array([options.index(sense) if sense in options else UNKNOWN]))
            hidden = np.random.random() < _SENSE_DROPOUT[inventory]
            queries.append(Query(i, start, end, inventory, 0 if hidden else sense))
            gold_tags.append(tags)
            gold_statuses.append(np.array([status]))
    if queries:
        weights = weights[[query.sentence for query in queries]]
        tag_logits, status_logits = batch.frame_logits(queries)
        loss = loss + _total(tag_logits, gold_tags, weights, _LABEL_SMOOTHING)
        loss = loss + STATUS_WEIGHT * _total(status_logits[:, None], gold_statuses, weights)
        logits = batch.sense_logits([(q.sentence, q.start, q.end) for q in queries], candidates)
        loss = loss + _total(logits[:, None], gold_senses, weights)
    return (loss + imitation_loss(batch, gold)) / len(flat)


def _total(
    logits: Tensor, rows: Sequence[np.ndarray], weights: Tensor, smoothing: float = 0.0
) -> Tensor:
    gold = np.full(logits.shape[:2], UNKNOWN)
    for i, row in enumerate(rows):
        gold[i, : len(row)] = row
    expected = torch.tensor(gold, device=logits.device).flatten()
    losses = cross_entropy(
        logits.flatten(0, 1), expected, reduction="none", label_smoothing=smoothing
    )
    return (losses.view(gold.shape).sum(1) * weights).sum()


def _phrase_loss(logits: Tensor, gold: Sequence[Targets], weights: Tensor) -> Tensor:
    """Over the ranges of two words or more.

    A tree settles every range. Without one, each argument is a phrase, a range that crosses an
    argument's edge is none, and the others are unknown.
    """
    wanted, known = np.zeros((2, *logits.shape), dtype=np.float32)
    for i, targets in enumerate(gold):
        length = len(targets.sentence)
        if targets.phrases is not None:
            known[i, :length, :length] = 1
        else:
            for start, end in targets.arguments:
                known[i, :start, start : end - 1] = known[i, start + 1 : end, end:length] = 1
        for start, end in targets.arguments if targets.phrases is None else targets.phrases:
            if start < end:
                wanted[i, start, end - 1] = known[i, start, end - 1] = 1
    weight = logits.new_tensor(known).triu(1) * weights[:, None, None]
    return binary_cross_entropy_with_logits(
        logits, logits.new_tensor(wanted), weight, reduction="sum"
    )
