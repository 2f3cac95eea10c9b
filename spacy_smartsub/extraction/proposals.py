"""Words that may tell of an effect, each with what could be its cause and its target."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from spacy.tokens import Span, Token

from ..annotation.frames import ASKED, STATED
from ..annotation.roles import is_numbered
from .effect_model import MODIFYING, SIGNS, EffectModel
from .events import Event, Statement
from .phrases import (
    CAUSING,
    DOER,
    clause_from,
    first_phrase,
    is_fixed,
    is_generic,
    is_joined,
    is_measure,
    opener,
    phrase_after,
    phrase_from,
    without_opener,
)
from .sides import link_of
from .surroundings import MANNERS, name_of, term_before

# What brings in a treatment or a condition: "lower with the drug", "fell after surgery".
CONDITIONS = ("with", "in", "after", "following", "for", "among", "upon", "on", "via", "through")
ALIKE = frozenset("similar comparable same equal equivalent identical unchanged".split())
# What brings in the thing that differs: "no difference with regard to pain".
_ABOUT = {"in": "in", "on": "on", "for": "for", "between": "between"} | dict.fromkeys(
    ("regarding", "concerning", "terms of", "respect to", "regard to", "regards to"), "about"
)
# Whoever "examined the effect of A" has not yet said that there is one.
_ASKING = frozenset(
    "examine investigate assess evaluate study explore compare test determine analyze "
    "measure".split()
)
_WONDERING = ("whether", "if", "aim", "aims", "aimed", "evaluate", "examine", "investigate")
_LESSER = re.compile(r"(\w+ly |much )?less (in|with|among)\b")
_LINKING = ("terms", "favor", "favour")
_AUTHORS = ("we", "i", "our", "authors")
_REACH = 25
# A phrase, with where it stands.
Option = tuple[str, Span]


@dataclass
class Proposal:
    """alone: how it is told, if it may give a row without a cause, as "Mortality fell" does."""

    event: Event | None
    word: Span
    sign: int
    status: str
    causes: list[Option] = field(default_factory=list)
    targets: list[Option] = field(default_factory=list)
    alone: str | None = None
    process: Span | None = None
    # What the cause is compared with, if no word such as "than" brings that in.
    comparator: Span | None = None


def is_comparing(word: Token) -> bool:
    is_irregular = word.lower_ in ALIKE or word.lower_ in ("superior", "inferior", "different")
    return is_irregular or word.tag_ in ("JJR", "RBR")


def from_events(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    for event in statement.events:
        word, frame = event.frame.predicate, event.frame
        kind = model.kind(word.text) or model.kind(word[0].text if " " in word.text else "")
        if frame.lemma == "play" and event.theme and "role" not in event.theme.span.text:
            kind = model.kind("role")
        if kind not in (*SIGNS, MODIFYING) or is_comparing(word[-1]):
            continue
        if event.agent is not None and event.agent.span[0].lower_ in _AUTHORS:
            continue
        # "ras-transformed cells" only names them.
        if _is_in_term(word) or is_fixed(word[0]) or (kind == MODIFYING and is_joined(word[0])):
            continue
        proposal = Proposal(event, word, _sign(kind, word), event.status)
        proposal.process = word if kind == MODIFYING else None
        sides = [("agent", event.agent), ("theme", event.theme)]
        places = [(name, side.span) for name, side in sides if side is not None]
        for a in (a for a in event.others if a.role[0] == "A" and not is_measure(a.span)):
            if is_numbered(a.role):
                places.append((link_of(a, frame) or a.role, a.span))
            elif opener(a.span) in (*CONDITIONS, "by"):
                proposal.causes.append((f"modifier {opener(a.span)}", a.span))
        is_verb, above = word[-1].tag_.startswith("VB"), governor(statement, word)
        if not is_verb or frame.lemma == "differ":
            places += nearby(statement.span, word, [span for _, span in places])
        if is_verb:
            places += _further_themes(statement.span, event)
        if event.agent is None and not proposal.causes:
            end = frame.extent[1]
            if condition := phrase_after(statement.span, end, *CONDITIONS, "by"):
                proposal.causes.append((f"modifier {word.doc[end].lower_}", condition))
        if above and not is_verb:
            proposal.status = above.status if event.status == STATED else event.status
        proposal.status = ASKED if _is_asked(statement.span, word, above) else proposal.status
        proposal.causes += places
        # Whoever is protected from B gets less of B.
        warded = [p for p in places if p[0] in ("from", "against") and frame.lemma == "protect"]
        proposal.targets = warded or places
        if above and (subject := subject_of(above)) and subject.end <= word.start:
            proposal.causes.append(option := (f"subject of {above.frame.lemma}", subject))
            proposal.targets += [option] * (not is_verb and not places)
        if kind != MODIFYING and (event.agent is None or not is_verb):
            proposal.alone = _telling(event, above)
        yield proposal


def _is_asked(sentence: Span, word: Span, above: Event | None) -> bool:
    """Within what is examined or aimed at, or in a title such as "The effect of A on B"."""
    opens = word.text.lower().startswith(("effect", "impact")) and word.start <= sentence.start + 1
    if opens and not any(token.tag_ in ("VBD", "VBZ", "VBP", "MD") for token in sentence):
        return True
    if above and above.frame.lemma in _ASKING and not word[-1].tag_.startswith("VB"):
        return True
    for token in reversed(word.doc[sentence.start : word.start]):
        if token.text in ",;:" or token.tag_ == "WDT" or token.lower_ in ("but", "because"):
            break
        if token.lower_ in _WONDERING or token.lower_.startswith("hypothes"):
            return True
    return False


def _telling(event: Event, above: Event | None) -> str | None:
    """By a clause of its own, or under a verb, as in "a fall in B was seen"."""
    word = event.frame.predicate
    has_auxiliary = any(t.pos_ == "AUX" for t in word.doc[max(word.start - 3, 0) : word.start])
    is_finite = word[-1].tag_ in ("VBD", "VBZ", "VBP", "VB") or has_auxiliary
    if word[-1].tag_.startswith("VB") and is_finite and subject_of(event) is not None:
        return "clause"
    return above.frame.lemma if above else None


def _is_in_term(word: Span) -> bool:
    """As in "TNF-induced", which `from_terms` reads."""
    return is_joined(word[0]) and bool(CAUSING.fullmatch(f"x-{word.text.lower()}"))


def _sign(kind: str | None, word: Span) -> int:
    """With the manner of "negatively regulates", "a positive effect" and "fell less with A"."""
    manner = word.doc[max(word.start - 1, 0)].lower_
    lean = int(manner.startswith(("positive", "stimulatory")))
    lean -= manner.startswith(("negative", "inhibitory", "inversely"))
    is_lesser = _LESSER.match(word.doc[word.end : word.end + 3].text)
    return (SIGNS.get(kind or "", 1) or lean) * (-1 if is_lesser else 1)


def nearby(sentence: Span, word: Span, known: list[Span]) -> Iterator[Option]:
    """A noun's phrases often stand apart from it: "no difference between the groups in pain"."""
    seen, starts = set(), {without_opener(span).start for span in known}
    for token in clause_from(sentence, word.end)[:_REACH]:
        link = _ABOUT.get(token.lower_) or _ABOUT.get(f"{token.nbor(-1).lower_} {token.lower_}")
        link = "of" if token.i == word.end and token.lower_ == "of" else link
        phrase = link and link not in seen and phrase_after(sentence, token.i, token.lower_)
        if link and phrase and not is_generic(phrase) and phrase[0].lower_ not in _LINKING:
            seen.add(link)
            yield from [(f"near {link}", phrase)] * (phrase.start not in starts)


def _further_themes(sentence: Span, event: Event) -> Iterator[Option]:
    """Objects outside the frame, such as the "C" of "A cut B by 8% and C by 10%"."""
    doc, frame, end = sentence.doc, event.frame, event.frame.extent[1]
    if event.theme is None and event.agent and end == frame.predicate.end:
        phrase = phrase_from(sentence, end)
        yield from [("theme", phrase)] * bool(len(phrase))
    last = max(frame.arguments, key=lambda a: a.span.start, default=None)
    link = last and last.span.start > frame.predicate.end and link_of(last, frame)
    while link and end + 2 < sentence.end and doc[end].lower_ in ("and", ","):
        phrase = first_phrase(doc[end + 1 + (doc[end + 1].lower_ == "and") : sentence.end])
        if not len(phrase) or doc[phrase.end : phrase.end + 1].text != link:
            return
        yield "theme", phrase
        rest = doc[phrase.end + 1 : sentence.end]
        end = next((token.i for token in rest if token.lower_ in ("and", ",")), sentence.end)


def from_terms(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    """Effects that are told within a noun phrase, with or without a frame."""
    sentence, doc = statement.span, statement.span.doc
    for token in sentence[1:-1]:
        own = statement.by_token.get(token.i)
        if token.nbor(-1).text == "-" and _is_in_term(word := doc[token.i : token.i + 1]):
            # "TNF-induced apoptosis"
            cause, target = term_before(sentence, token.i - 1), phrase_from(sentence, token.i + 1)
            targets = [("described", target)]
            if own and own.theme and target.text in MANNERS:
                targets = [("clause", own.theme.span)]
            status, causes = own.status if own else STATED, [("joined", cause)] if cause else []
            yield Proposal(own, word, 1, status, causes, targets)
        elif DOER.search(token.lower_) and (kind := model.kind(token.text)) in SIGNS:
            # "A is an inhibitor of B", "A, a B inhibitor"
            above = governor(statement, word := doc[token.i : token.i + 1])
            above = above if above and above.frame.lemma in ("be", "act", "function") else None
            name = (above and subject_of(above)) or name_of(sentence, token.i)
            acted_on = phrase_after(sentence, token.i + 1, "of") or term_before(sentence, token.i)
            if name and acted_on and token.pos_ == "NOUN":
                sides = [("is", name)], [("of", acted_on)]
                status = above.status if above else STATED
                yield Proposal(above or own, word, _sign(kind, word), status, *sides)


def governor(statement: Statement, word: Span) -> Event | None:
    """The verb that has this word's phrase as an argument, such as the "had" of "had no effect"."""
    holders = sorted(
        (len(a.span), i, k)
        for i, event in enumerate(statement.events)
        for k, a in enumerate(event.frame.arguments)
        if a.span.start <= word.start < a.span.end
    )
    for _, i, k in holders:
        frame = statement.events[i].frame
        phrase, is_verb = (
            without_opener(frame.arguments[k].span),
            frame.predicate[-1].tag_[:2] == "VB",
        )
        if is_verb and word.start <= first_phrase(phrase).end + 1:
            return statement.events[i]
    return None


def subject_of(event: Event) -> Span | None:
    verb = event.frame.predicate
    before = [a for a in event.frame.arguments if is_numbered(a.role) and a.span.end <= verb.start]
    span = before[-1].span if before else None
    return None if span is None or span[0].lower_ in _AUTHORS or opener(span) else span
