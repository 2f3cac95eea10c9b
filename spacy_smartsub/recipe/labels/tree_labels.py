"""Frames within people's syntax trees: the tree gives each span, and a model gives its role.

A model that learned from web text knows the roles of verbs better than those of nouns. So the
verbs are labelled first, and their habits then guide the rest: "inhibition of X" gives X the role
that objects of "inhibit" had.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment
from spacy.tokens import Doc

from ...annotation.frames import UNSURE_KEY, Frame, make_frame, set_complete, write_frames
from ...annotation.roles import is_numbered
from ...runtime.batching import batch_by_length
from ...runtime.progress import Progress, silent
from ...srl.batch import Query
from ...srl.component import SemanticRoleLabeller
from ...srl.labels import Labels
from ...text.sentences import Sentence
from ...text.terms import Range, citations, main_word, spell_predicate, trim_edges
from ...text.trees import Node
from .event_labels import triggers
from .lexicon import Candidate, Lexicon
from .slots import Need, Slot
from .usage import meant_sense, usual_roles

_NEVER = -50.0
_UNLIKELY = -4.0
_HINT = 2.5
_HABIT_WEIGHT = 1.5
# For the first and second of the usual roles, in place of the model's score.
_USUAL = (12.0, 8.0)
# Web text has hardly any "TNF-induced", so the model's scores for TNF count for little.
_UNTAUGHT = -1.5
# Prepositions that mostly give a place or a time.
_SETTINGS = ("in", "at", "during", "within")
_NOT_OBLIQUE = ("subject", "object", "other", "raised", "infinitive", "rest", *_SETTINGS)
_HINTS = {
    "TMP": ["ARGM-TMP"],
    "MNR": ["ARGM-MNR"],
    "PRP": ["ARGM-PRP", "ARGM-CAU"],
    "LOC": ["ARGM-LOC"],
    "ADV": ["ARGM-ADV", "ARGM-PRD"],
    "modal": ["ARGM-MOD"],
    "adjective": ["ARGM-ADJ"],
    "agent": ["ARG0"],
    "raised": ["ARG1"],
    "rest": ["C-ARG1"],
}


@dataclass
class _Predicate:
    """scores: (n_slots, n_roles + 1) log probabilities; the last column is for no role."""

    doc: Doc
    candidate: Candidate
    sense: str | None
    lemma: str
    slots: list[Slot]
    scores: np.ndarray

    @property
    def follows_verb(self) -> bool:
        """A form of the lemma, as "effect" is not of affect.01, without a clause of its own."""
        word = self.doc[self.candidate.extent[1] - 1].lower_
        return not self.candidate.clausal and word[:2] in self.lemma


def label_trees(
    srl: SemanticRoleLabeller,
    items: Sequence[tuple[Node, Doc]],
    lexicon: Lexicon,
    rolesets: Mapping[str, Mapping[str, str]],
    *,
    progress: Progress = silent,
) -> None:
    """Write frames into each tree's Doc. rolesets: the description of each role of each sense."""
    batches = list(batch_by_length([len(doc) for _, doc in items]))
    predicates = [
        predicate
        for batch in progress(batches, len(batches), "Batches")
        for predicate in _read(srl, [items[i] for i in batch], lexicon)
    ]
    chooser = _Chooser(srl.schema.roles, rolesets)
    frames: dict[int, list[Frame]] = defaultdict(list)
    for predicate in sorted(predicates, key=lambda p: not p.candidate.clausal):
        frames[id(predicate.doc)].append(chooser.choose(predicate))
    for _, doc in items:
        set_complete(doc, True)
        write_frames(doc, sorted(frames[id(doc)], key=lambda frame: frame.predicate.start))


def _read(
    srl: SemanticRoleLabeller, items: Sequence[tuple[Node, Doc]], lexicon: Lexicon
) -> Iterator[_Predicate]:
    sentences = [Sentence.from_range(doc, 0, len(doc)) for _, doc in items]
    named, places, options = [], [], []
    for i, ((tree, doc), sentence) in enumerate(zip(items, sentences, strict=True)):
        candidates = list(lexicon.find(tree, sentence, triggers(doc)))
        doc.spans[UNSURE_KEY] = [doc[slice(*c.extent)] for c in candidates if not c.sure]
        for candidate in (c for c in candidates if c.sure):
            main = main_word(sentence.words, *candidate.extent)
            word = spell_predicate(sentence.words, *candidate.extent)
            particles = [sentence.words[s.range[0]].lower() for s in candidate.slots]
            named.append((candidate, word))
            places.append((i, main, main + 1))
            options.append(srl.schema.candidates(word, "propbank", particles))
    reading = srl.reader().read(sentences)
    senses = [
        _settle(srl.schema, sense, candidate, sentences[place[0]])
        for sense, (candidate, _), place in zip(
            reading.senses(places, options), named, places, strict=True
        )
    ]
    queries = [Query(*p, "propbank", sense) for p, sense in zip(places, senses, strict=True)]
    for (candidate, word), query, (tags, _, _) in zip(
        named, queries, reading.frames(queries), strict=True
    ):
        slots = _apart(candidate, sentences[query.sentence])
        roles = np.concatenate([tags[:, 1::2] + tags[:, 2::2], tags[:, :1]], axis=1)
        means = [roles[slice(*slot.range)].mean(0) for slot in slots]
        scores = np.log(np.reshape(means, (-1, roles.shape[1])) + 1e-6)
        sense = srl.schema.senses[query.sense].partition(":")[2] or None
        lemma = sense.rpartition(".")[0] if sense else word[:7]
        yield _Predicate(items[query.sentence][1], candidate, sense, lemma, slots, scores)


def _settle(labels: Labels, index: int, candidate: Candidate, sentence: Sentence) -> int:
    """The model's choice of sense, unless the tree or biomedical usage knows better."""
    chosen = labels.senses[index].partition(":")[2]
    word = sentence.words[candidate.extent[1] - 1].lower()
    meant = candidate.sense or meant_sense(chosen, word, candidate.slots, sentence.words)
    return labels.index_of("propbank", meant)


def _apart(candidate: Candidate, sentence: Sentence) -> list[Slot]:
    """Without citations at their edges, and without those that overlap an earlier one."""
    cited, taken, kept = citations(sentence), set(range(*candidate.extent)), []
    for slot in candidate.slots:
        start, end = slot.range
        inside = sentence.words[start:end]
        end += inside.count("(") > inside.count(")") and sentence.words[end : end + 1] == (")",)
        inner: Range = trim_edges(sentence.words, (start, end), cited)
        words = {*range(*inner), *range(*(slot.reference or (0, 0)))}
        if inner[0] < inner[1] and not words & taken:
            taken |= words
            kept.append(Slot(inner, slot.place, slot.need, slot.functions, slot.reference))
    return kept


class _Chooser:
    """Gives the slots of a predicate their likeliest roles, each number at most once."""

    def __init__(self, roles: Sequence[str], rolesets: Mapping[str, Mapping[str, str]]) -> None:
        self._roles, self._rolesets = list(roles), rolesets
        self._numbered = np.array([is_numbered(role) for role in (*roles, "")])
        self._linked = np.array([role[:2] in ("R-", "C-") for role in (*roles, "")])
        self._habits: dict[tuple[str, str], np.ndarray] = defaultdict(
            lambda: np.zeros(len(roles) + 1)
        )

    def choose(self, predicate: _Predicate) -> Frame:
        (start, end), arguments = predicate.candidate.extent, []
        rows = [self._adjust(predicate, i) for i in range(len(predicate.slots))]
        for slot, column in zip(predicate.slots, self._assign(rows), strict=True):
            if slot.place == "particle" and "_" in predicate.lemma and slot.range[0] == end:
                end = slot.range[1]
            elif column < len(self._roles):
                role = self._roles[column]
                arguments.append((role, *slot.range))
                if slot.reference and f"R-{role}" in self._roles:
                    arguments.append((f"R-{role}", *slot.reference))
                if predicate.candidate.clausal:
                    self._note(predicate.lemma, slot.place, column)
        return make_frame(predicate.doc, (start, end), arguments, sense=predicate.sense)

    def _note(self, lemma: str, place: str, column: int) -> None:
        places = ["subject", "by"] if place == "agent" else [place]
        if self._numbered[column] and place not in _NOT_OBLIQUE:
            places.append("oblique")
        for name in places:
            self._habits[lemma, name][column] += 1

    def _adjust(self, predicate: _Predicate, index: int) -> np.ndarray:
        slot, scores = predicate.slots[index], predicate.scores[index].copy()
        if slot.place == "oblique":
            scores = scores.clip(min=_UNTAUGHT)
        hinted = [role for key in (slot.place, *slot.functions) for role in _HINTS.get(key, ())]
        described = self._rolesets.get(predicate.sense or "")
        for i, role in enumerate(self._roles):
            if role in hinted:
                scores[i] += _HINT
            elif self._linked[i] and (slot.place, role) != ("infinitive", "C-ARG1"):
                scores[i] += _NEVER
            if self._numbered[i] and described and role not in described:
                scores[i] += _UNLIKELY
            if role == "ARG0" and slot.place == "object":
                scores[i] += _UNLIKELY
        if slot.place == "adjective":
            scores[self._numbered] += _UNLIKELY
        elif slot.place in _SETTINGS:
            scores[self._numbered] -= _HINT / 2
        if predicate.follows_verb and slot.place not in ("other", "adjective"):
            scores += _HABIT_WEIGHT * self._habit(predicate.lemma, slot.place)
        if slot.need is not Need.OPTIONAL:
            scores[-1] += _NEVER
        if slot.need is Need.NUMBERED:
            scores[~self._numbered] += _NEVER
        for role, score in zip(self._usual(predicate, slot), _USUAL, strict=False):
            if role in self._roles:
                scores[self._roles.index(role)] = score
        return scores

    def _usual(self, predicate: _Predicate, slot: Slot) -> list[str]:
        candidate, sense = predicate.candidate, predicate.sense or ""
        if slot.need is Need.OPTIONAL and predicate.scores[predicate.slots.index(slot), -1] > -0.7:
            return []
        is_before = slot.place == "of" and slot.range[1] <= candidate.extent[0]
        return usual_roles(
            sense,
            [*["before"] * is_before, slot.place],
            [token.lower_ for token in predicate.doc[slice(*slot.range)]],
            self._rolesets.get(sense, {}),
            clausal=candidate.clausal,
        )

    def _habit(self, lemma: str, place: str) -> np.ndarray:
        """The log share of each role in this place, among the lemma's verbs."""
        usual = {"of": "ARG1", "object": "ARG1", "by": "ARG0", "oblique": "ARG0"}.get(place)
        if place == "of":
            objects, subjects = (self._habits[lemma, name].sum() for name in ("object", "subject"))
            place = "object" if objects >= 0.3 * subjects else "subject"
        prior = [0.1 + (role == usual) for role in (*self._roles, "")]
        counts = self._habits[lemma, place] + prior
        return np.log(counts / counts.max())

    def _assign(self, rows: Sequence[np.ndarray]) -> list[int]:
        if not rows:
            return []
        scores, numbers = np.stack(rows), np.flatnonzero(self._numbered)
        others = np.where(self._numbered, -np.inf, scores)
        fallbacks = np.where(np.eye(len(rows), dtype=bool), others.max(1), -np.inf)
        columns = linear_sum_assignment(np.hstack([scores[:, numbers], fallbacks]), maximize=True)[
            1
        ]
        return [
            int(numbers[column] if column < len(numbers) else others[i].argmax())
            for i, column in enumerate(columns)
        ]
