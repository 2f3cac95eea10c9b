"""Results that are told by figures alone: "mortality was 26% with A and 45% with B (p = 0.01)"."""

import re
from collections.abc import Iterator

from spacy.tokens import Span, Token

from .effect_model import EffectModel
from .events import Statement
from .phrases import clause_from, first_phrase, is_measure
from .proposals import Proposal, subject_of

_P_VALUE = re.compile(r"\b[pP](?:[ -]values?)?\s?([=<>≤≥])\s?(0?[.·]\d+|1\b)|\b(NS|n\.s\.)")
_NOT_SIGNIFICANT = re.compile(r"(\bno|not|non-?|n't) ?(\w+ ){0,2}significan|insignificant")
_NUMBER = re.compile(r"[-−]?\d[\d,]*([.·]\d+)?")
_DIVIDERS = ("and", "versus", "vs", "vs.", "compared", "whereas", "while", "than", "against")
_REPORTING = ("be", "occur", "report", "observe", "achieve", "develop", "average", "see")
NOT_SIGNIFICANT, NO_TEST = "not significant", "no test"


def significance(sentence: Span, word: Span, start: int) -> str:
    """What is said of statistical significance at a word, or else first from a token on."""
    text = sentence.doc[start : sentence.end].text
    value, words = _P_VALUE.search(text), _NOT_SIGNIFICANT.search(text)
    before = sentence.doc[max(word.start - 3, sentence.start) : word.end + 1].text
    if "significant" in before:
        return NOT_SIGNIFICANT if _NOT_SIGNIFICANT.search(before) else "called significant"
    if words and not (value and value.start() < words.start()):
        return NOT_SIGNIFICANT
    if value is None:
        return NO_TEST
    is_large = value[3] or value[1] in ">≥" or float(value[2].replace("·", ".")) > 0.05
    return NOT_SIGNIFICANT if is_large else "significant"


def from_figures(statement: Statement, model: EffectModel) -> Iterator[Proposal]:
    """Two figures differ only if a test says so."""
    sentence = statement.span
    for event in statement.events:
        verb = event.frame.predicate
        if event.frame.lemma not in _REPORTING or (subject := subject_of(event)) is None:
            continue
        if (test := significance(sentence, verb, verb.end)) == NO_TEST:
            continue
        tokens = clause_from(sentence, verb.end)
        first = _figure(tokens[:4])
        divider = first and next(
            (t.i for t in tokens if t.i > first.i and t.lower_ in _DIVIDERS), 0
        )
        second = _figure([t for t in tokens if t.i > divider][:6]) if divider else None
        proposal = Proposal(event, verb, 0, event.status, [], [("figures", subject)], "figures")
        if first and second:
            a, b = _value(first), _value(second)
            own = _arm(sentence, [t for t in tokens if first.i < t.i < (divider or 0)])
            other = _arm(sentence, [t for t in tokens if t.i > second.i])
            proposal.sign = (a > b) - (a < b) if own and test != NOT_SIGNIFICANT else 0
            proposal.causes, proposal.comparator = [("arm", own)] if own else [], own and other
            proposal.alone = None if proposal.sign else "figures"
            yield proposal
        elif test == NOT_SIGNIFICANT and any(t.lower_ == "significant" for t in tokens[:4]):
            yield proposal  # "The rate between the groups was not significant."


def _figure(tokens: list[Token]) -> Token | None:
    """The first number, unless a word before it makes it a time or a name."""
    for token in tokens:
        if _NUMBER.match(token.text):
            return token
        if token.pos_ in ("NOUN", "PROPN", "ADJ") and token.lower_ != "only":
            return None
    return None


def _value(token: Token) -> float:
    match = _NUMBER.match(token.text)
    assert match is not None
    value = float(match[0].translate(str.maketrans("−·", "-.", ",")))
    return -value if token.nbor(-1).text in ("-", "−") and not token.nbor(-1).whitespace_ else value


def _arm(sentence: Span, tokens: list[Token]) -> Span | None:
    """Whose figure it is: "in the statin group", "with placebo"."""
    for token in tokens:
        if token.lower_ in ("in", "for", "with", "among", "after"):
            phrase = first_phrase(sentence.doc[token.i + 1 : sentence.end])
            end = next((t.i for t in phrase if t.lower_ in _DIVIDERS), phrase.end)
            if end > phrase.start and not is_measure(arm := sentence.doc[phrase.start : end]):
                return arm
    return None
