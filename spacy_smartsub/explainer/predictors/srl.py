"""The `srl` component: a track of predicates, and for each frame, its arguments and status."""

from bisect import bisect_left
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from spacy.language import Language
from spacy.tokens import Doc

from ...annotation.frames import (
    FRAMES_KEY,
    GOLD_KEY,
    PREDICATES_KEY,
    STATUSES,
    Frame,
    find_overlap,
    is_complete,
    read_frames,
)
from ...errors import SmartsubError
from ...neural.encoding import make_docs
from ...registry import predictors
from ...runtime.batching import BATCH_WORDS
from ...srl.batch import Query
from ...srl.inference import Reading
from ...srl.labelling import choose_queries
from ...srl.labels import PREDICATE_TAGS
from ...text.bio import LabelledSpan, TagSet
from ...text.parts import Part
from ...text.sentences import Sentence, fits, get_sentences
from .pipes import Component
from .protocol import Case, Request, Tagged, TargetKind, Track, in_words

# Bounds the probabilities that are held at once.
_MOST_THREADS = 8
_STATUS_TAGS = TagSet(["O", *(f"B-{status}" for status in STATUSES)])


class _Held(NamedTuple):
    """What stays fixed while a frame is scored. is_named: the caller named its predicate."""

    inventory: str
    sense: int
    is_named: bool


class SrlPredictor(Component):
    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.pipe.load()

    def cases(self, doc: Doc) -> list[Case]:
        if FRAMES_KEY not in doc.spans:
            raise SmartsubError(f"The Doc has no frames. Run {self.name!r} before the explainer.")
        frames, gold = _in_order(read_frames(doc)), _in_order(read_frames(doc, key=GOLD_KEY))
        for frame in gold:
            if overlap := find_overlap(frame):
                raise SmartsubError(
                    f"In the gold frame of {frame.predicate.text!r}, {overlap[0].label_} "
                    f"{overlap[0].text!r} overlaps {overlap[1].label_} {overlap[1].text!r}."
                )
        has_gold = GOLD_KEY in doc.spans
        complete = has_gold and is_complete(doc)
        return [
            self._case(
                part.sentence,
                _within(frames, part),
                _within(gold, part) if has_gold else None,
                complete,
            )
            for sentence in get_sentences(doc, unbroken=[frame.extent for frame in frames])
            if fits(sentence)
            for part in self.pipe.parts(sentence)
        ]

    def _case(
        self, sentence: Sentence, frames: list[Frame], gold: list[Frame] | None, complete: bool
    ) -> Case:
        schema, is_named = self.pipe.schema, PREDICATES_KEY in sentence.doc.spans
        tracks = [
            Track(
                PREDICATE_TAGS,
                in_words(sentence, map(_predicate, frames)),
                None if gold is None else in_words(sentence, map(_predicate, gold)),
                gold_complete=complete,
                finds_predicates=True,
            )
        ]
        for frame in frames:
            start, end = frame.predicate.start, frame.predicate.end
            matches = [g for g in gold or () if g.predicate.start < end and start < g.predicate.end]
            match = min(matches, key=lambda g: abs(g.predicate.start - start), default=None)
            wanted = in_words(sentence, _arguments(match)) if match else [] if complete else None
            spans = in_words(sentence, _arguments(frame))
            query = _Held(frame.inventory, schema.index_of(frame.inventory, frame.sense), is_named)
            place = sentence.to_words(start, end)
            known = [span for span in spans if schema.argument_tags.has_label(span[0])]
            tracks.append(Track(schema.argument_tags, known, wanted, predicate=place, query=query))
            status = None if match is None or match.status_is_inferred else [(match.status, 0, 1)]
            own = [(frame.status, 0, 1)]
            tracks.append(
                Track(_STATUS_TAGS, own, status, predicate=place, unit=place, query=query)
            )
        return Case(sentence, tracks)

    @property
    def batch_words(self) -> int:
        """Enough for each thread to have batches of its own."""
        threads = 1 if self.upstream else min(torch.get_num_threads(), _MOST_THREADS)
        return BATCH_WORDS * (1 if threads == 1 else 3 * threads)

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        with self.real_masks([variant for _, variant in requests]) as variants:
            docs = self.encode(make_docs(variants, self.pipe.vocab)) if self.upstream else []
            texts = [_as_sentence(doc) for doc in docs] if docs else variants
            return self.pipe.reader(docs).read_each(
                texts, lambda batch, reading: self._answer([requests[i] for i in batch], reading)
            )

    def _answer(self, requests: Sequence[Request], reading: Reading) -> list[list[Tagged | None]]:
        predicates = reading.predicates()
        queries: dict[tuple[int, tuple[int, int]], Query] = {}
        afresh = {}
        for i, (case, variant) in enumerate(requests):
            own = (
                [span[1:] for span in PREDICATE_TAGS.spans(predicates[i][1])]
                if variant.afresh
                else []
            )
            for track in case.tracks:
                if variant.afresh not in (None, track.predicate):
                    continue
                if not (track.predicate and (place := variant.locate(*track.predicate))):
                    continue
                if not variant.afresh or track.query.is_named:
                    queries[i, track.predicate] = Query(i, *place, *track.query[:2])
                elif same := [p for p in own if p[0] < place[1] and place[0] < p[1]]:
                    afresh[i, track.predicate] = (i, *same[0])
        chosen = choose_queries(list(afresh.values()), reading, self.pipe.schema, self.pipe.domain)
        queries |= zip(afresh, chosen, strict=True)
        frames = dict(zip(queries, reading.frames(list(queries.values())), strict=True))

        def answer(i: int, track: Track) -> Tagged | None:
            if track.finds_predicates:
                return predicates[i]
            if (frame := frames.get((i, track.predicate))) is None:  # type: ignore[arg-type]
                return None
            if track.unit is None:
                return frame.probabilities, frame.tags
            row = np.pad(frame.statuses, (1, 0))[None]
            return row, row.argmax(axis=1)

        return [[answer(i, track) for track in case.tracks] for i, (case, _) in enumerate(requests)]


def _as_sentence(doc: Doc) -> Sentence:
    words, spaces = zip(*((token.text, bool(token.whitespace_)) for token in doc), strict=True)
    return Sentence(doc, tuple(range(len(doc))), words, spaces)


def _start(frame: Frame) -> int:
    return frame.predicate.start


def _in_order(frames: list[Frame]) -> list[Frame]:
    return sorted(frames, key=_start)


def _within(frames: list[Frame], part: Part) -> list[Frame]:
    indices = part.sentence.indices
    first, end = max(indices[0], part.core.start), min(indices[-1] + 1, part.core.stop)
    return frames[bisect_left(frames, first, key=_start) : bisect_left(frames, end, key=_start)]


def _predicate(frame: Frame) -> LabelledSpan:
    return "V", frame.predicate.start, frame.predicate.end


def _arguments(frame: Frame) -> list[LabelledSpan]:
    return [(argument.role, argument.span.start, argument.span.end) for argument in frame.arguments]


def _is_trained(pipe: Any) -> bool:
    return bool(pipe.cfg["pretrained"] or pipe.model.shims)


# Its gold is frames, which every record carries anyway.
predictors.register("srl", func=TargetKind(SrlPredictor, lambda pipe, doc: None, _is_trained))
