"""Results that are told as comparisons: "pain was lower with the drug than with placebo"."""

import re
from collections.abc import Iterator

from spacy.tokens import Span, Token

from ..annotation.frames import DENIED, STATED
from .comparators import COMPARING
from .effect_model import SIGNS, EffectModel
from .events import Event, Statement
from .phrases import clause_from, is_fixed, is_generic, is_joined, is_measure, opener, phrase_from
from .proposals import (
    ALIKE,
    CONDITIONS,
    Option,
    Proposal,
    governor,
    is_comparing,
    nearby,
    subject_of,
)

_OFTEN = re.compile("likely|often|frequent|common|prevalent|abundant|severe|pronounced|intense")


def from_comparisons(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    sentence, doc = statement.span, statement.span.doc
    for token in filter(is_comparing, sentence[:-1]):
        before = doc[max(token.i - 1, 0)]
        is_alike = token.lower_ in ALIKE and before.lower_ != "the"
        if (
            not (is_alike or model.kind(token.text) in SIGNS)
            or _is_threshold(token)
            or is_fixed(token)
        ):
            continue
        word, kind = doc[token.i : token.i + 1], model.kind(token.text)
        own, above = statement.by_token.get(token.i), governor(statement, word)
        above = above or _copula_before(statement, word)
        if (event := above or own) is None:
            continue
        statuses = [e.status for e in (own, above) if e and e.status != STATED]
        status = DENIED if is_alike else next(iter(statuses), STATED)
        subject, described = subject_of(event), phrase_from(sentence, token.i + 1)
        # In "less pain and higher scores", each word has its own noun.
        others = (k for k, t in enumerate(described) if k > 1 and is_comparing(t))
        described = described[: next(others, len(described) + 1) - 1]
        subjects = [(f"subject of {event.frame.lemma}", subject)] if subject else []
        subjects *= bool(subject and subject.end <= token.i)
        causes, following = _conditions(sentence, word), token.nbor().lower_
        is_degree = token.lower_ in ("more", "less") and token.nbor().pos_ in ("ADJ", "ADV", "VERB")
        if is_degree and not _OFTEN.match(following) and not _is_counted(described):
            continue  # "more variable" is not more.
        if following == "likely":
            start = token.i + 2 + (doc[token.i + 2 : token.i + 3].text == "to")
            start += doc[start : start + 1].text in ("be", "have", "develop", "experience")
            outcome = doc[start : max(phrase_from(sentence, start + 1).end, start + 1)]
            causes, targets = subjects, [("likely", outcome)]
        elif token.lower_ in ("superior", "inferior") and following == "to":
            causes, targets = subjects, list(nearby(sentence, word, []))
        elif len(described) and described[-1].pos_ in ("NOUN", "PROPN"):
            if token.lower_ == "different":
                continue
            # "a greater fall in pain", "more patients withdrew"
            goes_on = is_generic(described) or model.kind(described[-1].text) in SIGNS
            end = _marker(sentence, described.end) if goes_on else described.end
            causes, targets = subjects + causes, [("compared", doc[described.start : end])]
        else:
            targets = [("subject", span) for _, span in subjects]
            targets += nearby(sentence, word, []) if not SIGNS.get(kind or "") else ()
        sign = SIGNS.get(kind or "", 0)
        verb = doc[max(before.i - (before.pos_ == "ADV"), 0)]
        if token.lower_ in ("more", "less") and verb.pos_ == "VERB":  # "fell much more"
            sign *= SIGNS.get(model.kind(verb.text) or "", 1)
        yield Proposal(event, word, sign, status, causes, targets, event.frame.lemma)


def _copula_before(statement: Statement, word: Span) -> Event | None:
    """That of "was significantly (p < 0.05) higher", whose frame may stop at the bracket."""
    copulas = [e for e in statement.events if e.frame.lemma == "be"]
    near = [e for e in copulas if 0 <= word.start - e.frame.predicate.end < 10]
    return near[-1] if near and word.doc[word.start - 1].text == ")" else None


def _is_counted(phrase: Span) -> bool:
    """ "fewer adverse events", "more visceral fat" """
    return len(phrase) > 1 and phrase[0].pos_ == "ADJ" and phrase[-1].pos_ == "NOUN"


def _is_threshold(token: Token) -> bool:
    """ "more than 50%" and "one or more" compare no two things."""
    following = token.doc[token.i + 1 : token.i + 3]
    is_number = len(following) == 2 and (following[1].like_num or following[1].text[0].isdigit())
    is_choice = token.i > 1 and token.nbor(-1).lower_ == "or" and token.nbor(-2).like_num
    return (is_number and following[0].lower_ == "than") or is_joined(token) or is_choice


def _marker(sentence: Span, start: int) -> int:
    """The place of the next word such as "than", or else the sentence's end."""
    tokens = clause_from(sentence, start)
    return next((t.i for t in tokens if COMPARING.fullmatch(t.lower_)), sentence.end)


def _conditions(sentence: Span, word: Span) -> list[Option]:
    """The nearest phrases that could name the treatment, after the word and before it."""
    doc, end, options = sentence.doc, _marker(sentence, word.end), []
    after = [token for token in clause_from(sentence, word.end)[:14] if token.i < end]
    sides = {"after": after, "before": list(doc[sentence.start : word.start])[::-1]}
    for name, tokens in sides.items():
        for token in tokens:
            if token.lower_ in CONDITIONS and opener(doc[token.i : sentence.end]):
                phrase = phrase_from(sentence, token.i + 1)
                if len(phrase) and not is_measure(phrase):
                    last = max(end, phrase.end) if name == "after" else word.start
                    options.append((f"{token.lower_} {name}", doc[phrase.start : last]))
                    break
    return options
