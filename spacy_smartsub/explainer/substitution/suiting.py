"""Substitutes that suit their text: a language model's words for the place, sifted."""

import math
import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from spacy.lang.en import English
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Token

from ...errors import SmartsubError, SmartsubWarning
from ...pretrained import LANGUAGE_MODEL
from ...text.inflection import dictionary_lemmas, is_form
from ...text.sentences import Sentence, Words, fuses
from .drawing import Drawn, draw
from .grammar import (
    CLOSED_CLASSES,
    CONTENT_CLASSES,
    FUNCTION_CLASSES,
    indefinite_article,
    word_class,
)
from .language_model import Fill, LanguageModel, load_language_model, other_words
from .table import default_table

# The value of the setting `language_model` that asks for none.
NO_MODEL = "none"
# Unrelated words are drawn from the less alike half of so many likely ones.
_LIKELY = 32
# The language model's words for a place: for so few substitutes, for more, and in a name's place.
_FEW, _SHORTLIST, _LONG_LIST, _DEEP = 3, 72, 200, 1000
# A word is quite natural from these log-probabilities on: of the same class, and of another.
_NATURAL, _NATURAL_OTHER = -4.5, -1.5
# How fast it gets less so, and what more it takes where another class breaks the clause.
_STEEPNESS, _BREAKING = 0.7, 4
_NEGATIONS = frozenset(
    "not n't never no hardly barely neither nor none nobody nothing nowhere without few".split()
)
_MODALS = "can could may might must shall should will would do does did".split()


@cache
def _default_model() -> LanguageModel | None:
    try:
        return load_language_model(LANGUAGE_MODEL)
    except SmartsubError as error:
        warnings.warn(
            f"{error} Until then, substitutes come from the candidate table and may not suit the "
            f"text. language_model={NO_MODEL!r} asks for that, without this warning.",
            SmartsubWarning,
            stacklevel=2,
        )
        return None


def find_language_model(name: str | None) -> LanguageModel | None:
    """One that the user named must load. The default may be missing, which is said once."""
    return None if name == NO_MODEL else load_language_model(name) if name else _default_model()


@lru_cache(maxsize=50_000)
def _classes(word: str) -> frozenset[str]:
    """What an English word can be, by the dictionary, or by the lists of the closed classes."""
    known = frozenset(dictionary_lemmas(word))
    if closed := {name for name, words in CLOSED_CLASSES.items() if word in words}:
        return frozenset(closed)
    if "AUX" in known or (word in STOP_WORDS and not known - {"NOUN", "ADV"}):
        return known & {"AUX", "ADV"} or frozenset(["ADV"])
    return known or frozenset(["NUM"] if word.isdigit() else [])


@lru_cache(maxsize=50_000)
def _has_form(word: str, tag: str) -> bool:
    kinds = ("NOUN",) if tag[0] == "N" else ("VERB", "AUX")
    return any(is_form(word, part_of_speech=kind, tag=tag) for kind in kinds)


def _inflects_alike(new: str, tag: str) -> bool:
    """So that "inhibits" gets no "block", and "cells" no "tissue"."""
    if not tag.startswith(("VB", "NN")) or tag == "NNP":
        return True
    if tag[0] == "N" and not dictionary_lemmas(new):
        return tag == "NN"
    # The dictionary lets any mass noun be its own plural.
    return _has_form(new, tag) and (tag != "NNS" or not _has_form(new, "NN"))


def _governs_alike(new: str, token: Token) -> bool:
    """The verb after an auxiliary or "to" must keep its form: "is required", not "has required"."""
    if token.tag_ in ("MD", "TO"):
        return token.tag_ == "MD" and new.lower() in _MODALS
    return token.pos_ != "AUX"


def _is_ordinary(word: str) -> bool:
    """By use, since the dictionary has "china" and "oxford" too."""
    return word.lower() in default_table().lemmas


def _is_name(word: str) -> bool:
    return word.istitle() and not _classes(word.lower())


def is_symbol(word: str) -> bool:
    return not any(map(str.isalnum, word))


class Suiter:
    """The dictionary that sifts the words is English, so it serves the default model only."""

    def __init__(self, model: LanguageModel) -> None:
        self.model, self._is_english = model, model.name == LANGUAGE_MODEL
        self._seen: dict[tuple[Sentence, bool, int], dict[int, list[Fill]]] = {}
        self._weighed: dict[tuple[Sentence, int, bool], dict[str, float]] = {}

    def natural(
        self, sentence: Sentence, places: Sequence[int], *, alone: bool = False, wanted: int = 1
    ) -> dict[int, list[Fill]]:
        """For each place, words that a person might have written there, the likeliest first.

        alone: hide one place at a time, which is better and slower.
        wanted: how many of one part of speech are needed. More take a longer list.
        """
        count = _SHORTLIST if wanted <= _FEW else _LONG_LIST
        seen = self._seen.setdefault((sentence, alone, count), {})
        lacking = [i for i in places if i not in seen]
        # Where the model expects a sign, its first words lie far down the list.
        for depth in (count, _DEEP):
            fills = self.model.fills(
                sentence, lacking, alone=alone, count=depth, quick=wanted <= _FEW
            )
            seen |= {i: self._sift(sentence, i, fills[i])[:count] for i in lacking}
            lacking = [i for i in lacking if not seen[i]]
        return {i: seen[i] for i in places}

    def natural_after(self, text: Words, i: int) -> list[Fill]:
        """The same for one place of an edited text."""
        return self._sift(text, i, self.model.fills(text, [i], alone=True, count=_SHORTLIST)[i])

    def forget(self) -> None:
        self._seen.clear()
        self._weighed.clear()

    def _sift(self, text: Words, i: int, fills: Sequence[Fill]) -> list[Fill]:
        word = text.words[i]
        opens = i == 0 or text.words[i - 1] in (".", "!", "?") and word.istitle()
        is_name = word.istitle() and not (opens and _classes(word.lower()))
        # A gene gets no surname. Only a name inside a sentence may become another.
        takes_names = (is_name and not opens) or (is_name and not re.search(r"[\dA-Z]", word[1:]))
        goes_by_use = self._is_english and takes_names and _is_name(word)
        kept = []
        for fill in other_words(word, fills):
            new = fill.word
            is_known = not self._is_english or bool(_classes(new) or new in STOP_WORDS)
            if goes_by_use:
                is_known = _is_ordinary(new) or new in STOP_WORDS
            if is_symbol(word):
                fits = is_symbol(new) == word.isascii() or not self._is_english
            elif new.isdigit() or word[0].isdigit() and not any(map(str.isalpha, word)):
                fits = word[0].isdigit() and (new.isdigit() or new.isalpha() and is_known)
            else:
                is_letter = len(new) == 1 and new.isascii() and new not in "ai"
                fits = (
                    new.isalpha() and not is_letter and (is_known or takes_names and new.isascii())
                )
            if not self.model.is_cased and (
                opens and word[0].isupper() or not is_known or new == "i"
            ):
                new = new.capitalize()
            if (
                fits
                and new not in English.Defaults.tokenizer_exceptions
                and self._agrees(text, i, new)
            ):
                kept.append(replace(fill, word=new))
        return kept

    def _agrees(self, text: Words, i: int, new: str) -> bool:
        """With an "a" or "an" before it, or as one."""
        words = [*text.words[max(i - 1, 0) : i], new, *text.words[i + 1 : i + 2]]
        pairs = zip(words, words[1:], strict=False)
        return not self._is_english or all(
            indefinite_article(a, b).lower() == a.lower()
            for a, b in pairs
            if a in ("a", "an", "An", "A"[: i <= 1]) and b[0].isalpha()
        )

    def substitutes(
        self,
        sentence: Sentence,
        i: int,
        n_likely: int,
        n_unrelated: int,
        generator: np.random.Generator,
        *,
        alone: bool = False,
    ) -> list[str]:
        """Unrelated words of its class that could stand there; then the likeliest of its class."""
        wanted = n_likely + n_unrelated
        natural = self.natural(sentence, [i], alone=alone, wanted=wanted)[i]
        fills, others = self.by_class(sentence, i, natural)
        fills += others[: max(0, wanted - len(fills))]
        likely, rest = fills[:n_likely], fills[n_likely : n_likely + max(_LIKELY, 4 * n_unrelated)]
        if self._is_english and _is_name(sentence.words[i]):
            # One city for another would hide that the name decides.
            rest = self._ordinary_nouns(sentence, i, likely, alone) or rest
        drawn = []
        if rest and n_unrelated:
            cosines, vectors = self.model.likeness(sentence.words[i], rest)
            far = np.argsort(cosines.round(6), kind="stable")[: max(len(rest) // 2, n_unrelated)]
            drawn = [
                Drawn(rest[k].word)
                for k in far[draw(vectors[far], n_unrelated, generator, steady=True)]
            ]
        return [*drawn, *(fill.word for fill in likely)]

    def _ordinary_nouns(
        self, sentence: Sentence, i: int, taken: Sequence[Fill], alone: bool
    ) -> list[Fill]:
        """In a name's place they lie far down the language model's list."""
        fills = self.model.fills(sentence, [i], alone=alone, count=_DEEP, quick=True)[i]
        nouns = [f for f in fills if _is_ordinary(f.word) and _classes(f.word) == {"NOUN"}]
        return [fill for fill in self._sift(sentence, i, nouns) if fill not in taken][:_LIKELY]

    def natural_words(self, sentence: Sentence, i: int, *, alone: bool) -> dict[str, float]:
        """`naturalness` in the unedited sentence, which the searches of all its spans share."""
        if (key := (sentence, i, alone)) not in self._weighed:
            fills = self.natural(sentence, [i], alone=alone)[i]
            self._weighed[key] = self.naturalness(sentence, i, fills)
        return self._weighed[key]

    def naturalness(self, sentence: Sentence, i: int, fills: list[Fill]) -> dict[str, float]:
        """From 0 to 1 for each word, the most natural first."""
        token, (alike, _) = sentence.doc[sentence.indices[i]], self.by_class(sentence, i, fills)
        same, weighed = {fill.word for fill in alike}, []
        # A clause seldom survives another class in place of its finite verb or a function word.
        is_grammar = token.pos_ in FUNCTION_CLASSES or token.tag_ in ("VBD", "VBZ", "VBP")
        for fill in fills:
            fits = fill.word in same and (not self._is_english or _governs_alike(fill.word, token))
            enough = _NATURAL if fits else _NATURAL_OTHER + _BREAKING * is_grammar
            # Any sentence turns with a "not" put in, which teaches nothing.
            odds = min(fill.log_probability - enough, 0) - 3 * (fill.word.lower() in _NEGATIONS)
            weighed.append((round(math.exp(_STEEPNESS * odds), 4), fill.word))
        return {word: weight for weight, word in sorted(weighed, key=lambda pair: -pair[0])}

    def by_class(
        self, sentence: Sentence, i: int, fills: list[Fill]
    ) -> tuple[list[Fill], list[Fill]]:
        """RETURNS: those of the word's own part of speech and inflection, and the others."""
        if not self._is_english:
            return list(fills), []
        token = sentence.doc[sentence.indices[i]]
        tagged = word_class(token.pos_)
        own = _classes(sentence.words[i].lower()) or {"NOUN"}
        if tagged in own or (tagged in CONTENT_CLASSES and own <= {*CONTENT_CLASSES}):
            own = {tagged}

        def is_same(fill: Fill) -> bool:
            # Any sentence turns with a "not" put in, whatever stood there.
            word = fill.word.lower()
            is_alike = word not in _NEGATIONS and not own.isdisjoint(_classes(word) or {"NOUN"})
            return is_alike and (token.pos_ == "AUX" or _inflects_alike(word, token.tag_))

        others = [fill for fill in fills if not is_same(fill)]
        others.sort(key=lambda fill: fill.word.lower() in _NEGATIONS)
        return list(filter(is_same, fills)), others


def can_stand_alone(text: Words, i: int) -> bool:
    """False for the "do" of "don't", or a piece that another word would melt into."""
    following = i + 1 < len(text.words) and not text.spaces[i] and text.words[i + 1]
    is_host = bool(following) and (
        fuses(text.words[i], str(following))
        or following in ("'s", "'ve", "'m", "'re", "'ll", "'d")
        and text.words[i].lower() in STOP_WORDS
    )
    is_clitic = i > 0 and not text.spaces[i - 1] and text.words[i][0] in "'’"
    return not (is_host or is_clitic)
