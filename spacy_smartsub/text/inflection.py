"""English dictionary forms, from lemminflect."""

import re
import unicodedata
from functools import cache, lru_cache
from threading import Lock
from typing import Any

from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Token

_IMPORTING = Lock()
_SUFFIX_RULES = [("ies", "y"), ("ied", "y"), ("s", ""), ("es", "")] + [
    (suffix, ending) for suffix in ("ed", "ing") for ending in ("e", "")
]
# Nouns that have a roleset of their own, or another verb's, beside that of their verb.
_VERBS_OF_NOUNS = {"examination": "examine", "inactivation": "inactivate", "induction": "induce"}
_ACTION_ENDINGS = [
    ("ization", ["ize"]),
    ("isation", ["ise"]),
    ("ification", ["ify"]),
    ("ation", ["ate"]),
    ("ction", ["ct", "ce"]),
    ("ssion", ["ss"]),
    ("ing", ["", "e"]),
]


@cache
def _lemminflect() -> Any:
    """Import lemminflect without letting it add or clash with `Token._` extensions."""
    from spacy.tokens.underscore import Underscore

    registered = Underscore.token_extensions
    names = ("lemma", "inflect")
    with _IMPORTING:
        existing = {name: registered.pop(name) for name in names if Token.has_extension(name)}
        try:
            import lemminflect
        finally:
            for name in names:
                registered.pop(name, None)
            registered.update(existing)
    return lemminflect


@lru_cache(maxsize=50_000)
def dictionary_lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """Lemmas of a lower-case word by part of speech; empty if the dictionary lacks it."""
    return _lemminflect().getAllLemmas(word)


@lru_cache(maxsize=50_000)
def possible_lemmas(word: str) -> tuple[str, ...]:
    """The word and each lemma that it may be a form of, by dictionary or else by suffix."""
    known = dictionary_lemmas(word)
    if known:
        lemmas = [lemma for part in sorted(known) for lemma in known[part]]
    else:
        lemmas = [word.removesuffix(old) + new for old, new in _SUFFIX_RULES if word.endswith(old)]
    return tuple(dict.fromkeys([word, *lemmas]))


def inflect(lemma: str, tag: str) -> str:
    """The lemma under a Penn Treebank tag."""
    return _lemminflect().getInflection(lemma, tag)[0]


def is_form(word: str, *, part_of_speech: str, tag: str) -> bool:
    """Whether the dictionary spells some lemma this way under a Penn Treebank tag."""
    return any(
        word in _lemminflect().getInflection(lemma, tag, inflect_oov=False)
        for lemma in dictionary_lemmas(word).get(part_of_speech, ())
    )


def verbs_behind(noun: str) -> list[str]:
    """The verbs that an action noun may come from, by its ending alone."""
    for ending, verbs in _ACTION_ENDINGS:
        if noun.endswith(ending) and len(noun) >= len(ending) + 3:
            return [noun.removesuffix(ending) + verb for verb in verbs]
    return []


@lru_cache(maxsize=50_000)
def predicate_lemma(word: str, sense: str | None) -> str:
    """The lemma that a sense names, or else the verb behind a word. In American spelling."""
    if word.removesuffix("s") in _VERBS_OF_NOUNS:
        lemma = _VERBS_OF_NOUNS[word.removesuffix("s")]
    elif sense:
        lemma = (sense.rpartition(".")[0] or sense).replace("_", " ")
        if lemma.replace("-", "")[:4] == word[:4]:
            lemma = lemma.replace("-", "")
    elif known := dictionary_lemmas(word).get("VERB") or dictionary_lemmas(word).get("AUX"):
        lemma = known[0]
    elif word.endswith(("ion", "ions")):
        lemma = next(iter(verbs_behind(word.removesuffix("s"))), word.removesuffix("s"))
    elif word.endswith("ses") and word[:-3].endswith(("ly", "o", "ne", "sta", "the")):
        lemma = f"{word[:-2]}is"
    elif word.endswith(("ed", "ing", "s")) and not word.endswith(("is", "us", "ss")):
        lemma = next(iter(_lemminflect().getLemma(word, "VERB")), word)
    else:
        lemma = word
    american = re.sub("(?<![cv])(?<!pr)([iy])se$", r"\1ze", lemma)
    is_variant = dictionary_lemmas(american) or not dictionary_lemmas(lemma)
    return american if is_variant and len(lemma) > 6 else lemma


def looks_foreign(text: str) -> bool:
    """By its letters, or by how few of its words are English. Biomedical text has some of each."""
    text = unicodedata.normalize("NFKC", text[:2000])
    letters = [char for char in text if char.isalpha()]
    foreign = sum(not char.isascii() for char in letters)
    if foreign >= 2 and foreign > 0.15 * len(letters):
        return True
    words = re.findall(r"\b[^\W\dA-Z_]{3,}\b", text)
    unknown = [word for word in words if word not in STOP_WORDS and not dictionary_lemmas(word)]
    has_grammar = any(word in STOP_WORDS for word in words)
    return (
        len(unknown) >= 2
        and len(unknown) > 0.6 * len(words)
        and not has_grammar
        and min(map(len, unknown)) <= 4
    )
