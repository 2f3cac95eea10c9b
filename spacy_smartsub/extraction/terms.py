"""A term, which is what a finding's cause or target is about, and the words that are none."""

import re
from dataclasses import dataclass, replace

from spacy.tokens import Span, Token

# Nouns that only carry the term beside them: "levels of insulin", "aspirin treatment".
AMOUNTS = frozenset(
    "level amount concentration incidence degree extent dose proportion percentage odd likelihood "
    "member prevalence magnitude occurrence".split()
)
# These do so only before it: "the rate of infection", but not "heart rate".
COUNTS = ("number", "rate", "frequency", "favor", "favour")
_DEGREES = ("significant", "marked", "mean", "median", "overall", "both", "only", "such")
_DOSE = re.compile(
    r"(?<![\w-])\d[\d.,]* ?(%|[mµμn]?g|mcg|m[lL]|IU|[mµμn]M)(/\w+)*( (bid|daily))?(?![\w-])"
)
_LISTING = re.compile(r"(such as|including|namely|especially|particularly|not only|also|e\.g\.),? ")


@dataclass(frozen=True)
class Term:
    """sign: 1, -1, or 0 under a change that has no direction.
    path: the words passed on the way down. is_denied: "but not" stands before it.
    is_signed: one of those words names a rise or a fall.
    """

    span: Span
    sign: int = 1
    process: Span | None = None
    is_denied: bool = False
    is_signed: bool = False
    path: tuple[str, ...] = ()

    def with_process(self, process: Span | None) -> "Term":
        return replace(self, process=self.process or process)

    @property
    def text(self) -> str:
        return " ".join(part.text for part in (self.span, self.process) if part)


def trimmed(phrase: Span) -> Span:
    """Without a last word that belongs to what follows, such as "and" or "more"."""
    while len(phrase) > 1 and phrase[-1].tag_.startswith(("CC", "RB", "EX", "JJR", "DT", "PRP")):
        phrase = phrase[:-1]
    return phrase


def without_dose(phrase: Span) -> Span:
    """The "aspirin" of "100 mg aspirin" and "aspirin 100 mg"; nothing of a dose alone."""
    if not (dose := _DOSE.search(phrase.text)):
        return phrase
    start, end = (phrase.start_char + offset for offset in dose.span())
    before = sum(token.idx < start for token in phrase)
    if any(token.pos_ in ("NOUN", "PROPN") for token in phrase[:before]):
        return phrase[:before]
    return phrase[sum(token.idx < end for token in phrase) :]


def is_carrier(token: Token) -> bool:
    return token.lower_.removesuffix("s") in (*AMOUNTS, *COUNTS)


def is_listing(span: Span) -> bool:
    return len(without_listing(span)) < len(span) and span[0].lower_ not in ("not", "also")


def without_listing(span: Span) -> Span:
    match = len(span) > 1 and span[0].pos_ != "NOUN" and _LISTING.match(span[:4].text)
    return span[len(match[0].replace(",", " ,").split()) :] if match else span


def is_empty(token: Token) -> bool:
    is_degree = token.lower_ in _DEGREES
    return is_degree or token.tag_ in ("DT", "PDT", "PRP$", "RB", "CC") or token.is_space
