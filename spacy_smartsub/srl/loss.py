"""Training targets on the pipeline's own tokens, and the loss over them."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import torch
from spacy.tokens import Span
from spacy.training import Example
from torch import Tensor
from torch.nn.functional import cross_entropy

from ..annotation.frames import Frame, is_complete, read_frames
from ..corpus.training import WEIGHT_KEY
from ..errors import SmartsubError, SmartsubWarning
from ..text.sentences import Sentence, get_sentences
from .inference import Query, pad, renumber_logits, score_senses, stack_queries
from .labels import PREDICATE_TAGS, Labels
from .network import Head

UNKNOWN = -100
# Keeps probabilities off 0 and 1, where an explanation could no longer see them move.
_LABEL_SMOOTHING = 0.02
# The head must also cope with a predicate that has no sense, or the wrong one.
# A PASBio sense is never hidden, since it decides how the roles are numbered.
_SENSE_DROPOUT = {"propbank": 0.3, "pasbio": 0.0}
_AUXILIARY_WEIGHT = 0.4


@dataclass
class Targets:
    """The gold of one sentence, a value for each word; UNKNOWN where it is not annotated."""

    sentence: Sentence
    weight: float
    predicate_tags: np.ndarray
    word_classes: np.ndarray
    heads: np.ndarray
    frames: list[tuple[Frame, int, int, np.ndarray]] = field(default_factory=list)


def make_targets(example: Example, labels: Labels) -> list[Targets]:
    """Carry the reference's annotation over to the predicted tokens, by characters."""
    doc, reference = example.predicted, example.reference
    frames = read_frames(reference)
    if [token.orth for token in doc] == [token.orth for token in reference]:
        first = last = source = list(range(len(doc)))
    else:
        forth, back = example.alignment.y2x, example.alignment.x2y
        first = [int(forth[i][0]) if len(forth[i]) else -1 for i in range(len(reference))]
        last = [int(forth[i][-1]) if len(forth[i]) else -1 for i in range(len(reference))]
        source = [int(back[i][-1]) if len(back[i]) else -1 for i in range(len(doc))]

    def project(start: int, end: int) -> tuple[int, int]:
        covered = [i for i in range(start, end) if first[i] >= 0]
        return (first[covered[0]], last[covered[-1]] + 1) if covered else (0, 0)

    extents = [project(*frame.extent) for frame in frames]
    starts = None
    if reference.has_annotation("SENT_START"):
        starts = sorted({0, *(project(s.start, s.end)[0] for s in reference.sents)})
    unannotated = PREDICATE_TAGS.outside if is_complete(reference) else UNKNOWN
    parsed = reference.has_annotation("DEP")
    results = []
    for sentence in get_sentences(doc, starts=starts, unbroken=extents):
        weight = doc.user_data.get(WEIGHT_KEY, 1.0)
        unknown = np.full((2, len(sentence)), UNKNOWN)
        targets = Targets(sentence, weight, np.full(len(sentence), unannotated), *unknown)
        if unannotated == UNKNOWN:
            # With positives alone, the model would take any rare word for a predicate.
            context = {word.lower() for word in sentence.words}
            never = [not labels.may_be_predicate(word, context) for word in sentence.words]
            targets.predicate_tags[never] = PREDICATE_TAGS.outside
        position = {token: i for i, token in enumerate(sentence.indices)}
        for token_index, i in position.items():
            if source[token_index] >= 0:
                token = reference[source[token_index]]
                name = f"{token.pos_}|{token.tag_}"
                targets.word_classes[i] = labels.word_class_index.get(name, UNKNOWN)
                if parsed:
                    targets.heads[i] = position.get(last[token.head.i], UNKNOWN)

        def locate(span: Span, sentence: Sentence = sentence) -> tuple[int, int]:
            return sentence.to_words(*project(span.start, span.end))

        for frame in frames:
            start, end = locate(frame.predicate)
            if start < end:
                spans = [(argument.role, *locate(argument.span)) for argument in frame.arguments]
                _add_frame(targets, frame, start, end, spans, labels)
        results.append(targets)
    return results


def _add_frame(
    targets: Targets,
    frame: Frame,
    start: int,
    end: int,
    spans: list[tuple[str, int, int]],
    labels: Labels,
) -> None:
    length = len(targets.sentence)
    targets.predicate_tags[start:end] = PREDICATE_TAGS.encode([("V", 0, end - start)], end - start)
    claims = np.zeros(length, dtype=int)
    for role, left, right in spans:
        if not labels.argument_tags.has_label(role):
            raise SmartsubError(
                f"The role {role!r} is new to this srl component. Call nlp.initialize() with "
                "the training examples, or add_label(), before training."
            )
        claims[left:right] += 1
    tags = labels.argument_tags.encode([span for span in spans if span[1] < span[2]], length)
    claims[start:end] = 0
    if (claims > 1).any() and any(a.span.end > b.span.start for a, b in pairwise(frame.arguments)):
        message = "Some arguments of one frame share a token, which is left out of training."
        warnings.warn(f"{message} `smartsub check` lists them.", SmartsubWarning, stacklevel=1)
    tags[claims > 1] = UNKNOWN
    tags[start:end] = UNKNOWN
    targets.frames.append((frame, start, end, tags))


def compute_loss(head: Head, labels: Labels, flat: Tensor, batch: Sequence[Targets]) -> Tensor:
    """flat: (n_words, width) vectors of the batch's sentences. RETURNS: the loss a word."""
    vectors, lengths = pad(flat, [len(targets.sentence) for targets in batch])
    weights = torch.tensor([targets.weight for targets in batch], device=flat.device)

    def total(
        logits: Tensor, rows: Sequence[np.ndarray], weights: Tensor, smoothing: float = 0.0
    ) -> Tensor:
        gold = np.full(logits.shape[:2], UNKNOWN)
        for i, row in enumerate(rows):
            gold[i, : len(row)] = row
        expected = torch.tensor(gold, device=flat.device).flatten()
        losses = cross_entropy(
            logits.flatten(0, 1), expected, reduction="none", label_smoothing=smoothing
        )
        return (losses.view(gold.shape).sum(1) * weights).sum()

    dropped = head.dropout(vectors)
    loss = total(head.predicate_tags(dropped), [t.predicate_tags for t in batch], weights)
    auxiliary = total(head.word_classes(dropped), [t.word_classes for t in batch], weights)
    auxiliary += total(head.score_heads(vectors, lengths), [t.heads for t in batch], weights)
    loss = loss + _AUXILIARY_WEIGHT * auxiliary

    queries, candidates, gold_senses, gold_tags = [], [], [], []
    for i, targets in enumerate(batch):
        context = {word.lower() for word in targets.sentence.words}
        for frame, start, end, tags in targets.frames:
            sense = labels.index_of(frame.inventory, frame.sense)
            options = labels.candidates(targets.sentence.words[start], frame.inventory, context)
            candidates.append(options)
            gold_senses.append(np.array([options.index(sense) if sense in options else UNKNOWN]))
            hidden = np.random.random() < _SENSE_DROPOUT[frame.inventory]
            queries.append(Query(i, start, end, frame.inventory, 0 if hidden else sense))
            gold_tags.append(tags)
    if queries:
        predicates = stack_queries(queries, flat.device)
        weights = weights[predicates.sentence]
        logits = renumber_logits(
            head.score_arguments(vectors, lengths, predicates), labels, queries
        )
        loss = loss + total(logits, gold_tags, weights, _LABEL_SMOOTHING)
        own = vectors[predicates.sentence, predicates.start]
        logits = score_senses(head, labels, own, candidates)
        loss = loss + total(logits[:, None], gold_senses, weights)
    return loss / len(flat)
