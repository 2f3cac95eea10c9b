"""What a stage reads, step by step. It needs no model, so that other processes can prepare it."""

import random
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from torch.utils.data import Dataset

from ..corpus.formats.docbin import read_docbin
from ..corpus.training import join_hyphens, make_example
from ..errors import SmartsubError
from ..neural.pieces import Pieces, cut_into_pieces
from ..runtime.batching import batch_by_length, batch_in_order
from ..srl.labels import Labels
from ..srl.targets import Targets, make_targets
from ..srl.training import drop_words
from ..text.sentences import Sentence

_LONGEST_SENTENCE = 90
_JOINED_SHARE = 0.2
# Sentences are sorted by length within so many batches' worth of words.
_SORTED_BATCHES = 40


@dataclass(frozen=True)
class Stage:
    """words: how many to read from each corpus; one that has fewer is read again.
    imitate: the same, for corpora whose labels are to be a teacher's probabilities.
    """

    words: Mapping[str, int]
    batch_words: int
    encoder_rate: float
    head_rate: float
    dropout: float = 0.0
    word_dropout: float = 0.0
    imitate: Mapping[str, int] = field(default_factory=dict)


@dataclass
class Lesson:
    """One step: sentences with `targets`, or else with the teacher's pieces."""

    sentences: list[Sentence]
    pieces: Pieces
    targets: list[Targets] | None = None
    teacher_pieces: Pieces | None = None


class Lessons(Dataset[Lesson]):
    """tokenizers: the learner's, and the teacher's if there is one."""

    def __init__(
        self, stage: Stage, corpus: Path, nlp: Language, labels: Labels, tokenizers: list[Any]
    ) -> None:
        self._stage, self._nlp, self._labels, self._tokenizers = stage, nlp, labels, tokenizers
        pools = {name: _read(corpus, name, nlp) for name in {*stage.words, *stage.imitate}}
        generator = random.Random(repr(stage))
        self._steps = [
            (imitated, docs)
            for imitated, words in ((False, stage.words), (True, stage.imitate))
            for docs in _batches(_draw(words, pools, generator), stage.batch_words)
        ]
        generator.shuffle(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, number: int) -> Lesson:
        (imitated, docs), generator = self._steps[number], random.Random(number)
        if imitated:
            docs = [join_hyphens(d) if generator.random() < _JOINED_SHARE else d for d in docs]
            sentences = [_bare(s) for doc in docs if (s := Sentence.from_range(doc, 0, len(doc)))]
            ours, theirs = (cut_into_pieces(t, sentences) for t in self._tokenizers)
            return Lesson(sentences, ours, teacher_pieces=theirs)
        np.random.seed(number)
        targets = [
            replace(item, sentence=_bare(item.sentence))
            for doc in docs
            for item in make_targets(make_example(self._nlp, doc, generator), self._labels)
        ]
        shown = [drop_words(item, self._stage.word_dropout) for item in targets]
        return Lesson(shown, cut_into_pieces(self._tokenizers[0], shown), targets)


def _bare(sentence: Sentence) -> Sentence:
    """A Doc would take its whole vocabulary along to the training process."""
    return replace(sentence, doc=cast(Doc, None))


def _read(corpus: Path, name: str, nlp: Language) -> list[Doc]:
    docs = read_docbin(corpus / f"{name}.spacy", nlp.vocab)
    if pool := [doc for doc in docs if 0 < len(doc) <= _LONGEST_SENTENCE]:
        return pool
    raise SmartsubError(f"{corpus / name}.spacy: holds no sentence to train on.")


def _draw(
    words: Mapping[str, int], pools: Mapping[str, list[Doc]], generator: random.Random
) -> list[Doc]:
    chosen = []
    for name, wanted in words.items():
        queue: list[Doc] = []
        while wanted > 0:
            queue = queue or generator.sample(pools[name], len(pools[name]))
            chosen.append(queue.pop())
            wanted -= len(chosen[-1])
    generator.shuffle(chosen)
    return chosen


def _batches(docs: list[Doc], size: int) -> list[list[Doc]]:
    return [
        [chunk[i] for i in batch]
        for chunk in batch_in_order(docs, len, _SORTED_BATCHES * size)
        for batch in batch_by_length([len(doc) for doc in chunk], size=size)
    ]
