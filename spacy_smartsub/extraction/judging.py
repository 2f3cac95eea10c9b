"""Which of a sentence's claims it really makes, and with what effect and status."""

import re
from collections.abc import Iterator
from itertools import groupby

import numpy as np
from spacy.tokens import Span

from ..annotation.frames import DENIED, STATED
from .claim_features import claim_features, claim_test, sentence_cues
from .claims import Claim, find_claims
from .effect_model import BY_SIGN, NOTHING, NULL, EffectModel
from .events import Statement
from .figures import NOT_SIGNIFICANT
from .terms import Term

# A claim is kept from this probability of being one, and from this one of being worth a row. A
# whole article says its findings several times among many asides, so there the bar is higher.
_LEAST, _WORTH, _WORTH_IN_ARTICLE = 0.35, 0.25, 0.7
# The worth's share in the first, since the verdicts' own model misjudges terms that it has not met.
_WORTH_SHARE = 0.3
_ARTICLE_TOKENS = 1500
# How many times likelier another sign must be than the composed one.
_TRUST = 10
_PLAIN_CAUSES = ("modifier with", "with after", "subject of have", "between")
_NO_RESULTS = re.compile(
    "contribution|competing|acknowledg|funding|abbreviation|supporting information", re.IGNORECASE
)


def verdict(claim: Claim, chances: np.ndarray, statement: Statement) -> tuple[int, str]:
    """The effect and the status. The judge needs a clear lead to overrule the composed sign."""
    composed = BY_SIGN[claim.net_sign]
    if claim.status != STATED:  # Too few such events were marked to learn their signs.
        return composed, claim.status
    is_null = claim_test(claim, statement) == NOT_SIGNIFICANT
    weighed = [chances[e] * (_TRUST if e == composed else 1) for e in range(NULL)]
    return int(np.argmax(weighed)), DENIED if is_null else claim.status


def _likely(statement: Statement, model: EffectModel) -> list[tuple[Claim, np.ndarray]]:
    if statement.part == "method" or _NO_RESULTS.search(statement.trace["section"] or ""):
        return []
    claims = find_claims(statement, model)
    cues, judged = sentence_cues(statement) if claims else [], []
    least_worth = _WORTH_IN_ARTICLE if len(statement.span.doc) > _ARTICLE_TOKENS else _WORTH
    alone: dict[tuple[Span, Term], tuple[float, float]] = {}
    for claim in sorted(claims, key=lambda claim: claim.cause is not None):
        chances, worth = model.judge(claim_features(claim, statement, cues, model))
        if claim.cause is None:
            alone[claim.word, claim.target] = chances[NOTHING], worth
        elif claim.how[0] in _PLAIN_CAUSES or claim.how[1] == "likely":
            # If "B fell" is a claim, so is "B fell with A". The judge met too few such causes.
            doubt, own_worth = alone.get((claim.word, claim.target), (1, 0))
            chances[NOTHING], worth = min(chances[NOTHING], doubt), max(worth, own_worth)
        chances[NOTHING] += _WORTH_SHARE * (1 - worth - chances[NOTHING])
        judged += [(claim, chances)] * bool(1 - chances[NOTHING] >= _LEAST and worth >= least_worth)
    return judged


def accepted(statement: Statement, model: EffectModel) -> Iterator[tuple[Claim, np.ndarray]]:
    """A claim without a cause counts only if its word has no other, and each pair counts once."""
    judged = _likely(statement, model)
    seen: set[tuple[int | None, int]] = set()
    caused = {claim.target.span.start for claim, _ in judged if claim.cause}
    kept = []
    judged.sort(key=lambda pair: pair[0].word.start)
    for _, group in groupby(judged, lambda pair: pair[0].word.start):
        pairs = list(group)
        best = min(pairs, key=lambda pair: (pair[0].cause is None, pair[1][NOTHING]))[0]
        for claim, chances in (pair for pair in pairs if pair[0].how == best.how):
            key = claim.cause.span.start if claim.cause else None, claim.target.span.start
            if key not in seen and (claim.cause or key[1] not in caused):
                seen.add(key)
                kept.append((claim, chances))
    yield from sorted(kept, key=lambda pair: (pair[0].word.start, pair[0].target.span.start))
