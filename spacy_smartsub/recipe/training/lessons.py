"""What a stage reads, step by step. It needs no model, so that other processes can prepare it."""

import random
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from torch.utils.data import Dataset

from ...annotation.frames import read_frames
from ...corpus.examples import join_hyphens, make_example
from ...corpus.formats.docbin import read_docbin
from ...errors import SmartsubError
from ...neural.pieces import Pieces, cut_into_pieces
from ...runtime.batching import batch_in_order
from ...srl.labels import Labels
from ...srl.targets import Targets, make_targets
from ...srl.training import drop_words
from ...text.sentences import Sentence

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
    word_dropout: float = 0.0
    imitate: Mapping[str, int] = field(default_factory=dict)


@dataclass
class Lesson:
    """A share of one step. Without `targets`, a teacher is to give them."""

    sentences: list[Sentence]
    pieces: Pieces
    targets: list[Targets] | None = None


class Lessons(Dataset[list[Lesson]]):
    """shares: into how many lessons each step is cut, for so many threads."""

    def __init__(
        self, stage: Stage, corpus: Path, nlp: Language, labels: Labels, tokenizer: Any, shares: int
    ) -> None:
        self._stage, self._nlp, self._labels, self._tokenizer = stage, nlp, labels, tokenizer
        self._shares = shares
        pools = {name: _read(corpus, name, nlp) for name in {*stage.words, *stage.imitate}}
        frames = (frame for name in stage.words for d in pools[name] for frame in read_frames(d))
        self.teaches_status = any(not frame.status_is_inferred for frame in frames)
        generator = random.Random(repr(stage))
        self._steps = [
            (imitated, docs)
            for imitated, words in ((False, stage.words), (True, stage.imitate))
            for docs in _batches(_draw(words, pools, generator), stage.batch_words, tokenizer)
        ]
        generator.shuffle(self._steps)

    def __len__(self) -> int:
        return len(self._steps)

    def __getitem__(self, number: int) -> list[Lesson]:
        (imitated, docs), generator = self._steps[number], random.Random(number)
        np.random.seed(number)
        shares = (docs[i :: self._shares] for i in range(self._shares))
        return [self._prepare(share, imitated, generator) for share in shares if share]

    def _prepare(self, docs: list[Doc], imitated: bool, generator: random.Random) -> Lesson:
        if imitated:
            docs = [join_hyphens(d) if generator.random() < _JOINED_SHARE else d for d in docs]
            sentences = [_bare(s) for doc in docs if (s := Sentence.from_range(doc, 0, len(doc)))]
            return Lesson(sentences, cut_into_pieces(self._tokenizer, sentences))
        targets = [
            replace(item, sentence=_bare(item.sentence))
            for doc in docs
            for item in make_targets(make_example(self._nlp, doc, generator), self._labels)
        ]
        shown = [drop_words(item, self._stage.word_dropout) for item in targets]
        return Lesson(shown, cut_into_pieces(self._tokenizer, shown), targets)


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


def _batches(docs: list[Doc], size: int, tokenizer: Any) -> Iterator[list[Doc]]:
    """Of like length in word pieces, since sentences of equally many words differ much in those."""
    for chunk in batch_in_order(docs, len, _SORTED_BATCHES * size):
        pieces = tokenizer([doc.text for doc in chunk], verbose=False)["input_ids"]
        ordered = [chunk[i] for i in np.argsort([len(ids) for ids in pieces], kind="stable")]
        yield from batch_in_order(ordered, len, size)
