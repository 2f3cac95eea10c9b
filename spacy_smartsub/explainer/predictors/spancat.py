"""spaCy's span categorisers: each labelled span is one token with two tags."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc
from thinc.types import Ragged

from ...annotation.frames import current_spans
from ...registry import predictors
from ...text.sentences import fits, get_sentences
from .decisions import decision_track, two_tags
from .pipes import Component
from .protocol import Case, Request, Tagged, TargetKind, in_words


class SpancatPredictor(Component):
    def cases(self, doc: Doc) -> list[Case]:
        group = current_spans(doc.spans.get(self.pipe.key))
        labelled = [(s.label_, s.start, s.end) for s in group if s.label_ in self.pipe.labels]
        gold = self.gold_spans(doc)
        cases = []
        for sentence in filter(fits, get_sentences(doc, unbroken=[span[1:] for span in labelled])):
            predicted = set(in_words(sentence, labelled))
            wanted = set(in_words(sentence, gold or ()))
            tracks = [
                decision_track(
                    span[0],
                    span[1:],
                    predicted=span in predicted,
                    gold=None if gold is None else span in wanted,
                )
                for span in sorted(predicted | wanted, key=lambda span: (*span[1:], span[0]))
                if span[0] in self.pipe.labels
            ]
            cases.append(Case(sentence.as_written(), tracks))
        return cases

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        ops, cfg = self.pipe.model.ops, self.pipe.cfg
        places = [[v.locate(*(track.unit or (0, 0))) for track in c.tracks] for c, v in requests]
        if not any(map(any, places)):
            return [[None] * len(ranges) for ranges in places]
        counts = [sum(place is not None for place in ranges) for ranges in places]
        with self.placed(requests) as (docs, tokens):
            ranges = [
                (words[start], words[end - 1] + 1)
                for words, ranges in zip(tokens, places, strict=True)
                for start, end in filter(None, ranges)
            ]
            spans = Ragged(ops.asarray2i(ranges), ops.asarray1i(counts))
            rows = iter(ops.to_numpy(self.pipe.model.predict((docs, spans))))

        def decide(scores: np.ndarray, label: str) -> Tagged:
            score = scores[self.pipe.labels.index(label)]
            # The negative label of the single-label kind competes in its last column.
            rank = int((scores > score).sum())
            chosen = score >= (cfg["threshold"] or 0) and rank < (
                cfg["max_positive"] or len(scores)
            )
            return two_tags(score, chosen)

        return [
            [
                decide(next(rows), track.query.label) if place else None
                for track, place in zip(case.tracks, ranges, strict=True)
            ]
            for (case, _), ranges in zip(requests, places, strict=True)
        ]


for _factory in ("spancat", "spancat_singlelabel"):
    predictors.register(
        _factory, func=TargetKind(SpancatPredictor, lambda pipe, doc: doc.spans.get(pipe.key))
    )
