"""Word classes, capitals and articles."""

import re
from collections.abc import Sequence
from itertools import takewhile

CONTENT_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
FUNCTION_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ")

# Users read the substitutes, and show them to others.
OFFENSIVE = frozenset(
    "ass asshole bastard bitch crap crappy cunt damn dick fag fuck fucking nigger piss rape "
    "retard retarded shit shitty slut suck whore anal anus erection penile penis "
    "sex sexual sexually stupid suicide urine vagina vaginal".split()
)
# For a function word's Penn tag, other tags or words that can take its place. Without them "which"
# and "to" would have no substitute, and a modal could only become another modal.
KINDRED = {
    "CC": ("IN",),
    "CD": ("DT",),
    "DT": ("PRP$", "CD"),
    "EX": ("it", "they", "this"),
    "IN": ("CC",),
    "MD": ("RB",),
    "POS": ("CC",),
    "PRP$": ("DT",),
    "TO": ("CC", "MD"),
    "WDT": ("that", "who", "and"),
    "WP": ("that", "which"),
    "WP$": ("and", "where"),
    **dict.fromkeys(["VBD", "VBP", "VBZ"], ("also", "then", "often", "never")),
}
# Half of a pair, which cannot stand alone between two phrases.
CORRELATIVES = frozenset(["both", "either", "neither", "nor"])
_SINGULAR = frozenset("a an another each either every neither this that".split())
_PLURAL = frozenset("all both few many several these those".split())
# Penn tags whose words are spelled alike, or so few that they borrow their neighbour's.
_SAME_FORM = {"VBP": "VB", "NNPS": "NNS"}
_VOWEL_SOUND = re.compile(
    r"(?!eu|one|once|uni(?!m|n|d)|ubi|u[bcfklrstv][aeiou])[aeiou]|hour|hon[eo]|heir"
)


def word_class(part_of_speech: str) -> str:
    return "NOUN" if part_of_speech == "PROPN" else part_of_speech


def form_of(part_of_speech: str, tag: str) -> str:
    """What a substitute must share with the word to agree with the sentence."""
    return tag if part_of_speech == "AUX" else _SAME_FORM.get(tag, tag)


def match_case(substitute: str, word: str) -> str:
    if len(word) > 1 and word.isupper():
        return substitute.upper()
    return substitute.capitalize() if word[0].isupper() else substitute


def indefinite_article(article: str, following: str) -> str:
    """ "a" or "an" as the next word needs it, with the article's own capitals."""
    return match_case("an" if _VOWEL_SOUND.match(following.lower()) else "a", article)


def unfit_determiners(tags: Sequence[str]) -> frozenset[str]:
    """Those that disagree in number with the noun phrase that opens with these tags."""
    phrase = takewhile(lambda tag: tag.startswith(("NN", "JJ", "CD", "HYPH", "AFX", "VBN")), tags)
    nouns = [tag for tag in phrase if tag.startswith("NN")]
    return frozenset() if not nouns else _SINGULAR if nouns[-1].endswith("S") else _PLURAL


def opens_with_verb(tags: Sequence[str]) -> bool:
    """Adverbs aside."""
    return next((tag for tag in tags if not tag.startswith("RB")), "").startswith("VB")
