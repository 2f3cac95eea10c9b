"""The claims that a sentence might make: each pairs a cause with a target, by way of one word.

Events and comparisons propose them freely, and the learned judge decides which are made.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

from spacy.tokens import Span

from ..annotation.frames import DENIED
from .comparisons import find_comparator, from_comparisons
from .composing import Composer, Term
from .effect_model import EffectModel
from .events import Event, Statement
from .phrases import is_joined
from .proposals import Proposal, from_events, from_terms

_P_VALUE = re.compile(r"\b[pP](?:[ -]values?)?\s?([=<>≤≥])\s?(0?[.·]\d+|1\b)|\b(NS|n\.s\.)")
_NOT_SIGNIFICANT = re.compile(r"(not|non-?|n't) ?(\w+ ){0,2}significan|insignificant")
_ILL = re.compile("symptoms?|pain|depression|anxiety|fatigue|disability|mortality|dysfunction")
NOT_SIGNIFICANT = "not significant"


@dataclass(frozen=True)
class Claim:
    """word: the predicate or comparative. how: where its cause and its target stand to it."""

    event: Event | None
    word: Span
    sign: int
    status: str
    cause: Term | None
    target: Term
    comparator: Span | None
    how: tuple[str, str]

    @property
    def below(self) -> int:
        """The sign of its sides. A cause that only changes ("control of A") counts as more."""
        return self.target.sign * ((self.cause.sign or 1) if self.cause else 1)

    @property
    def net_sign(self) -> int:
        """What is "linked to a fall in B" lowers B."""
        return (self.sign or self.target.is_signed) * self.below


def find_claims(statement: Statement, model: EffectModel) -> list[Claim]:
    passed: set[int] = set()
    of_cause, of_target = (Composer(statement, model, side, passed) for side in (True, False))
    sources = (from_comparisons, from_events, from_terms)
    claims = [
        claim
        for source in sources
        for proposal in source(statement, model)
        for claim in _pair_up(proposal, of_cause, of_target)
    ]
    # "A blocks the rise in B" does not also say that B rose.
    return [claim for claim in claims if claim.cause or claim.word.start not in passed]


def _pair_up(proposal: Proposal, of_cause: Composer, of_target: Composer) -> list[Claim]:
    comparator, rival, between = find_comparator(of_cause.statement.span, proposal)
    causes: list[tuple[str, Span | None, Term | None]] = [
        (place, span, term)
        for place, span in (*between, *proposal.causes)
        for term in of_cause.terms(span)
        if term.span.start not in rival
    ]
    causes += [("none", None, None)] * proposal.stands_alone
    targets = [
        (place, span, term.with_process(proposal.process))
        for place, span in proposal.targets
        for term in of_target.terms(span)
        if term.span.start not in rival and not _overlap(term.span, proposal.word)
    ]
    claims = []
    for (to, whole, target), (source, span, cause) in product(targets, causes):
        if cause is None or (span != whole and not _overlap(cause.span, target.span)):
            is_denied = target.is_denied or (cause is not None and cause.is_denied)
            status = DENIED if is_denied else proposal.status
            about = proposal.event, proposal.word, proposal.sign * _turn(proposal, target), status
            claims.append(Claim(*about, cause, target, comparator, (source, to)))
    return claims


def _turn(proposal: Proposal, target: Term) -> int:
    """Improved pain is less pain, and a delayed time to relapse is a longer one."""
    word, span = proposal.word.text.lower(), target.span
    is_relief = word.startswith(("improv", "better", "wors")) and _ILL.fullmatch(span[-1].lower_)
    return -1 if is_relief or (word.startswith("delay") and span[0].lower_ == "time") else 1


def _overlap(first: Span, second: Span) -> bool:
    return first.start < second.end and second.start < first.end


def claim_features(claim: Claim, sentence: Span) -> Sequence[str]:
    """What the judge sees. The sign that composing gives is one feature among them."""
    word, (source, to), frame = claim.word, claim.how, claim.event and claim.event.frame
    lemma = frame.lemma if frame and word == frame.predicate else word.text.lower()
    shape = word[-1].tag_[:3] + "-" * is_joined(word[0])
    how, sign, test = f"{source}>{to}", f"sign {claim.net_sign}", significance(claim, sentence)
    features = ["bias", sign, how, f"{how} {shape}", f"{how} {sign}", f"{lemma} {claim.below}"]
    features += [f"{lemma} {how}", f"{lemma} {how} {shape}", f"{lemma} to {to}"]
    features += [f"from {source.split()[0]}", f"from {source}", f"to {to} {shape}"]
    features += [f"{test} {claim.status}", f"{test} {sign}", f"{claim.status} {sign}"]
    for side, term in (("cause", claim.cause), ("target", claim.target)):
        if term is not None:
            distance = min(abs(term.span.start - word.start) // 4, 5)
            features.append(f"{side} {distance} {term.span.start < word.start}")
            features += [f"{side} depth {len(term.path)}", f"{side} size {min(len(term.span), 6)}"]
            features += [f"{side} via {step} {sign}" for step in term.path]
            features.append(f"{side} ends {term.span[-1].lower_}")
    return features


def significance(claim: Claim, sentence: Span) -> str:
    """What the rest of the sentence says first of statistical significance."""
    text = sentence.doc[max(claim.word.end, claim.target.span.end) : sentence.end].text
    value, words = _P_VALUE.search(text), _NOT_SIGNIFICANT.search(text)
    before = sentence.doc[max(claim.word.start - 2, sentence.start) : claim.word.end + 1].text
    if "significant" in before and not _NOT_SIGNIFICANT.search(before):
        return "called significant"
    if words and not (value and value.start() < words.start()):
        return NOT_SIGNIFICANT
    if value is None:
        return "no test"
    is_large = value[3] or value[1] in ">≥" or float(value[2].replace("·", ".")) > 0.05
    return NOT_SIGNIFICANT if is_large else "significant"
