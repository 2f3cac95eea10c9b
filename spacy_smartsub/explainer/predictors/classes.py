"""Any text classifier's decisions as tracks of one token, whose tag is the class."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ...errors import SmartsubError
from ...text.bio import TagSet
from ...text.sentences import Sentence
from .decisions import decision_track, score_track, two_tags
from .protocol import Case, Request, Tagged, Track


class Classes:
    """exclusive: whether one class wins, or each is chosen from `threshold` on.
    always_one: with no class chosen, or only one to choose, explain the highest score itself.
    """

    def __init__(
        self,
        name: str,
        labels: Sequence[str],
        exclusive: bool,
        threshold: float | None,
        always_one: bool = False,
    ) -> None:
        self.name, self.labels = name, list(labels)
        self.exclusive, self._threshold, self._always_one = exclusive, threshold, always_one
        self.threshold = 0.5 if threshold is None else threshold
        # O is the class of a text with every word deleted.
        self.tagset = TagSet(["O", *(f"B-{label}" for label in self.labels)])

    def cases(self, doc: Doc) -> list[Case]:
        sentence = Sentence.from_range(doc, 0, len(doc)).as_written()
        if not sentence.words:
            return []
        if any(label not in doc.cats for label in self.labels):
            raise SmartsubError(
                f"The Doc has no categories. Run {self.name!r} before the explainer."
            )
        whole, gold = (0, len(sentence)), doc._.cats_gold or {}
        if gold and not set(gold) & set(self.labels):
            raise SmartsubError(f"The gold names {list(gold)}, but the classes are {self.labels}.")
        best = max(self.labels, key=doc.cats.__getitem__)
        if self.exclusive:
            wanted = [(label, 0, 1) for label, value in gold.items() if value >= 0.5][:1]
            return [
                Case(sentence, [Track(self.tagset, [(best, 0, 1)], wanted or None, unit=whole)])
            ]
        tracks = [
            decision_track(
                label,
                whole,
                threshold=self.threshold,
                predicted=doc.cats[label] >= self.threshold,
                gold=gold[label] >= 0.5 if label in gold else None,
            )
            for label in self.labels
        ]
        if self._always_one and (len(self.labels) == 1 or doc.cats[best] < self.threshold):
            track = score_track(best, whole, doc.cats[best], gold.get(best), self._threshold)
            tracks[self.labels.index(best)] = track
        return [Case(sentence, tracks)]

    def decide(self, scores: np.ndarray, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        """scores: (n_requests, n_labels)"""
        if self.exclusive:
            padded = np.pad(scores, ((0, 0), (1, 0)))[:, None]
            return [[(row, row.argmax(axis=1))] for row in padded]
        return [
            [
                two_tags(score, track.query.holds(score))
                for track in case.tracks
                for score in [row[self.labels.index(track.query.label)]]
            ]
            for row, (case, _) in zip(scores.astype(float), requests, strict=True)
        ]
