"""spaCy's entity recogniser. Its probabilities come from stepping the transition system."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import softmax
from spacy.language import Language
from spacy.tokens import Doc, Span

from ...registry import predictors
from ...text.bio import TagSet
from ...text.sentences import fits, get_sentences
from .pipes import Component
from .protocol import Case, Request, Tagged, TargetKind, Track, in_words

_BIO = {"B": "B", "U": "B", "I": "I", "L": "I"}


class NerPredictor(Component):
    """Beam scores would describe another model than the greedy one that made the entities."""

    def __init__(self, nlp: Language, name: str) -> None:
        super().__init__(nlp, name)
        self.tagset = TagSet.from_labels(self.pipe.labels)
        moves = self.pipe.moves
        names = [moves.get_class_name(i).partition("-") for i in range(moves.n_moves)]
        self._moves = np.array([move if label or move == "O" else "" for move, _, label in names])
        self._labels = np.array([label for _, _, label in names])
        tags = [f"{_BIO[move]}-{label}" if label else "O" for move, _, label in names]
        self._columns = np.array([self.tagset.index[tag] for tag in tags])

    def cases(self, doc: Doc) -> list[Case]:
        entities = [(e.label_, e.start, e.end) for e in doc.ents if self.tagset.has_label(e.label_)]
        gold = self.gold_spans(doc)
        return [
            Case(
                s.as_written(),
                [
                    Track(
                        self.tagset,
                        in_words(s, entities),
                        None if gold is None else in_words(s, gold),
                    )
                ],
            )
            for s in get_sentences(doc, unbroken=[span[1:] for span in entities])
            if fits(s)
        ]

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        with self.placed(requests) as (docs, places):
            model = self.pipe.model.predict(docs)
        states = self.pipe.moves.init_batch(docs)
        lengths = np.array([len(doc) for doc in docs])
        probabilities = np.zeros((len(docs), lengths.max(), len(self.tagset)), dtype=np.float32)
        actions = np.full((len(docs), lengths.max() + 1), np.flatnonzero(self._moves == "O")[0])
        to_tags = np.eye(len(self.tagset))[self._columns]
        for t in range(lengths.max()):
            rows = np.flatnonzero(lengths > t)
            active = [states[i] for i in rows]
            scores = self.pipe.model.ops.to_numpy(model.predict(active))[:, : len(self._moves)]
            tokens = [docs[i][t] for i in rows]
            ends = [t + 1 == len(w.doc) or bool(w.nbor().is_sent_start) for w in tokens]
            valid = self._valid(actions[rows, t], np.array(ends))
            valid[
                np.ix_(np.array([w.is_space for w in tokens]), np.isin(self._moves, ["B", "U"]))
            ] = False
            chances = softmax(np.where(valid, scores, -np.inf), axis=1)
            probabilities[rows, t] = chances @ to_tags
            actions[rows, t + 1] = chances.argmax(axis=1)
            self.pipe.transition_states(active, np.ascontiguousarray(chances, dtype=np.float32))
        model.clear_memory()
        tags = self._columns[actions[:, 1:]]
        return [[(probabilities[i, words], tags[i, words])] for i, words in enumerate(places)]

    def _valid(self, previous: np.ndarray, is_last: np.ndarray) -> np.ndarray:
        """RETURNS: (n_states, n_moves), the moves that BILUO allows after `previous`."""
        is_open = np.isin(self._moves[previous], ["B", "I"])[:, None]
        same_label = self._labels[previous][:, None] == self._labels
        valid = np.where(
            is_open,
            same_label & np.isin(self._moves, ["I", "L"]),
            np.isin(self._moves, ["B", "U", "O"]),
        )
        return valid & ~(is_last[:, None] & np.isin(self._moves, ["B", "I"]))


def entities(pipe: Any, doc: Doc) -> Sequence[Span] | None:
    return doc.ents if doc.has_annotation("ENT_IOB") else None


predictors.register("ner", func=TargetKind(NerPredictor, entities))
