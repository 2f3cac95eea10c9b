"""Word classes, capitals and articles."""

import re

CONTENT_CLASSES = ("NOUN", "VERB", "ADJ", "ADV")
FUNCTION_CLASSES = ("ADP", "AUX", "CCONJ", "DET", "NUM", "PART", "PRON", "SCONJ")

# Users read the substitutes, and show them to others.
OFFENSIVE = frozenset(
    "ass asshole bastard bitch crap crappy cunt damn dick fag fuck fucking nigger piss rape "
    "retard retarded shit shitty slut suck whore anal anus erection penile penis "
    "bitches boobs goddamn idiot porn pussy raped retards tits "
    "sex sexual sexually stupid suicide urine vagina vaginal".split()
)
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


# The dictionary has only the open classes.
CLOSED_CLASSES = {
    name: frozenset(words.split())
    for name, words in {
        "DET": "a an the this that these those some any each every all both either neither no "
        "another several such my your his her its our their",
        "PRON": "i me you he him she her it we us they them this that these those who whom which "
        "what whose there someone something everyone everything anyone anything nobody nothing "
        "none itself himself herself themselves myself ourselves",
        "ADP": "about above across after against along among amongst around as at before behind "
        "below beneath beside besides between beyond by despite during except for from in inside "
        "into like near of off on onto outside over per since than through throughout to toward "
        "towards under unlike until upon versus via with within without",
        "CCONJ": "and or but nor yet plus",
        "SCONJ": "after although as because before if once since than that though unless until "
        "when whenever where whereas whether while whilst how why",
    }.items()
}
