"""What a cause is compared with: the "placebo" of "lower with the drug than with placebo"."""

import re

from spacy.tokens import Span

from .composing import Composer
from .phrases import clause_from, first_phrase, is_measure, opener, phrase_from
from .proposals import ALIKE, Option, Proposal, is_comparing

COMPARING = re.compile(r"than|versus|vs\.?|compared?|comparison|relative")
_CONTROL = re.compile(r"(placebo|sham|vehicle|control)s?( (group|arm)s?)?", re.IGNORECASE)
_REACH = 30


def find_comparator(proposal: Proposal, arms: Composer) -> tuple[Span | None, range, list[Option]]:
    """RETURNS: what the cause is compared with; its tokens, which hold neither cause nor target;
    and under "between A and B", the cause A.
    """
    sentence, word, doc = arms.statement.span, proposal.word, proposal.word.doc
    is_difference = word.text.lower().startswith("differ") or word.text.lower() in ALIKE
    if proposal.comparator is not None:
        return _arm(proposal.comparator, arms), range(0), []
    for token in (*clause_from(sentence, word.end)[:_REACH], *doc[sentence.start : word.start][:3]):
        if token.lower_ == "between" and is_difference:
            phrase = phrase_from(sentence, token.i + 1)
            if link := next((t for t in phrase if t.lower_ == "and"), None):
                first, second = doc[phrase.start : link.i], doc[link.i + 1 : phrase.end]
                return _arm(second, arms), range(link.i, phrase.end), [("between", first)]
        is_marker = COMPARING.fullmatch(token.lower_) and (
            token.lower_ != "relative" or doc[token.i + 1 : token.i + 2].text == "to"
        )
        if is_marker or (token.i == word.end and token.text == "to" and is_comparing(word[-1])):
            rest = doc[token.i + 1 : sentence.end]
            while len(rest) > 1 and _only_leads(rest):
                rest = rest[1:]
            phrase = first_phrase(rest)
            if len(phrase) and not is_measure(phrase) and phrase[0].text[0].isalpha():
                arm = _arm(rest, arms) or phrase
                return arm, range(token.i, max(arm.end, phrase.end)), []
    return None, range(0), []


def _only_leads(rest: Span) -> bool:
    """Each word before the "A" of "than in those treated with A"."""
    is_verb = rest[0].tag_ in ("VBN", "VBG") and (opener(rest[1:]) or rest[0].nbor(-1).tag_ == "DT")
    return bool(opener(rest) or is_verb) or rest[0].lower_ in ("that", "those", "did")


def _arm(span: Span, arms: Composer) -> Span | None:
    """Its term, unless that would turn "no treatment" or "mice lacking A" into its opposite."""
    if not len(phrase := first_phrase(span)):
        return None
    phrase = phrase[: next((i for i, t in enumerate(phrase) if i and t.lower_ == "and"), None)]
    if phrase[0].lower_ == "no" or is_control(phrase):
        return phrase
    term = next(iter(arms.terms(span)), None)
    if term and not (term.is_signed or term.process) and term.span.start < phrase.end + 4:
        return term.span
    return phrase[1:] if len(phrase) > 1 and phrase[0].tag_ == "DT" else phrase


def is_control(span: Span | None) -> bool:
    return span is not None and bool(_CONTROL.fullmatch(span.text))
