"""Words that may tell of an effect, each with what could be its cause and its target."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy.tokens import Span

from ..annotation.frames import STATED
from .effect_model import MODIFYING, SIGNS, EffectModel
from .events import Event, Statement
from .phrases import (
    first_phrase,
    is_generic,
    is_joined,
    is_measure,
    opener,
    phrase_from,
    without_opener,
)
from .sides import CAUSING

# What brings in a treatment or a condition: "lower with the drug", "fell after surgery".
CONDITIONS = ("with", "in", "after", "following", "for", "among", "upon", "on", "via", "through")
ALIKE = frozenset("similar comparable same equal equivalent identical unchanged".split())
_AUTHORS = ("we", "i", "our", "authors")
_REACH = 25
# A phrase, with where it stands.
Option = tuple[str, Span]


@dataclass
class Proposal:
    """stands_alone: whether it is worth a row without a cause, as "Mortality fell" is."""

    event: Event | None
    word: Span
    sign: int
    status: str
    causes: list[Option] = field(default_factory=list)
    targets: list[Option] = field(default_factory=list)
    stands_alone: bool = False
    process: Span | None = None


def from_events(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    for event in statement.events:
        word, frame = event.frame.predicate, event.frame
        kind = model.kind(word.text) or model.kind(word[0].text if " " in word.text else "")
        is_compared = word[-1].tag_ in ("JJR", "RBR") or word.text.lower() in ALIKE
        is_doing = event.agent is not None and event.agent.span[0].lower_ in _AUTHORS
        if kind not in (*SIGNS, MODIFYING) or is_compared or is_doing or _is_in_term(word):
            continue
        if kind == MODIFYING and is_joined(word[0]):  # "ras-transformed cells" only names them.
            continue
        proposal = Proposal(event, word, _sign(kind, word), event.status)
        proposal.process = word if kind == MODIFYING else None
        sides = [("agent", event.agent), ("theme", event.theme)]
        places = [(name, side.span) for name, side in sides if side is not None]
        for a in (a for a in event.others if a.role[0] == "A" and not is_measure(a.span)):
            if a.role[3:].isdecimal():
                places.append((opener(a.span) or a.role, a.span))
            elif opener(a.span) in (*CONDITIONS, "by"):
                proposal.causes.append((f"modifier {opener(a.span)}", a.span))
        is_verb, above = word[-1].tag_.startswith("VB"), governor(statement, word)
        if not is_verb or frame.lemma == "differ":
            places += _nearby(statement.span, word, [span for _, span in places])
        if is_verb:
            places += _further_themes(statement.span, event)
        if is_verb and event.agent is None and not proposal.causes:
            proposal.causes += _condition_after(statement.span, frame.extent[1])
        if above and not is_verb:
            proposal.status = above.status if event.status == STATED else event.status
        if above and (subject := subject_of(above)) and subject.end <= word.start:
            proposal.causes.append((f"subject of {above.frame.lemma}", subject))
        if event.agent and (named := _named_by(statement, event.agent.span)):
            proposal.causes.append(("named", named))
        proposal.causes += places
        proposal.targets = places
        if is_verb:
            is_told = word[-1].tag_ != "VBG" and subject_of(event) is not None
            is_told &= word[-1].tag_ != "VBN" or _follows_auxiliary(word)
        else:
            is_told = above is not None and above.frame.lemma in _TELLING
        proposal.stands_alone = (
            is_told and kind != MODIFYING and (event.agent is None or not is_verb)
        )
        yield proposal


# "There was a fall in B" and "a fall in B was seen" tell of it.
_TELLING = frozenset("be see observe find note detect show reveal occur have".split())


def _follows_auxiliary(word: Span) -> bool:
    return any(token.pos_ == "AUX" for token in word.doc[max(word.start - 3, 0) : word.start])


def _is_in_term(word: Span) -> bool:
    """As in "TNF-induced", which `from_terms` reads."""
    return is_joined(word[0]) and bool(CAUSING.fullmatch(f"x-{word.text.lower()}"))


def _sign(kind: str | None, word: Span) -> int:
    """With the manner of "negatively regulates" and "a positive effect"."""
    manner = word.doc[max(word.start - 1, 0)].lower_
    lean = int(manner.startswith(("positive", "stimulatory")))
    lean -= manner.startswith(("negative", "inhibitory"))
    return SIGNS.get(kind or "", 1) or lean


def _nearby(sentence: Span, word: Span, known: list[Span]) -> Iterator[Option]:
    """A noun's phrases often stand apart from it: "no difference between the groups in pain"."""
    waiting, starts = {"of", "in", "on", "for"}, {without_opener(span).start for span in known}
    for token in sentence.doc[word.end : min(word.end + _REACH, sentence.end - 1)]:
        if token.text == ";":
            return
        if token.lower_ in waiting and (token.lower_ != "of" or token.i == word.end):
            phrase = phrase_from(sentence, token.i + 1)
            if len(phrase) and not is_generic(phrase) and not is_measure(phrase):
                waiting.remove(token.lower_)
                yield from [(f"near {token.lower_}", phrase)] * (phrase.start not in starts)


def _further_themes(sentence: Span, event: Event) -> Iterator[Option]:
    """Objects outside the frame, such as the "C" of "A cut B by 8% and C by 10%"."""
    doc, end, arguments = sentence.doc, event.frame.extent[1], event.frame.arguments
    if event.theme is None and event.agent and end == event.frame.predicate.end:
        phrase = phrase_from(sentence, end)
        yield from [("theme", phrase)] * bool(len(phrase))
    # PASBio's spans leave their preposition out.
    last = max((a.span.start for a in arguments), default=0)
    link = last > event.frame.predicate.end and (opener(doc[last:]) or opener(doc[last - 1 :]))
    while link and end + 2 < sentence.end and doc[end].lower_ in ("and", ","):
        phrase = first_phrase(doc[end + 1 + (doc[end + 1].lower_ == "and") : sentence.end])
        if not len(phrase) or doc[phrase.end : phrase.end + 1].text != link:
            return
        yield "theme", phrase
        rest = doc[phrase.end + 1 : sentence.end]
        end = next((token.i for token in rest if token.lower_ in ("and", ",")), sentence.end)


def _condition_after(sentence: Span, end: int) -> Iterator[Option]:
    """The "with A" of "B fell by 30% with A", where the frame stops short of it."""
    if end + 1 < sentence.end and (word := sentence.doc[end].lower_) in CONDITIONS:
        phrase = phrase_from(sentence, end + 1)
        yield from [(f"modifier {word}", phrase)] * bool(len(phrase) and not is_measure(phrase))


def _named_by(statement: Statement, agent: Span) -> Span | None:
    """The "A" of "A is a drug that blocks B"."""
    above = governor(statement, agent[:1])
    subject = subject_of(above) if above and above.frame.lemma == "be" else None
    return subject if subject and subject.end < agent.start else None


def from_terms(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    """Effects that are told within a noun phrase, with or without a frame."""
    sentence, doc = statement.span, statement.span.doc
    for token in sentence[1:-1]:
        word, own = doc[token.i : token.i + 1], statement.by_token.get(token.i)
        if _is_in_term(word) and token.i - 1 > sentence.start:  # "TNF-induced apoptosis"
            start = token.i - 2
            while start > sentence.start and is_joined(doc[start]):
                start -= 1
            if own and own.agent and own.agent.span.end <= token.i:
                start = min(start, own.agent.span.start)
            cause, target = doc[start : token.i - 1], phrase_from(sentence, token.i + 1)
            status = own.status if own else STATED
            yield Proposal(own, word, 1, status, [("joined", cause)], [("described", target)])
        kind = model.kind(token.text) if token.nbor().lower_ == "of" else None
        if kind in SIGNS and re.search("(or|er|ist)s?$", token.lower_):  # "A is an inhibitor of B"
            above = governor(statement, word)
            if above and above.frame.lemma in ("be", "act") and (subject := subject_of(above)):
                sides = [("is", subject)], [("of", phrase_from(sentence, token.i + 2))]
                yield Proposal(above, word, _sign(kind, word), above.status, *sides)


def governor(statement: Statement, word: Span) -> Event | None:
    """The verb that has this word's phrase as an argument, such as the "had" of "had no effect"."""
    holders = [
        (len(a.span), i)
        for i, event in enumerate(statement.events)
        if event.frame.predicate[-1].tag_.startswith("VB")
        for a in event.frame.arguments
        if a.span.start <= word.start < a.span.end
        and word.start <= first_phrase(without_opener(a.span)).end + 1
    ]
    return statement.events[min(holders)[1]] if holders else None


def subject_of(event: Event) -> Span | None:
    verb = event.frame.predicate
    before = [
        a for a in event.frame.arguments if a.role[3:].isdecimal() and a.span.end <= verb.start
    ]
    span = before[-1].span if before else None
    return None if span is None or span[0].lower_ in _AUTHORS or opener(span) else span
