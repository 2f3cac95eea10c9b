"""`findings()`: what a sentence says raises, lowers or affects what."""

import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from typing import Any

import numpy as np
from spacy.tokens import Doc, Span

from ..annotation.frames import DENIED, STATED
from .abbreviations import find_abbreviations
from .claim_features import claim_features, claim_test, sentence_cues
from .claims import Claim, find_claims
from .effect_model import AFFECTS, BY_SIGN, NOTHING, EffectModel, shipped_effects
from .events import Statement, entities_in, flat, numbered, offsets, read_statements
from .figures import NOT_SIGNIFICANT
from .relation_rows import least_score
from .terms import Term

COLUMNS = (
    "document source id section sentence cause effect target target_process status comparator "
    "score cause_id target_id cause_start_char cause_end_char target_start_char target_end_char "
    "predicate cause_forms target_forms sentence_start_char"
).split()
EFFECTS = ("increases", "decreases", "affects")
# A claim is kept from this probability of being one, and from this one of being worth a row. A
# whole article says its findings several times among many asides, so there the bar is higher.
_LEAST, _WORTH, _WORTH_IN_ARTICLE = 0.35, 0.25, 0.72
# In a claim's probability. The verdicts' own model misjudges terms that it has not met.
_WORTH_SHARE = 0.3
_ARTICLE_TOKENS, _TRUST = 1500, 10
_PLAIN_CAUSES = ("modifier with", "with after", "subject of have")
# The tokeniser may leave a citation or a full stop on the word before it: "pain.[10]", "NF-κB.".
_TRAILING = re.compile(r"(?<=\w)[.,]?\[\d[\d,–-]*\]?$|(?<=\w\w)[.?]$")
_NO_RESULTS = re.compile(
    "contribution|competing|acknowledg|funding|abbreviation|supporting information", re.IGNORECASE
)


def findings(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """One plain dict for each cause and target in the Docs, ready for `pandas.DataFrame`."""
    return [row for doc, number in numbered(docs) for row in doc_findings(doc, number)]


def doc_findings(doc: Doc, number: int) -> Iterator[dict[str, Any]]:
    model, statements = shipped_effects(), list(read_statements(doc, number))
    abbreviations = find_abbreviations(doc.text)
    for statement in statements:
        for claim, chances in _accepted(statement, model):
            effect, status = _verdict(claim, chances, statement)
            if claim.cause is None and effect == AFFECTS and status != DENIED:
                continue  # "A changed" says next to nothing.
            cause, target = claim.cause.span if claim.cause else None, claim.target.span
            score = least_score(claim.event.frame, [cause, target]) if claim.event else None
            row = {
                **statement.trace,
                "sentence_start_char": statement.span.start_char,
                "effect": EFFECTS[effect],
                "target_process": _text(claim.target.process),
                "status": status,
                "comparator": _text(claim.comparator),
                "score": round(min(1 - float(chances[NOTHING]), score or 1.0), 6),
                "predicate": (claim.event.frame.predicate if claim.event else claim.word).text,
                **_describe("cause", cause, abbreviations),
                **_describe("target", target, abbreviations),
            }
            yield {column: row[column] for column in COLUMNS}


def _verdict(claim: Claim, chances: np.ndarray, statement: Statement) -> tuple[int, str]:
    """The effect and the status. The judge needs a clear lead to overrule the composed sign."""
    composed = BY_SIGN[claim.net_sign]
    if claim.status != STATED:  # Too few such events were marked to learn their signs.
        return composed, claim.status
    is_null = claim_test(claim, statement) == NOT_SIGNIFICANT
    weighed = [chances[e] * (_TRUST if e == composed else 1) for e in range(len(EFFECTS))]
    return int(np.argmax(weighed)), DENIED if is_null else claim.status


def _accepted(statement: Statement, model: EffectModel) -> Iterator[tuple[Claim, np.ndarray]]:
    """A claim without a cause counts only if its word has no other, and each pair counts once."""
    if statement.part == "method" or _NO_RESULTS.search(statement.trace["section"] or ""):
        return
    claims = find_claims(statement, model)
    cues, judged = sentence_cues(statement) if claims else [], []
    least_worth = _WORTH_IN_ARTICLE if len(statement.span.doc) > _ARTICLE_TOKENS else _WORTH
    alone: dict[tuple[Span, Term], float] = {}
    for claim in sorted(claims, key=lambda claim: claim.cause is not None):
        chances, worth = model.judge(claim_features(claim, statement, cues, model))
        if claim.cause is None:
            alone[claim.word, claim.target] = chances[NOTHING]
        elif claim.how[0] in _PLAIN_CAUSES or claim.how[1] == "likely":
            # If "B fell" is a claim, so is "B fell with A". The judge met too few such causes.
            chances[NOTHING] = min(chances[NOTHING], alone.get((claim.word, claim.target), 1))
        chances[NOTHING] += _WORTH_SHARE * (1 - worth - chances[NOTHING])
        judged += [(claim, chances)] * bool(1 - chances[NOTHING] >= _LEAST and worth >= least_worth)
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


def _text(span: Span | None) -> str | None:
    return None if span is None else flat(span)


def _describe(name: str, span: Span | None, abbreviations: Mapping[str, str]) -> dict[str, Any]:
    """The term with its abbreviations spelled out, its other forms, and its entity's id."""
    if span is None:
        return {name: None, f"{name}_id": None, f"{name}_forms": [], **offsets(name, None)}
    written = _TRAILING.sub("", flat(span))
    singular = written.removesuffix("s")
    full = abbreviations.get(written) or abbreviations.get(singular)
    # "LDL cholesterol" stays, where a paper's "LDL" stands for just that.
    longs = [(word, abbreviations.get(word, word)) for word in written.split()]
    full = full or " ".join(word if word in long else long for word, long in longs)
    shorts = [short for short, long in abbreviations.items() if long.lower() == full.lower()]
    ids = [entity.kb_id_ for entity in entities_in(span) if entity.kb_id_]
    forms = list(dict.fromkeys([written, *shorts]))
    return {
        name: full,
        f"{name}_id": ids[-1] if ids else None,
        f"{name}_forms": forms,
        **offsets(name, span),
    }
