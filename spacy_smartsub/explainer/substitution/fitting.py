"""The substitutes that fit their place. They need no encoder, and no seed changes them."""

from collections.abc import Collection, Sequence

import numpy as np

from ...text.sentences import Sentence
from .encoders import WordClass
from .grammar import (
    CONTENT_CLASSES,
    CORRELATIVES,
    KINDRED,
    form_of,
    opens_with_verb,
    unfit_determiners,
    word_class,
)
from .neighbours import EDGE, Tagged
from .table import CandidateTable

# In log probability: what a word of the same tag and another class must make up, as an adverb for
# "not"; what a kindred word must; and how far below the best one is still taken for grammatical.
_OTHER_KIND, _KINDRED, _WORST_FIT = 2.0, 3.0, 5.0


class Fitter:
    def __init__(self, table: CandidateTable) -> None:
        assert table.neighbours is not None
        self._neighbours, self._entries = table.neighbours, table.entries
        tokens = [(e.word, form_of(e.part_of_speech, e.tag)) for e in table.entries]
        self._rows = table.neighbours.locate(tokens)
        self._uses = np.array([entry.occurrences for entry in table.entries], dtype=float)
        self._forms = np.array([form for _, form in tokens])
        self._classes = np.array([word_class(entry.part_of_speech) for entry in table.entries])
        self._is_name = np.array([entry.part_of_speech == "PROPN" for entry in table.entries])
        self._is_content = np.isin(self._classes, CONTENT_CLASSES)
        words = [word for word, _ in tokens]
        # In a table without numbers, a determiner would have no rival: "at the mg per kg".
        self._kindred = {
            form: np.isin(self._forms, kin) | np.isin(words, kin)
            for form, kin in KINDRED.items()
            if form != "CD" or form in table.forms
        }

    def choose(
        self,
        sentence: Sentence,
        classes: Sequence[WordClass],
        i: int,
        count: int,
        taken: Collection[str],
    ) -> list[str]:
        """taken: the words and lemmas that may not stand in."""

        def token(j: int) -> Tagged:
            inside = 0 <= j < len(sentence)
            return (sentence.words[j].lower(), form_of(*classes[j])) if inside else EDGE

        fit = self._neighbours.fit(token(i - 1), token(i + 1), self._rows, self._uses)
        fit[self._is_name] = -np.inf
        kind, form = word_class(classes[i][0]), form_of(*classes[i]).replace("NNP", "NN")
        same = self._classes == kind
        is_function = kind not in CONTENT_CLASSES
        if (is_function and form in KINDRED) or (same & (self._forms == form)).any():
            same &= self._forms == form
        ahead = [tag for _, tag in classes[i + 1 :]]
        banned = {*taken, *unfit_determiners(ahead)}
        if is_function:
            # A main verb can stand for a copula, but not for the "was" of "was amplified".
            borrowed = (self._forms == form) & (kind != "AUX" or not opens_with_verb(ahead))
            kinds = [same, borrowed, self._kindred.get(form, False)]
            handicap = np.select(kinds, [0.0, _OTHER_KIND, _KINDRED], np.inf)
            words = self._best(fit - handicap, count, banned | CORRELATIVES, _WORST_FIT)
        else:
            # One word of another form, in case the tag is wrong.
            others = np.where(self._is_content & ~same, fit, -np.inf)
            words = self._best(np.where(same, fit, -np.inf), count - (count > 2), banned)
            words += self._best(others, count - len(words), {*banned, *words})
        opens = i == 0 and sentence.words[i][0].isupper()
        return [word.capitalize() if opens else word for word in words]

    def _best(
        self, fit: np.ndarray, count: int, banned: Collection[str], reach: float = np.inf
    ) -> list[str]:
        chosen: list[str] = []
        floor = -np.inf
        rows = np.flatnonzero(fit > floor)
        for row in rows[np.argsort(-fit[rows].round(9), kind="stable")]:
            if len(chosen) >= count or fit[row] <= floor:
                break
            entry = self._entries[row]
            word = "a" if entry.word == "an" else entry.word  # The variant spells it right.
            if not (word in banned or entry.lemma in banned or word in chosen):
                floor = floor if chosen else fit[row] - reach
                chosen.append(word)
        return chosen
