"""The claims that a sentence might make: each pairs a cause with a target, by way of one word.

Events and comparisons propose them freely, and the learned judge decides which are made.
"""

import re
from dataclasses import dataclass
from itertools import product

from spacy.tokens import Span

from ..annotation.frames import DENIED, STATED
from .comparators import find_comparator
from .comparisons import from_comparisons
from .composing import Composer
from .effect_model import EffectModel
from .events import Event, Statement
from .figures import from_figures
from .phrases import overlap
from .proposals import ALIKE, Proposal, from_events, from_terms
from .terms import Term
from .values import by_value

_DENIAL = re.compile(
    r"\b(no|not|non|nor|neither|none|never|nothing|cannot|without|little|fail\w*|lack\w*|"
    r"absen\w+)\b|n['’]t",
    re.IGNORECASE,
)
# These deny only what they stand beside.
_NEGATIVE = re.compile(
    r"\b(un\w+(ed|le|ly|ry)|in(dep|sens|suff|eff|cap|abil|sig)\w+|dispensable)\b"
)
_REACH = 25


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
    arms = Composer(statement, model, True, set())
    sources = (from_comparisons, from_events, from_terms, from_figures)
    claims = [
        claim
        for source in sources
        for proposal in source(statement, model)
        for claim in _pair_up(proposal, of_cause, of_target, arms)
    ]
    # "A blocks the rise in B" does not also say that B rose.
    return [claim for claim in claims if claim.cause or claim.word.start not in passed]


def _pair_up(
    proposal: Proposal, of_cause: Composer, of_target: Composer, arms: Composer
) -> list[Claim]:
    has_cause = proposal.causes or proposal.alone
    if not (has_cause and any(of_target.terms(span) for _, span in proposal.targets)):
        return []
    comparator, rival, between = find_comparator(proposal, arms)
    causes: list[tuple[str, Span | None, Term | None]] = [
        (place, span, term)
        for place, span in (*between, *proposal.causes)
        for term in of_cause.terms(span)
        if term.span.start not in rival
    ]
    causes += [(f"none {proposal.alone}", None, None)] * bool(proposal.alone)
    targets = [
        (place, span, by_value(proposal.word, term).with_process(proposal.process))
        for place, span in proposal.targets
        for term in of_target.terms(span)
        if term.span.start not in rival and not overlap(term.span, proposal.word)
    ]
    claims = []
    for (to, whole, target), (source, span, cause) in product(targets, causes):
        if cause is None or (span != whole and _differ(cause, target)):
            is_denied = target.is_denied or (cause is not None and cause.is_denied)
            status = DENIED if is_denied else _status(proposal, target, of_cause.statement.span)
            about = proposal.event, proposal.word, proposal.sign, status
            claims.append(Claim(*about, cause, target, comparator, (source, to)))
    return claims


def _status(proposal: Proposal, target: Term, sentence: Span) -> str:
    """In a long sentence, the labeller may carry another clause's denial over to this one."""
    word = proposal.word
    if proposal.status != DENIED or word.text.lower() in ALIKE:
        return proposal.status
    clause = word.doc[
        max(word.start - _REACH, sentence.start) : max(word.end + 3, target.span.start)
    ]
    near = word.doc[max(word.start - 4, sentence.start) : word.end + 3]
    return DENIED if _DENIAL.search(clause.text) or _NEGATIVE.search(near.text) else STATED


def _differ(cause: Term, target: Term) -> bool:
    is_same = cause.span.text.lower() == target.span.text.lower()
    return not is_same and not overlap(cause.span, target.span)
