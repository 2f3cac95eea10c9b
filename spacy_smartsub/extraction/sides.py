"""A frame's agent and theme, whatever its roleset calls them.

Role numbers differ between rolesets and inventories, and a model is least sure of them for nouns.
The construction is surer, so it decides where it can: a passive's subject is the theme, and what
follows "by" is the agent. The roleset's function tags settle the rest.
"""

import re
from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..annotation.frames import Argument, Frame
from ..annotation.roles import is_numbered, role_function
from ..srl.renumbering import like_propbank
from .phrases import CAUSING, is_joined, is_measure, is_noun, opener, without_opener
from .surroundings import cause_in, complete_sides

# Words of two parties, with the preposition that brings in the second.
_PAIRED = {
    **dict.fromkeys(("bind", "attach", "lead", "contribute", "respond", "link", "relate"), ("to",)),
    **dict.fromkeys(("associate", "correlate", "interact", "interfere", "compete"), ("with",)),
    **dict.fromkeys(("depend", "act", "affect", "effect", "impact", "influence"), ("on", "upon")),
    **dict.fromkeys(("result", "role", "involve", "participate", "implicate"), ("in",)),
    **dict.fromkeys(("code", "require", "necessary", "responsible"), ("for",)),
    **dict.fromkeys(("essential", "critical", "crucial", "sufficient"), ("for", "in", "to")),
}
# Words for what is acted on, whose other party acts: "sensitive to A", "a target of A".
_YIELDING = re.compile(
    "-?(in|un)?(dependent|sensitive|responsive|resistant|susceptible|inducible|responses?)"
)
# With just one party, that is what changes: "cell migration", "the level rose".
_INTRANSITIVE = frozenset(
    "migrate proliferate signal grow survive die progress move invade increase decrease decline "
    "rise fall accumulate differentiate".split()
)
_BE = frozenset("am are be became become been being get gets got is was were".split())
# A side, and the arguments that could fill it, the likeliest first.
Choices = Iterator[tuple[str, list[Argument]]]


def find_sides(frame: Frame, sentence: Span) -> tuple[Span | None, Span | None, list[Argument]]:
    """RETURNS: the agent, the theme, and the other arguments."""
    chosen: dict[str, Argument] = {}
    for side, options in _choices(frame):
        if side not in chosen:
            free = [a for a in options if not any(a is taken for taken in chosen.values())]
            free = [a for a in free if side == "theme" or not is_measure(_core(a.span, frame))]
            chosen.update({side: free[0]} if free else {})
    sides = (_core(chosen[s].span, frame) if s in chosen else None for s in ("agent", "theme"))
    agent, theme = complete_sides(frame, sentence, *sides)
    taken = [argument.role for argument in chosen.values()]
    others = [a for a in frame.arguments if all(a is not used for used in chosen.values())]
    return agent, theme, [a for a in others if a.role[2:] not in taken or a.role[0] == "C"]


def link_of(argument: Argument, frame: Frame) -> str | None:
    """The preposition that brings it in. PASBio's spans leave theirs out."""
    span = argument.span
    is_left_out = frame.inventory == "pasbio" and span.start > frame.predicate.end
    return opener(span) or (opener(span.doc[span.start - 1 : span.end]) if is_left_out else None)


def _choices(frame: Frame) -> Choices:
    if not frame.arguments:
        return
    verb, links = frame.predicate, {id(a): link_of(a, frame) for a in frame.arguments}

    def after_link(*words: str | None) -> list[Argument]:
        return [a for a in frame.arguments if a.span.start >= verb.end and links[id(a)] in words]

    numbered = [a for a in frame.arguments if is_numbered(a.role)]
    before = [a for a in numbered if a.span.end <= verb.start and not opener(a.span)][::-1]
    after = [a for a in numbered if a.span.start >= verb.end and not is_measure(a.span)]
    objects, of = ([a for a in after if links[id(a)] == link] for link in (None, "of"))
    nominal = is_noun(verb[-1])
    is_passive = not nominal and _is_passive(verb, before, objects)
    acting = [a for a in frame.arguments if links[id(a)] == "by" and _can_act(a.span)]
    acting += [a for a in frame.arguments if a.span.end <= verb.start and cause_in(a.span)]
    acting += after_link("via", "through") if frame.lemma == "mediate" else []
    if nominal or is_passive:
        yield "agent", acting
    second = after_link(*_PAIRED.get(frame.lemma.split()[0], ()))
    second = [a for a in second if a in after or not after or nominal]
    if _YIELDING.fullmatch(verb.text.lower()):
        joined = [a for a in before if a.span.end + 1 >= verb.start and is_joined(verb[0])]
        yield "agent", joined + after_link("on", "upon", "to", *["of"] * (not nominal))
        yield "theme", objects + of + before
    elif second and not (acting and (nominal or is_passive)):
        yield "theme", second
        yield "agent", of + before
    elif nominal:
        if frame.lemma in _INTRANSITIVE and not acting and len(numbered) == 1:
            yield "theme", numbered
        if frame.lemma in ("role", "target"):
            yield "agent", of * (verb.text.lower() != "targeting")
        doers = [a for a in numbered if _function(a, frame) == "agent"]
        if acting or len(numbered) > 1 or frame.lemma not in _PAIRED:
            yield "theme", [a for a in of if [a] != doers]
    elif verb.text.lower() in ("deficient", "defective") and after_link("in", "for"):
        yield "theme", after_link("in", "for")
    elif before and verb[-1].tag_ == "JJ" and verb[0].nbor(-1).text == "-":
        is_causing = CAUSING.fullmatch(f"x-{verb.text}")
        yield ("agent" if is_causing else "theme"), before  # "PTEN-deficient cells"
        yield "theme", objects
    elif is_passive and objects and _word_before(verb[0]) not in _BE:  # "TNF-induced apoptosis"
        yield "theme", objects
        yield "agent", [a for a in before if a.span.end + 1 >= verb.start]
    elif is_passive or (frame.lemma in _INTRANSITIVE and not objects and frame.lemma != "signal"):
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
    yield "theme", [a for a in before if a.span.end == verb.start] if nominal else objects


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
    return not is_measure(phrase) and without_opener(phrase)[0].tag_ not in ("VBG", "IN")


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
    return without_opener((cause_in(span) if span.end <= frame.predicate.start else None) or span)
