"""A frame's agent and theme, whatever its roleset calls them.

Role numbers differ between rolesets and inventories, and a model is least sure of them for nouns.
The construction is surer, so it decides where it can: a passive's subject is the theme, and what
follows "by" is the agent. The roleset's function tags settle the rest.
"""

import re
from dataclasses import dataclass

from spacy.tokens import Span, Token

from ..annotation.frames import Argument, Frame
from ..annotation.roles import role_function
from ..srl.renumbering import like_propbank
from ..text.inflection import dictionary_lemmas

# Verbs of two parties, with the preposition that brings in the second.
_PAIRED = {
    **dict.fromkeys(("bind", "attach", "lead", "contribute", "respond", "link", "relate"), ("to",)),
    **dict.fromkeys(("associate", "correlate", "interact", "interfere", "compete"), ("with",)),
    **dict.fromkeys(("depend", "act", "affect"), ("on", "upon")),
    "result": ("in",),
    "code": ("for",),
}
_PREPOSITIONS = frozenset(
    "about against at between by for from in into of on onto through to upon via with".split()
)
_PASSIVE = frozenset("am are be became become been being get gets got is was were".split())
_SKIPPED = frozenset("also either neither never nor not n't often only still then thus".split())
# "TNF-induced activation": the first part is who acts.
_CAUSING = re.compile(r"(.+?)[- ](mediated|induced|driven|dependent|cataly[sz]ed|triggered|evoked)")


@dataclass(frozen=True)
class Participants:
    agent: Span | None
    theme: Span | None
    others: list[Argument]


def find_participants(frame: Frame) -> Participants:
    numbered = [a for a in frame.arguments if a.role[3:].isdecimal()]
    verb, chosen = frame.predicate, dict[str, Argument]()
    before = [a for a in numbered if a.span.end <= verb.start and not _opener(a)]
    after = [a for a in numbered if a.span.start >= verb.end]
    objects = [a for a in after if not _opener(a)]

    def choose(place: str, options: list[Argument]) -> None:
        free = [a for a in options if not any(a is taken for taken in chosen.values())]
        chosen.update({place: free[0]} if free and place not in chosen else {})

    is_noun = _is_noun(verb[-1])
    is_passive = not is_noun and _is_passive(verb, before, objects)
    if is_noun or is_passive:
        choose("agent", [a for a in frame.arguments if _opener(a) == "by" and _can_act(a.span)])
        choose("agent", [a for a in frame.arguments if a.span.end <= verb.start and _cause(a.span)])
    second = [a for a in after if _opener(a) in _PAIRED.get(frame.lemma.split()[0], ())]
    if second and "agent" not in chosen:
        choose("theme", second)
        choose("agent", [a for a in after if _opener(a) == "of"] + before[::-1])
    elif is_noun:
        doers = [a for a in numbered if _function(a, frame) == "agent"]
        if "agent" in chosen or len(numbered) > 1 or frame.lemma not in _PAIRED:
            choose("theme", [a for a in after if _opener(a) == "of" and [a] != doers])
    elif is_passive and objects and not _has_auxiliary(verb[0]):  # "TNF-induced apoptosis"
        choose("theme", objects)
        choose("agent", [a for a in before if a.span.end + 1 >= verb.start])
    elif is_passive:
        choose("theme", before[::-1])
    elif before and objects and verb[0].nbor(-1).text == "-":  # "DNA-binding protein"
        choose("theme", before[::-1])
        choose("agent", objects)
    elif before and objects and frame.lemma != "be":
        choose("agent", before[::-1])
        choose("theme", objects[::-1] if _function(objects[0], frame) != "theme" else objects)
    for place in ("theme", "agent"):
        choose(place, [a for a in numbered if _function(a, frame) == place])
    if is_noun:
        choose("theme", [a for a in before[::-1] if a.span.end == verb.start])
    agent, theme = (
        _core(chosen[p].span, verb) if p in chosen else None for p in ("agent", "theme")
    )
    taken = [argument.role for argument in chosen.values()]
    others = [a for a in frame.arguments if all(a is not used for used in chosen.values())]
    return Participants(
        agent, theme, [a for a in others if a.role[2:] not in taken or a.role[0] == "C"]
    )


def _function(argument: Argument, frame: Frame) -> str | None:
    if frame.inventory == "pasbio":
        role, tag = like_propbank(argument.role, frame.sense), None
    else:
        role, tag = argument.role, role_function(argument.role, frame.sense)
    if role == "ARG0" or tag in ("PAG", "CAU"):
        return "agent"
    return "theme" if role == "ARG1" or tag == "PPT" else None


def _opener(argument: Argument) -> str | None:
    word = argument.span[0].lower_
    is_term = argument.span[1:2].text in ("-", "situ", "vitro", "vivo", "utero", "silico")
    return word if word in _PREPOSITIONS and not is_term else None


def _can_act(phrase: Span) -> bool:
    """Not the "by" of "by 50%" or "by adding salt"."""
    rest = phrase[1:]
    is_amount = any(token.lower_ in ("%", "fold", "percent", "half") for token in rest[:5])
    return len(rest) > 0 and not is_amount and rest[0].tag_ != "VBG"


def _cause(phrase: Span) -> Span | None:
    match = _CAUSING.fullmatch(phrase.text)
    if match is None:
        return None
    start = phrase.start_char
    return phrase.doc.char_span(start, start + len(match[1]), alignment_mode="expand")


def _is_noun(word: Token) -> bool:
    if word.tag_ or word.pos_:
        return word.tag_.startswith("NN") or word.pos_ in ("NOUN", "PROPN")
    return "VERB" not in dictionary_lemmas(word.lower_) and word.lower_.endswith(("ion", "ions"))


def _has_auxiliary(word: Token) -> bool:
    return _word_before(word) in _PASSIVE


def _word_before(word: Token) -> str:
    """Adverbs aside."""
    for token in reversed(word.doc[max(0, word.i - 5) : word.i]):
        if not (token.is_space or token.lower_ in _SKIPPED or token.tag_.startswith("RB")):
            return token.lower_
    return ""


def _is_passive(verb: Span, before: list[Argument], objects: list[Argument]) -> bool:
    word, previous = verb[-1], _word_before(verb[0])
    is_participle = word.tag_ == "VBN" or word.lower_.endswith("ed")
    if not is_participle or previous in ("has", "have", "had", "having"):
        return False
    if previous in _PASSIVE or previous == "-":
        return True
    following = verb.doc[verb.end : verb.end + 1].text.lower()
    return not (before and objects) and (word.tag_ != "VBD" or following == "by")


def _core(span: Span, verb: Span) -> Span:
    """Without a leading preposition, the "-mediated" of a cause, or a possessive's ending."""
    span = (_cause(span) if span.end <= verb.start else None) or span
    while len(span) > 1 and (span[0].is_space or _opener(Argument(span, ""))):
        if span[0].lower_ == "to" and span[1].tag_ == "VB":
            break
        span = span[1:]
    while len(span) > 1 and span[-1].lower_ in ("'s", "’s", "-", ","):
        span = span[:-1]
    return span
