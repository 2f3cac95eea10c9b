"""Which claims are worth a row.

The judge learned from abstracts and from doctors' chosen sentences, in which nearly everything is a
result. A whole article also has methods, descriptions and asides that use the same words.
"""

import re

from spacy.tokens import Span

from ..annotation.frames import DENIED
from ..text.inflection import possible_lemmas
from .claims import Claim
from .composing import Term
from .events import Statement
from .proposals import ALIKE

_NO_RESULTS = re.compile(
    "contribution|competing|acknowledg|funding|abbreviation|supporting information", re.IGNORECASE
)
# Signs that two conditions were compared, and not just two things described.
_TRIAL = re.compile(
    r"\b([pP] ?[=<>≤≥]|CI\b|NS\b|"
    r"(?i:significan|groups?\b|arms?\b|placebo|controls\b|baseline|treated|compared))"
)
# Between molecules these tell of an effect. Elsewhere they mostly do not.
_WEAK = frozenset(
    "require requirement need necessary essential critical crucial important responsible role "
    "contribute involve involvement implicate allow permit enable depend dependent independent "
    "sensitive control maintain maintenance restrict extend generate yield link associate "
    "association release convert transform modify regression gain".split()
)
# Without a cause, only these say that a measured thing moved.
_MOVING = frozenset(
    "increase decrease reduce reduction elevate rise fall drop decline improve improvement lower "
    "enhance upregulate downregulate suppress inhibit attenuate impair diminish abolish prolong "
    "shorten worsen change differ difference alter affect".split()
)
_VAGUE = frozenset(
    "study work research analysis role factor result finding approach strategy method model data "
    "evidence change process effect impact program programme design condition characteristic "
    "variable measure type form stage level number way aspect feature issue test one "
    "example pattern magnitude agent most risk duration".split()
)
_MATERIALS = ("cell", "well", "culture", "sample", "blood", "supernatant")
# The least probability of a claim whose sides are not plainly its word's agent and theme.
_SURE = 0.5


def is_worth_a_row(claim: Claim, chance: float, statement: Statement) -> bool:
    """chance: the judge's probability that the sentence makes the claim."""
    cause, target, word = claim.cause, claim.target, claim.word.text.lower()
    if statement.part == "method" or _NO_RESULTS.search(statement.trace["section"] or ""):
        return False
    if not all(map(_names_something, filter(None, [cause, target]))) or _is_handling(claim):
        return False
    lemmas = set(possible_lemmas(word.replace("-", "")))
    is_compared = claim.word[-1].tag_ in ("JJR", "RBR") or word in (*ALIKE, "superior", "inferior")
    # "Pain was lower" is a result where results stand, and "a larger sample" seldom is.
    is_told = statement.part in (None, "result") and claim.how[1] == "subject" and claim.sign != 0
    is_tested = is_told or bool(_TRIAL.search(statement.span.text))
    if cause is None:
        is_moving = bool(lemmas & _MOVING) and (claim.sign != 0 or is_tested)
        is_null = claim.status == DENIED and (is_tested or bool(lemmas & {"effect", "difference"}))
        return is_moving or is_null or (is_compared and is_tested)
    if cause.span.text.lower() == target.span.text.lower():
        return False
    molecular = _is_molecular(cause) + _is_molecular(target)
    if is_compared:
        return molecular == 2 or is_tested or claim.comparator is not None or "likely" in claim.how
    if lemmas & _WEAK:
        return molecular >= (2 if statement.part else 1) or (is_tested and target.is_signed)
    is_plain = claim.how[0] in ("agent", "joined", "is", "modifier with")
    return is_plain or molecular == 2 or chance >= _SURE


def _is_handling(claim: Claim) -> bool:
    """ "The blood was stimulated with A" and "A-stimulated wells" tell what was done, not found."""
    target = claim.target
    is_material = target.span[-1].lower_.removesuffix("s") in _MATERIALS and not target.path
    is_linking = target.process is not None and target.process.text.lower() == "association"
    return is_linking or (is_material and claim.word.text.lower().endswith("stimulated"))


def _names_something(term: Term) -> bool:
    span = term.span
    is_vague = span[-1].lower_.removesuffix("s") in _VAGUE and not _has_symbol(span)
    is_bare = len(span) < 3 and (len(span) == 1 or span[0].pos_ != "NOUN")
    is_adjective = span[-1].tag_ in ("JJ", "JJR", "RB") and not _has_symbol(span)
    is_whole = span.text.count("(") == span.text.count(")")
    return is_whole and not is_adjective and not (is_vague and is_bare)


def _has_symbol(span: Span) -> bool:
    """Such as "p53", "NF-κB" or "mTOR"."""
    return any(re.search(r"[A-Za-z].*[\dA-Zα-ω]|[α-ω]", token.text) for token in span)


def _is_molecular(term: Term) -> bool:
    is_process = term.span[-1].lower_.endswith(("osis", "esis", "ration", "iation", "growth"))
    return _has_symbol(term.span) or term.process is not None or is_process
