"""A frame's agent and theme, whatever its roleset calls them.

Role numbers differ between rolesets and inventories, and a model is least sure of them for nouns.
The construction is surer, so it decides where it can: a passive's subject is the theme, and what
follows "by" is the agent. The roleset's function tags settle the rest.
"""

import re
from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..annotation.frames import Argument, Frame
from ..annotation.roles import role_function
from ..srl.renumbering import like_propbank
from ..text.inflection import dictionary_lemmas
from .phrases import is_joined, is_measure, opener, without_opener

# Words of two parties, with the preposition that brings in the second.
_PAIRED = {
    **dict.fromkeys(("bind", "attach", "lead", "contribute", "respond", "link", "relate"), ("to",)),
    **dict.fromkeys(("associate", "correlate", "interact", "interfere", "compete"), ("with",)),
    **dict.fromkeys(("depend", "act", "affect", "effect", "impact", "influence"), ("on", "upon")),
    **dict.fromkeys(("result", "role", "involve", "participate", "implicate"), ("in",)),
    **dict.fromkeys(("code", "require", "essential", "necessary", "responsible"), ("for",)),
}
# Their nouns have one party, which is what changes: "cell migration".
_INTRANSITIVE = frozenset(
    "migrate proliferate signal grow survive die progress move invade".split()
)
_BE = frozenset("am are be became become been being get gets got is was were".split())
# "TNF-induced activation": the first part is who acts.
CAUSING = re.compile(r"(.+?)[- ](mediated|induced|driven|dependent|cataly[sz]ed|triggered|evoked)")
# A side, and the arguments that could fill it, the likeliest first.
Choices = Iterator[tuple[str, list[Argument]]]


def find_sides(frame: Frame) -> tuple[Span | None, Span | None, list[Argument]]:
    """RETURNS: the agent, the theme, and the other arguments."""
    chosen: dict[str, Argument] = {}
    for side, options in _choices(frame):
        free = [a for a in options if not any(a is taken for taken in chosen.values())]
        free = [a for a in free if side == "theme" or not is_measure(_core(a.span, frame))]
        chosen.update({side: free[0]} if free and side not in chosen else {})
    agent, theme = (
        _core(chosen[s].span, frame) if s in chosen else None for s in ("agent", "theme")
    )
    if agent is None and _is_noun(frame.predicate[-1]):
        agent = _cause_before(frame)
    taken = [argument.role for argument in chosen.values()]
    others = [a for a in frame.arguments if all(a is not used for used in chosen.values())]
    return agent, theme, [a for a in others if a.role[2:] not in taken or a.role[0] == "C"]


def _choices(frame: Frame) -> Choices:
    verb = frame.predicate
    numbered = [a for a in frame.arguments if a.role[3:].isdecimal()]
    before = [a for a in numbered if a.span.end <= verb.start and not opener(a.span)][::-1]
    after = [a for a in numbered if a.span.start >= verb.end and not is_measure(a.span)]
    objects = [a for a in after if not opener(a.span)]
    is_noun = _is_noun(verb[-1])
    is_passive = not is_noun and _is_passive(verb, before, objects)
    is_causing = CAUSING.fullmatch(f"x-{verb.text}")
    acting = [a for a in frame.arguments if opener(a.span) == "by" and _can_act(a.span)]
    acting += [a for a in frame.arguments if a.span.end <= verb.start and _cause(a.span)]
    if is_noun or is_passive:
        yield "agent", acting
    linked = [a for a in frame.arguments if a.span.start >= verb.end]
    second = [a for a in linked if opener(a.span) in _PAIRED.get(frame.lemma.split()[0], ())]
    second = [a for a in second if a in after or not after or is_noun]
    if second and not (acting and (is_noun or is_passive)):
        yield "theme", second
        yield "agent", [a for a in after if opener(a.span) == "of"] + before
    elif is_noun:
        if frame.lemma in _INTRANSITIVE and not acting and len(numbered) == 1:
            yield "theme", numbered
        doers = [a for a in numbered if _function(a, frame) == "agent"]
        if acting or len(numbered) > 1 or frame.lemma not in _PAIRED:
            yield "theme", [a for a in after if opener(a.span) == "of" and [a] != doers]
    elif before and verb[-1].tag_ == "JJ" and verb[0].nbor(-1).text == "-" and not is_causing:
        yield "theme", before  # "PTEN-deficient cells"
    elif is_passive and objects and _word_before(verb[0]) not in _BE:  # "TNF-induced apoptosis"
        yield "theme", objects
        yield "agent", [a for a in before if a.span.end + 1 >= verb.start]
    elif is_passive:
        yield "theme", before
    elif before and objects and _is_compound(verb, before[0]):  # "DNA-binding protein"
        is_active = verb[-1].tag_ == "VBG" or verb.text.endswith("ing")
        yield ("theme" if is_active else "agent"), before
        yield ("agent" if is_active else "theme"), objects
    elif before and objects and frame.lemma != "be":
        yield "agent", before
        yield "theme", objects[::-1] if _function(objects[0], frame) != "theme" else objects
    for side in ("theme", "agent"):
        yield side, [a for a in before + after if _function(a, frame) == side]
    yield "theme", [a for a in before if a.span.end == verb.start] if is_noun else objects


def _function(argument: Argument, frame: Frame) -> str | None:
    if frame.inventory == "pasbio":
        role, tag = like_propbank(argument.role, frame.sense), None
    else:
        role, tag = argument.role, role_function(argument.role, frame.sense)
    if role == "ARG0" or tag in ("PAG", "CAU"):
        return "agent"
    return "theme" if role == "ARG1" or tag == "PPT" else None


def _can_act(phrase: Span) -> bool:
    """Not the "by" of "by 50%" or "by adding salt"."""
    return len(phrase) > 1 and not is_measure(phrase) and phrase[1].tag_ != "VBG"


def _cause(phrase: Span) -> Span | None:
    match, start = CAUSING.fullmatch(phrase.text), phrase.start_char
    return match and phrase.doc.char_span(start, start + len(match[1]), alignment_mode="expand")


def _cause_before(frame: Frame) -> Span | None:
    """The "A" of "A-mediated inhibition", which the model may give to "mediated" alone."""
    doc, start = frame.predicate.doc, frame.predicate.start - 1
    while start > 0 and is_joined(doc[start]):
        start -= 1
    cause = _cause(doc[max(start, 0) : frame.predicate.start])
    return None if cause is None or is_measure(cause) else cause


def _is_noun(word: Token) -> bool:
    if word.tag_ or word.pos_:
        return word.tag_.startswith("NN") or word.pos_ in ("NOUN", "PROPN")
    return "VERB" not in dictionary_lemmas(word.lower_) and word.lower_.endswith(("ion", "ions"))


def _is_compound(verb: Span, previous: Argument) -> bool:
    """The hyphen may be missing, as in "fibrosis driving cytokines"."""
    is_agentless = previous.role != "ARG0" and previous.span.end == verb.start
    return verb[0].nbor(-1).text == "-" or (verb[-1].tag_ == "VBG" and is_agentless)


def _word_before(word: Token) -> str:
    """Adverbs aside."""
    for token in reversed(word.doc[max(0, word.i - 5) : word.i]):
        if not (token.is_space or token.tag_.startswith(("RB", "CC")) or token.lower_ == "not"):
            return token.lower_
    return ""


def _is_passive(verb: Span, before: list[Argument], objects: list[Argument]) -> bool:
    word, previous = verb[-1], _word_before(verb[0])
    is_participle = word.tag_ == "VBN" or word.lower_.endswith("ed")
    if not is_participle or previous in ("has", "have", "had", "having"):
        return False
    if previous in _BE or previous == "-":
        return True
    following = verb.doc[verb.end : verb.end + 1].text.lower()
    return not (before and objects) and (word.tag_ != "VBD" or following == "by")


def _core(span: Span, frame: Frame) -> Span:
    """Without a leading preposition, or the "-mediated" of a cause."""
    return without_opener((_cause(span) if span.end <= frame.predicate.start else None) or span)
