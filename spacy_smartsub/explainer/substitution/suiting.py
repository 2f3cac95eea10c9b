"""Substitutes that suit their text: a language model's words for the place, sifted."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np
from spacy.lang.en import English
from spacy.lang.en.stop_words import STOP_WORDS

from ...errors import SmartsubError, SmartsubWarning
from ...pretrained import LANGUAGE_MODEL
from ...text.inflection import dictionary_lemmas
from ...text.sentences import Sentence, Words, fuses
from .drawing import Drawn, draw
from .grammar import CONTENT_CLASSES, indefinite_article, word_class
from .language_model import Fill, LanguageModel, load_language_model, other_words

# The value of the setting `language_model` that asks for none.
NO_MODEL = "none"
# Unrelated words are drawn from the less alike half of so many likely ones.
_LIKELY = 32
_NEGATIONS = frozenset("not n't never no hardly barely".split())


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
    """What an English word can be, by the dictionary. "function" stands for all closed classes."""
    known = dictionary_lemmas(word)
    is_closed = word in STOP_WORDS and not known.keys() - {"NOUN", "ADV", "AUX"}
    if "AUX" in known or is_closed or word in _NEGATIONS:
        return frozenset(["function", *known.keys() & {"ADV", "AUX"}])
    return frozenset(known) or frozenset(["NUM"] if word.isdigit() else [])


def is_symbol(word: str) -> bool:
    return not any(map(str.isalnum, word))


class Suiter:
    """The dictionary that sifts the words is English, so it serves the default model only."""

    def __init__(self, model: LanguageModel) -> None:
        self.model, self._is_english = model, model.name == LANGUAGE_MODEL
        self._seen: dict[Sentence, dict[int, list[Fill]]] = {}

    def natural(self, sentence: Sentence, places: Sequence[int]) -> dict[int, list[Fill]]:
        """For each place, words that a person might have written there, the likeliest first."""
        seen = self._seen.setdefault(sentence, {})
        if lacking := [i for i in places if i not in seen]:
            fills = self.model.fills(sentence, lacking)
            seen |= {i: self._sift(sentence, i, fills[i]) for i in lacking}
        return {i: seen[i] for i in places}

    def natural_alone(self, text: Words, i: int) -> list[Fill]:
        """The same for one place, from all of its context."""
        return self._sift(text, i, self.model.fills(text, [i], alone=True)[i])

    def forget(self) -> None:
        self._seen.clear()

    def _sift(self, text: Words, i: int, fills: Sequence[Fill]) -> list[Fill]:
        word = text.words[i]
        opens = i == 0 or text.words[i - 1] in (".", "!", "?") and word.istitle()
        is_name = word.istitle() and not (opens and _classes(word.lower()))
        # A gene gets no surname. Only a name inside a sentence may become another.
        takes_names = (is_name and not opens) or (is_name and not re.search(r"[\dA-Z]", word[1:]))
        kept = []
        for fill in other_words(word, fills):
            new = fill.word
            is_known = not self._is_english or bool(_classes(new) or new in STOP_WORDS)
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
    ) -> list[str]:
        """Unrelated words of its class that could stand there; then the likeliest of its class."""
        fills = self._of_its_class(sentence, i, self.natural(sentence, [i])[i])
        likely, rest = fills[:n_likely], fills[n_likely : n_likely + max(_LIKELY, 4 * n_unrelated)]
        drawn = []
        if rest and n_unrelated:
            cosines, vectors = self.model.likeness(sentence.words[i], rest)
            far = np.argsort(cosines.round(6), kind="stable")[: max(len(rest) // 2, n_unrelated)]
            drawn = [
                Drawn(rest[k].word)
                for k in far[draw(vectors[far], n_unrelated, generator, steady=True)]
            ]
        return [*drawn, *(fill.word for fill in likely)]

    def _of_its_class(self, sentence: Sentence, i: int, fills: list[Fill]) -> list[Fill]:
        """Others come last, for a word whose class has few members."""
        if not self._is_english:
            return fills
        tagged, own = (
            word_class(sentence.doc[sentence.indices[i]].pos_),
            _classes(sentence.words[i].lower()),
        )
        if tagged in CONTENT_CLASSES and "function" not in own:
            own = frozenset([tagged])
        elif tagged and tagged != "NUM" and own:
            own = frozenset(["function"])

        def is_other(fill: Fill) -> bool:
            theirs = _classes(fill.word.lower())
            # Any sentence turns with a "not" put in, whatever stood there.
            denies = fill.word.lower() in _NEGATIONS
            return denies or not ((own or {"NOUN"}) & (theirs or {"NOUN"}))

        same = [fill for fill in fills if not is_other(fill)]
        return same if len(same) >= 6 else sorted(fills, key=is_other)[:6]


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
