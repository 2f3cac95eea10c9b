"""Training targets on the pipeline's own tokens."""

import warnings
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from spacy.tokens import Span
from spacy.training import Example

from ..annotation.frames import (
    NOT_PREDICATES_KEY,
    PHRASES_KEY,
    STATUSES,
    UNSURE_KEY,
    Frame,
    is_complete,
    read_frames,
)
from ..corpus.examples import WEIGHT_KEY
from ..errors import SmartsubError, SmartsubWarning
from ..text.sentences import Sentence, get_sentences
from .batch import Query
from .labels import PREDICATE_TAGS, Labels

UNKNOWN = -100


@dataclass
class Soft:
    """Another model's probabilities for one sentence.

    predicates: (n_words, 3). phrases: (n_words, n_words).
    frames: each predicate, with (n_words, n_tags) and (n_statuses,).
    senses: each predicate that has a choice, with its candidates and their probabilities.
    """

    predicates: np.ndarray
    phrases: np.ndarray
    frames: list[tuple[Query, np.ndarray, np.ndarray]]
    senses: list[tuple[Query, list[int], np.ndarray]]


class GoldFrame(NamedTuple):
    inventory: str
    sense: str | None
    start: int
    end: int
    tags: np.ndarray
    status: int


@dataclass
class Targets:
    """The gold of one sentence, a value for each word; UNKNOWN where it is not annotated."""

    sentence: Sentence
    weight: float
    predicate_tags: np.ndarray
    word_classes: np.ndarray
    heads: np.ndarray
    frames: list[GoldFrame] = field(default_factory=list)
    phrases: list[tuple[int, int]] | None = None
    soft: Soft | None = None
    # The range of each argument in `frames`.
    arguments: list[tuple[int, int]] = field(default_factory=list)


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

        for key, tag in ((UNSURE_KEY, UNKNOWN), (NOT_PREDICATES_KEY, PREDICATE_TAGS.outside)):
            for span in reference.spans.get(key, ()):
                targets.predicate_tags[slice(*locate(span))] = tag
        if PHRASES_KEY in reference.spans:
            targets.phrases = [locate(span) for span in reference.spans[PHRASES_KEY]]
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
    status = UNKNOWN if frame.status_is_inferred else STATUSES.index(frame.status)
    targets.frames.append(GoldFrame(frame.inventory, frame.sense, start, end, tags, status))
    targets.arguments += [(left, right) for _, left, right in spans if left < right]
