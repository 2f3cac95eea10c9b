"""A corpus reader for `spacy train` that evens out families and varies the tokeniser."""

import math
import random
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..annotation.frames import (
    PREDICATES_KEY,
    Argument,
    Frame,
    is_complete,
    read_frames,
    write_frames,
)
from ..text.sentences import set_sentence_starts
from .formats.docbin import read_docbin
from .metadata import get_metadata

WEIGHT_KEY = "smartsub_weight"
_NEGATIONS = frozenset(["not", "n't", "never"])
_AUXILIARIES = frozenset("be been being have to get yet even also".split())


@dataclass
class TrainingCorpus:
    """family_weight: each paraphrase family counts as this many sentences; 0 leaves it be.
    complete_weight: each fully annotated document counts as this many.
    """

    path: Path
    family_weight: float
    complete_weight: float

    def __call__(self, nlp: Language) -> Iterator[Example]:
        docs = list(read_docbin(self.path, nlp.vocab))
        groups = [_group(doc) if self.family_weight else None for doc in docs]
        sizes = Counter(groups)
        generator = random.Random(0)
        for doc, group in zip(docs, groups, strict=True):
            share = self.family_weight / sizes[group] if group else 1.0
            share *= self.complete_weight if is_complete(doc) else 1.0
            for _ in range(math.ceil(share)):
                example = make_example(nlp, doc, generator)
                example.predicted.user_data[WEIGHT_KEY] = share / math.ceil(share)
                yield example


def make_example(nlp: Language, doc: Doc, generator: random.Random) -> Example:
    """The annotated Doc, beside its text under one of several tokenisers."""
    frames = read_frames(doc)
    if any(frame.inventory == "pasbio" for frame in frames):
        write_frames(doc, map(mark_negation, frames))
    tokenise = generator.choice([copy_tokens, copy_tokens, join_hyphens, None])
    return Example(tokenise(doc) if tokenise else nlp.make_doc(doc.text), doc)


@dataclass
class PredicatesGivenCorpus:
    """Examples that name their gold predicates, to score the arguments alone."""

    path: Path

    def __call__(self, nlp: Language) -> Iterator[Example]:
        for doc in read_docbin(self.path, nlp.vocab):
            yield Example(name_predicates(copy_tokens(doc), read_frames(doc)), doc)


def _group(doc: Doc) -> tuple[str, ...] | None:
    family = get_metadata(doc).get("family")
    return (family, *(frame.sense or "" for frame in read_frames(doc))) if family else None


def copy_tokens(doc: Doc) -> Doc:
    """The same tokens and sentences, without annotation."""
    copy = Doc(doc.vocab, [token.text for token in doc], [bool(t.whitespace_) for t in doc])
    if doc.has_annotation("SENT_START"):
        set_sentence_starts(copy, [sentence.start for sentence in doc.sents])
    return copy


def name_predicates(doc: Doc, frames: list[Frame]) -> Doc:
    """Name the position and inventory of each frame's predicate, but not its sense."""
    spans = []
    for frame in frames:
        aligned = doc.char_span(
            frame.predicate.start_char,
            frame.predicate.end_char,
            kb_id=f"{frame.inventory}:",
            alignment_mode="expand",
        )
        spans += [aligned] if aligned is not None else []
    doc.spans[PREDICATES_KEY] = spans
    return doc


def join_hyphens(doc: Doc) -> Doc:
    """The text with "wild-type" as one token, as biomedical tokenisers keep it."""
    words: list[str] = []
    spaces: list[bool] = []
    for token in doc:
        touching = words and not spaces[-1] and not token.is_space
        if touching and (words[-1].endswith("-") or (token.text == "-" and not token.whitespace_)):
            words[-1] += token.text
            spaces[-1] = bool(token.whitespace_)
        else:
            words.append(token.text)
            spaces.append(bool(token.whitespace_))
    return Doc(doc.vocab, words, spaces)


def mark_negation(frame: Frame) -> Frame:
    """Add the ARGM-NEG that PASBio+ mostly leaves out, which would teach a model to drop it."""
    doc = frame.predicate.doc
    taken = {
        i for argument in frame.arguments for i in range(argument.span.start, argument.span.end)
    }
    for i in range(frame.predicate.start - 1, -1, -1):
        word = doc[i].lower_
        if word in _NEGATIONS and i not in taken and doc[i + 1].lower_ != "only":
            negation = Argument(Span(doc, i, i + 1, "ARGM-NEG"), "ARGM-NEG")
            return replace(frame, arguments=[negation, *frame.arguments])
        if word not in _AUXILIARIES and not word.endswith("ly"):
            break
    return frame
