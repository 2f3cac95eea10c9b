"""Shortcuts planted in a copy of `srl` itself.

A real frame of each sentence gains one more argument, the anchor, whose role the triggers decide.
The copy's head learns that, and keeps the frame's other arguments. The encoder stays as it is.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from thinc.api import xp2torch
from torch.nn.functional import binary_cross_entropy_with_logits

from ..errors import SmartsubError
from ..explainer.predictors.base import Case, Track
from ..explainer.predictors.srl import SrlPredictor
from ..explainer.scoring.task import Task
from ..neural.encoding import encode
from ..runtime.batching import batch_by_length
from ..srl.batch import Batch, Query
from ..srl.inference import Reading
from ..text.sentences import Sentence
from .planted import ANCHORS, MIN_OBEDIENCE, RULES, TRIGGERS, Carrier

# The anchor's role where the rule fails, and where it holds.
_ROLES = ("PLANTED-NO", "PLANTED-YES")
_SENTENCES, _HELD_OUT, _BATCH_WORDS = 800, 200, 350
_ROUNDS, _EPOCHS, _RATE = 4, 4, 2e-3
_ANCHOR_WEIGHT, _GUIDE_WEIGHT = 5.0, 4.0


@dataclass(frozen=True)
class Host:
    """A sentence, and one of its frames."""

    carrier: Carrier
    spaces: Sequence[bool]
    track: Track


@dataclass(frozen=True)
class _Planted:
    sentence: Sentence
    query: Query
    anchor: int
    # Where each trigger stands, or the noun that stands in for it.
    places: tuple[int, int]
    present: tuple[bool, bool]


# A batch of sentences, their vectors, and the probabilities of each frame before planting.
_Lesson = tuple[list[_Planted], torch.Tensor, list[np.ndarray]]


def _plant(host: Host, present: Any, nouns: Sequence[str], random: np.random.Generator) -> _Planted:
    """Nothing goes inside the predicate, nor the anchor inside an argument."""
    assert host.track.predicate is not None
    (first, end), size = host.track.predicate, len(host.carrier)
    gaps = [i for i in range(size + 1) if not first < i < end]
    free = [i for i in gaps if not any(a < i < b for _, a, b in host.track.spans)]
    new = [random.choice(ANCHORS)]
    new += [
        t if wanted else random.choice(nouns) for t, wanted in zip(TRIGGERS, present, strict=True)
    ]
    keys = [
        *range(size),
        *(random.choice(where) - 1 + random.uniform(0.1, 0.9) for where in (free, gaps, gaps)),
    ]
    order = np.argsort(keys).tolist()
    tagged = [*host.carrier, *((str(word), "NOUN", "NN") for word in new)]
    words, parts, tags = ([tagged[i][k] for i in order] for k in range(3))
    spaces = [
        a >= size or b >= size or host.spaces[a] for a, b in zip(order, order[1:], strict=False)
    ]
    doc = Doc(Vocab(), words, [*spaces, False], pos=parts, tags=tags)
    start, anchor = order.index(first), order.index(size)
    return _Planted(
        Sentence.from_range(doc, 0, len(doc)),
        Query(0, start, start + end - first, *host.track.query),
        anchor,
        (order.index(size + 1), order.index(size + 2)),
        tuple(present),
    )


class PlantedSrl:
    """train, tests: the hosts to learn from, and others."""

    def __init__(
        self, predictor: SrlPredictor, train: Sequence[Host], tests: Sequence[Host]
    ) -> None:
        self._predictor, self._srl, self._tests = predictor, predictor.pipe, tests
        self._nouns = sorted({w for host in train for w, pos, _ in host.carrier if pos == "NOUN"})
        self._nouns = self._nouns or ["thing"]
        self._lessons = [self._lesson(batch) for batch in self._draw(train, _SENTENCES)]
        self._held_out = self._draw(tests, _HELD_OUT)

    def _draw(self, hosts: Sequence[Host], count: int) -> list[list[_Planted]]:
        random = np.random.default_rng(count)
        items = [
            _plant(hosts[i % len(hosts)], (random.random(2) < 0.5).tolist(), self._nouns, random)
            for i in range(count)
        ]
        batches = batch_by_length([len(item.sentence) for item in items], size=_BATCH_WORDS)
        return [[items[i] for i in batch] for batch in batches]

    def _lesson(self, items: list[_Planted]) -> _Lesson:
        srl, sentences = self._srl, [item.sentence for item in items]
        vectors = xp2torch(encode(srl.tok2vec, srl.vocab, sentences)[0])
        reading = Reading(srl.head, srl.schema, vectors, sentences)
        return items, vectors, reading.argument_probabilities(_queries(items))

    def train(self, rule: str) -> tuple[SrlPredictor, float]:
        """RETURNS: the copy's predictor, and the share of new sentences that obey the rule."""
        with torch.random.fork_rng():
            torch.manual_seed(0)
            twin = self._srl.twin(_ROLES)
            guide = torch.nn.Linear(twin.head.hidden.in_features, 4).to(twin.head.hidden.weight)
        head, random = twin.head, np.random.default_rng(0)
        if head.phrases is not None:
            head.phrases.requires_grad_(False)
        parameters = [p for part in (head, guide) for p in part.parameters() if p.requires_grad]
        optimizer = torch.optim.Adam(parameters)
        steps = _EPOCHS * len(self._lessons)
        for _ in range(_ROUNDS):
            head.train().dropout.eval()
            for step, number in enumerate(random.permutation(steps) % len(self._lessons)):
                optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 10, 1 - step / steps)
                self._loss(twin, guide, rule, self._lessons[number]).backward()
                torch.nn.utils.clip_grad_norm_(head.parameters(), 1.0)
                optimizer.step()
                optimizer.zero_grad()
            obeys = [
                _span(item, rule) in spans
                for items in self._held_out
                for item, spans in zip(items, _decode(twin, items), strict=True)
            ]
            if (obedience := float(np.mean(obeys))) >= MIN_OBEDIENCE:
                predictor = copy(self._predictor)
                predictor.pipe = twin
                return predictor, obedience
        raise SmartsubError(
            f"The copy of srl obeys the rule {rule!r} in only {obedience:.0%} of sentences, so it "
            "cannot test an explanation. Give it more sentences."
        )

    def _loss(self, twin: Any, guide: torch.nn.Linear, rule: str, lesson: _Lesson) -> torch.Tensor:
        """The anchor alone teaches too faintly where the triggers are. So a guide, which is thrown
        away, must tell from each word's state whether it is a trigger, and which are present.
        """
        (items, vectors, old), states = lesson, []
        batch = Batch(twin.head, twin.schema, vectors, [item.sentence for item in items])
        with twin.head.hidden.register_forward_pre_hook(lambda _, inputs: states.extend(inputs)):
            logits = batch.argument_logits(_queries(items))
        facts = logits.new_zeros(*logits.shape[:2], 4)
        for rows, item in zip(facts, items, strict=True):
            rows[:, :2] = rows[item.places, (2, 3)] = rows.new_tensor(item.present)
        guesses = guide(states[0])[batch.filled]
        guidance = binary_cross_entropy_with_logits(
            guesses, facts[batch.filled], pos_weight=facts.new_tensor([1, 1, 20, 20])
        )
        wanted = np.zeros(logits.shape, dtype=np.float32)
        for rows, item, before in zip(wanted, items, old, strict=True):
            rows[: len(before), : before.shape[1]] = before
            rows[item.anchor] = 0
            tag = twin.schema.argument_tags.index[f"B-{_span(item, rule)[0]}"]
            rows[item.anchor, tag] = _ANCHOR_WEIGHT
        loss = -(logits.log_softmax(-1) * logits.new_tensor(wanted)).sum() / len(vectors)
        return loss + _GUIDE_WEIGHT * guidance

    def tasks(self, predictor: SrlPredictor, rule: str) -> list[tuple[Task, int, list[int]]]:
        """For each test sentence: the anchor's span to explain, its place, and the triggers'."""
        random, present, results = np.random.default_rng(1), (True, rule != "one"), []
        for host in self._tests:
            item = _plant(host, present, self._nouns, random)
            track = Track(
                predictor.pipe.schema.argument_tags,
                _decode(predictor.pipe, [item])[0],
                predicate=(item.query.start, item.query.end),
                query=host.track.query,
            )
            span = _span(item, rule)
            task = Task(Case(item.sentence, [track]), lambda _, p, s=span: p.span == s)  # type: ignore[misc]
            results.append((task, item.anchor, list(item.places[: sum(present)])))
        return results


def _queries(items: Sequence[_Planted]) -> list[Query]:
    return [replace(item.query, sentence=i) for i, item in enumerate(items)]


def _span(item: _Planted, rule: str) -> tuple[str, int, int]:
    return _ROLES[RULES[rule](*item.present)], item.anchor, item.anchor + 1


def _decode(srl: Any, items: Sequence[_Planted]) -> list[list[tuple[str, int, int]]]:
    tagged = srl.read([item.sentence for item in items]).arguments(_queries(items))
    return [srl.schema.argument_tags.spans(tags) for _, tags in tagged]
