"""Learning a few sentences while staying as one was on all others.

The encoder stays frozen, so its vectors are computed once and a candidate table stays valid. The
head learns the new sentences beside others, on which its own old probabilities are the target.
"""

import random
from collections import defaultdict
from collections.abc import Sequence
from copy import copy, deepcopy
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.language import Language
from thinc.api import xp2torch

from ..errors import SmartsubError
from ..neural.encoding import encode, find_listeners
from ..runtime.batching import batch_by_length
from ..srl.component import SemanticRoleLabeller
from ..srl.imitation import observe
from ..srl.inference import Reading
from ..srl.loss import compute_loss
from ..srl.targets import UNKNOWN, Targets
from ..text.sentences import Sentence

_OWN_TEXT = Path(__file__).with_name("rehearsal.txt")
# A smaller rehearsal is filled up to this many words with altered copies of its sentences.
_LEAST_WORDS = 16_000
_SWAPPED_SHARE = 0.6
_SWAPPED_CLASSES = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_BATCH_WORDS = 250
# Batches of old sentences for each step on new ones.
_BATCHES_A_STEP = 2


def own_texts() -> list[str]:
    """Sentences written for this purpose, biomedical and general."""
    return _OWN_TEXT.read_text("utf-8").splitlines()


@dataclass
class Encoded:
    targets: Targets
    vectors: torch.Tensor


class Rehearsal:
    """before: the model to stay like. By default it is `srl` as it is now.
    knew_status: False if it had not learned status before its labels grew. Its inferred statuses
    are then the ones to keep.
    """

    def __init__(
        self,
        srl: SemanticRoleLabeller,
        before: SemanticRoleLabeller | None = None,
        *,
        knew_status: bool = True,
    ) -> None:
        if find_listeners(srl.model):
            raise SmartsubError("Only an srl with an encoder of its own can rehearse.")
        self.head, self.old = srl.head, before.head if before else deepcopy(srl.head)
        self._tok2vec, self._old_tok2vec = srl.tok2vec, (before or srl).tok2vec
        self._labels, self._old_labels = srl.schema, copy((before or srl).schema)
        self._old_labels.knows_status &= knew_status
        self._vocab, self._domain = srl.vocab, srl.domain
        self._batches: list[list[Encoded]] = []
        self._queue: list[list[Encoded]] = []
        self._seen: dict[tuple[Any, ...], Encoded] = {}
        self._random = random.Random(0)

    @property
    def parameters(self) -> list[torch.nn.Parameter]:
        """Those that learn: not the parts of speech, nor the context that they are read from."""
        head, phrases = self.head, self.head.phrases
        frozen = (head.word_classes, head.parser, phrases.shapes, phrases.word, phrases.layer)
        ids = {id(p) for part in (*frozen, phrases.context) for p in part.parameters()}
        return [p for p in head.parameters() if id(p) not in ids]

    def memorise_own_texts(self, nlp: Language) -> None:
        docs = map(nlp.make_doc, own_texts())
        self.memorise([Sentence.from_range(doc, 0, len(doc)) for doc in docs])

    def memorise(self, sentences: Sequence[Sentence]) -> None:
        items = self.recall(sentences)
        lacking = _LEAST_WORDS - sum(map(len, sentences))
        copies = self._altered([item.targets for item in items], lacking)
        # The other domain's roles must survive too.
        other = "general" if self._domain == "biomedical" else "biomedical"
        items += self.recall(copies[::3], other)
        items += self.recall([*copies[1::3], *copies[2::3]])
        self._random.shuffle(items)
        lengths = [len(item.vectors) for item in items]
        self._batches = [[items[i] for i in b] for b in batch_by_length(lengths, size=_BATCH_WORDS)]

    def _altered(self, originals: Sequence[Targets], n_words: int) -> list[Sentence]:
        """Copies in which words have changed places with others of the same tag."""
        pools: defaultdict[int, list[str]] = defaultdict(list)
        for targets in originals:
            for word, kind in zip(targets.sentence.words, targets.word_classes, strict=True):
                if (self._labels.word_classes or [""])[kind].startswith(_SWAPPED_CLASSES):
                    pools[kind].append(word)
        copies = []
        while n_words > 0 and originals:
            targets = self._random.choice(originals)
            words = tuple(
                self._random.choice(pools[kind])
                if kind in pools and self._random.random() < _SWAPPED_SHARE
                else word
                for word, kind in zip(targets.sentence.words, targets.word_classes, strict=True)
            )
            copies.append(replace(targets.sentence, words=words))
            n_words -= len(words)
        return copies

    def recall(self, sentences: Sequence[Sentence], domain: str | None = None) -> list[Encoded]:
        """The sentences with what the old model said of them."""
        results: dict[int, Encoded] = {}
        for batch in batch_by_length([len(sentence) for sentence in sentences]):
            members = [sentences[i] for i in batch]
            vectors = old_vectors = encode(self._tok2vec, self._vocab, members)[0]
            if self._old_tok2vec is not self._tok2vec:
                old_vectors = encode(self._old_tok2vec, self._vocab, members)[0]
            reading = Reading(self.old, self._old_labels, old_vectors, members)
            targets = observe(reading, self._old_labels, members, domain or self._domain)
            parts = xp2torch(vectors).split([len(sentence) for sentence in members])
            results.update(zip(batch, map(Encoded, targets, parts), strict=True))
        return [results[i] for i in range(len(sentences))]

    def surround(self, lessons: Sequence[Targets]) -> list[Encoded]:
        """Each lesson, with the old model's view of whatever it leaves unannotated."""
        keys = [(t.sentence.words, t.sentence.spaces) for t in lessons]
        new = {
            key: t.sentence for key, t in zip(keys, lessons, strict=True) if key not in self._seen
        }
        self._seen.update(zip(new, self.recall(list(new.values())), strict=True))
        return [_overlay(t, self._seen[key]) for key, t in zip(keys, lessons, strict=True)]

    def learn(self, lessons: Sequence[Encoded]) -> float:
        """Accumulate the head's gradients on these and on some old sentences. RETURNS: the loss."""
        batches = [list(lessons)]
        for _ in range(_BATCHES_A_STEP if self._batches else 0):
            self._queue = self._queue or self._random.sample(self._batches, len(self._batches))
            batches.append(self._queue.pop())
        self.head.train().dropout.eval()
        total = 0.0
        for batch in batches:
            vectors = torch.cat([item.vectors for item in batch])
            loss = compute_loss(self.head, self._labels, vectors, [item.targets for item in batch])
            loss.backward(inputs=self.parameters)
            total += float(loss.detach())
        return total


def _overlay(lesson: Targets, old: Encoded) -> Encoded:
    soft, known = old.targets.soft, lesson.predicate_tags != UNKNOWN
    assert soft is not None
    # The old model's phrase scores would pull a corrected span back to its old edges.
    phrases = soft.phrases.copy()
    for start, end in lesson.arguments:
        phrases[:start, start : end - 1] = phrases[start + 1 : end, end:] = 0
        phrases[start, end - 1] = 1
    rest = replace(
        soft,
        phrases=phrases,
        predicates=np.where(known[:, None], 0, soft.predicates),
        frames=[entry for entry in soft.frames if not known[entry[0].start : entry[0].end].any()],
        senses=[entry for entry in soft.senses if not known[entry[0].start : entry[0].end].any()],
    )
    return Encoded(replace(lesson, soft=rest), old.vectors)
