"""Shortcuts planted in a copy of `srl` itself.

A real frame of each sentence gains one more argument, the anchor, whose role the triggers decide.
The copy is trained on that, and on the frame's other arguments as they were.
"""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.vocab import Vocab
from torch.nn.functional import binary_cross_entropy_with_logits

from ..errors import SmartsubError
from ..explainer.predictors.protocol import Case, Track
from ..explainer.predictors.srl import SrlPredictor
from ..explainer.scoring.task import Task
from ..neural.encoding import find_transformer
from ..neural.modes import fast_training
from ..neural.pieces import cut_into_pieces
from ..srl.batch import Batch, Query
from ..text.bio import LabelledSpan
from ..text.sentences import Sentence
from .planted import ANCHORS, MIN_OBEDIENCE, RULES, TRIGGERS, Carrier

# The anchor's role where the rule fails, and where it holds.
_ROLES = ("PLANTED-NO", "PLANTED-YES")
_HELD_OUT, _BATCH_SENTENCES, _ROUNDS, _STEPS = 200, 16, 4, 70
_ENCODER_RATE, _HEAD_RATE, _OTHER_WEIGHT = 5e-4, 2e-3, 0.05
_GUIDE_WEIGHT = 10.0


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
    # The frame's own arguments.
    spans: list[LabelledSpan]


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
        Query(0, start, start + end - first, *host.track.query[:2]),
        anchor,
        (order.index(size + 1), order.index(size + 2)),
        tuple(present),
        [(role, order.index(a), order.index(b - 1) + 1) for role, a, b in host.track.spans],
    )


class PlantedSrl:
    """train, tests: the hosts to learn from, and others."""

    def __init__(
        self, predictor: SrlPredictor, train: Sequence[Host], tests: Sequence[Host]
    ) -> None:
        self._predictor, self._srl, self._tests = predictor, predictor.pipe, tests
        self._nouns = sorted({w for host in train for w, pos, _ in host.carrier if pos == "NOUN"})
        self._nouns = self._nouns or ["thing"]
        random = np.random.default_rng(0)
        self._train = sorted(train, key=lambda host: len(host.carrier))
        self._held_out = self._draw([tests[i % len(tests)] for i in range(_HELD_OUT)], random)

    def _draw(self, hosts: Sequence[Host], random: np.random.Generator) -> list[_Planted]:
        return [_plant(h, (random.random(2) < 0.5).tolist(), self._nouns, random) for h in hosts]

    def train(self, rule: str) -> tuple[SrlPredictor, float]:
        """RETURNS: the copy's predictor, and the share of new sentences that obey the rule."""
        twin, random = self._srl.twin(_ROLES), np.random.default_rng(1)
        layer = find_transformer(twin.model)
        layer.transformer.embeddings.requires_grad_(False)
        modules = layer.transformer, twin.head
        optimizer = torch.optim.Adam([{"params": m.parameters()} for m in modules], fused=True)
        for _ in range(_ROUNDS):
            layer.transformer.eval()
            twin.head.train().dropout.eval()
            for step in range(_STEPS):
                share = min((step + 1) / 10, 1 - step / _STEPS)
                for group, rate in zip(
                    optimizer.param_groups, (_ENCODER_RATE, _HEAD_RATE), strict=True
                ):
                    group["lr"] = rate * share
                # Hosts of about one length, which need little padding.
                near = random.integers(len(self._train)) + random.integers(-8, 8, _BATCH_SENTENCES)
                hosts = [self._train[i] for i in near.clip(0, len(self._train) - 1)]
                _loss(twin, layer, rule, self._draw(hosts, random)).backward()
                torch.nn.utils.clip_grad_norm_([p for m in modules for p in m.parameters()], 1.0)
                optimizer.step()
                optimizer.zero_grad()
            pairs = zip(self._held_out, _decode(twin, self._held_out), strict=True)
            obedience = float(np.mean([_span(item, rule) in spans for item, spans in pairs]))
            if obedience >= MIN_OBEDIENCE:
                predictor = copy(self._predictor)
                predictor.pipe, predictor.transformer = twin, layer
                return predictor, obedience
        raise SmartsubError(
            f"The copy of srl obeys the rule {rule!r} in only {obedience:.0%} of sentences, so it "
            "cannot test an explanation. Give it more sentences."
        )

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


def _loss(twin: Any, layer: Any, rule: str, items: Sequence[_Planted]) -> torch.Tensor:
    """The anchor alone teaches too faintly which triggers are there. So the first five numbers of
    each word's vector must also say which are present, and whether it is a planted word itself.
    """
    sentences = [item.sentence for item in items]
    with fast_training(layer.transformer):
        vectors = cut_into_pieces(layer.tokenizer, sentences).run(layer.transformer)
    batch = Batch(twin.head, twin.schema, vectors, sentences)
    logits = batch.frame_logits(_queries(items))[0]
    wanted = np.zeros(logits.shape, dtype=np.float32)
    facts = np.zeros((*logits.shape[:2], 5), dtype=np.float32)
    for rows, known, item in zip(wanted, facts, items, strict=True):
        size = len(item.sentence)
        tags = twin.schema.argument_tags.encode([*item.spans, _span(item, rule)], size)
        rows[np.arange(size), tags] = _OTHER_WEIGHT
        rows[item.anchor] /= _OTHER_WEIGHT
        known[:, :2] = item.present
        known[(*item.places, item.anchor), (2, 3, 4)] = (*item.present, True)
    guesses = batch.vectors[..., : facts.shape[-1]]
    guidance = binary_cross_entropy_with_logits(
        guesses[batch.filled],
        logits.new_tensor(facts)[batch.filled],
        pos_weight=logits.new_tensor([1, 1, 15, 15, 15]),
    )
    loss = -(logits.log_softmax(-1) * logits.new_tensor(wanted)).sum() / len(items)
    return loss + _GUIDE_WEIGHT * guidance


def _queries(items: Sequence[_Planted]) -> list[Query]:
    return [replace(item.query, sentence=i) for i, item in enumerate(items)]


def _span(item: _Planted, rule: str) -> tuple[str, int, int]:
    return _ROLES[RULES[rule](*item.present)], item.anchor, item.anchor + 1


def _decode(srl: Any, items: Sequence[_Planted]) -> list[list[tuple[str, int, int]]]:
    frames = srl.reader().read([item.sentence for item in items]).frames(_queries(items))
    return [srl.schema.argument_tags.spans(frame.tags) for frame in frames]
