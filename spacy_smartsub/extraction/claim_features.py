"""What the judge sees of a claim: how it is built, what its terms are, and where it stands."""

import re
from collections.abc import Iterator

from spacy.tokens import Span

from .claims import Claim
from .effect_model import EffectModel
from .events import Statement
from .figures import significance
from .phrases import has_symbol, is_joined, overlap
from .terms import Term

_CUES = {
    "arms": r"\b(groups?|arms?|placebo|controls|baseline|treated|compared|versus|vs)\b",
    "start": r"\b(at (baseline|pre-?test|entry|enrol)|characteristics|demographic|^baseline)",
    "test": r"\b(p ?[=<>≤≥]|ci\b|significan)",
    "plan": r"^(in order )?to |\b(aim|objective|purpose|whether|hypothes|designed|will|should|if)",
    "cited": r"\[\d|et al",
    "figure": r"\b(fig|table)",
    "model": r"\b(model|simulat|equation|parameter|algorithm|estimat|power|bias|sample size)",
    "assay": r"\b(cells?|protein|genes?|mice|expression|receptor|kinase)\b",
}
_CUE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in _CUES.items()))


def sentence_cues(statement: Statement) -> list[str]:
    cues = {str(match.lastgroup) for match in _CUE.finditer(statement.trace["sentence"].lower())}
    return [*sorted(cues), f"in {statement.part}"]


def claim_test(claim: Claim, statement: Statement) -> str:
    start = claim.word.end if claim.how[1] == "figures" else claim.target.span.end
    return significance(statement.span, claim.word, max(claim.word.end, start))


def claim_features(
    claim: Claim, statement: Statement, cues: list[str], model: EffectModel
) -> list[str]:
    """The sign that composing gives is one feature among them."""
    word, (source, to), frame = claim.word, claim.how, claim.event and claim.event.frame
    lemma = frame.lemma if frame and word == frame.predicate else word.text.lower()
    shape, kind = word[-1].tag_[:3] + "-" * is_joined(word[0]), source.split()[0]
    how, sign, test = f"{source}>{to}", f"sign {claim.net_sign}", claim_test(claim, statement)
    before = word.doc[max(word.start - 1, 0)]
    features = [
        "bias",
        sign,
        how,
        f"{how} {shape}",
        f"{kind}>{to} {sign}",
        f"{lemma} {claim.below}",
    ]
    features += [lemma, f"{lemma} {kind}>{to}", f"{lemma} {how} {shape}", f"{lemma} to {to}"]
    features += [f"from {kind}", f"from {source}", f"to {to} {shape}", f"from {kind} {shape}"]
    features += [
        f"{test} {claim.status}",
        f"{test} {sign}",
        f"{claim.status} {sign}",
        f"{test} {kind}",
    ]
    features += [f"then {word.doc[word.end : word.end + 1].text}"]
    features += [f"before {before.lower_}", f"{before.tag_} {shape}", f"{kind} {claim.status}"]
    features += [f"{kind} against {claim.comparator is not None} {shape}"]
    features += [f"{cue} {claim.status}" for cue in cues]
    features += [*cues, *(f"{cue} {claim.cause is None}" for cue in cues)]
    features += [f"length {min(len(statement.span) // 10, 6)}"]
    features += [f"place {min((word.start - statement.span.start) // 8, 5)}"]
    sorts = []
    for side, term in (("cause", claim.cause), ("target", claim.target)):
        if term is not None:
            sorts.append(sort := _sort(term, model))
            distance = min(abs(term.span.start - word.start) // 4, 5)
            features += [
                f"{side} {distance} {term.span.start < word.start}",
                f"{side} {sort} {kind}",
            ]
            own = (*_term_features(term, model), *_between(word, term.span))
            features += [f"{side} {feature}" for feature in own]
            holders = (
                (a.span for a in frame.arguments if overlap(a.span, term.span)) if frame else ()
            )
            features += [
                f"{side} leaves {min((a.end - term.span.end + 2) // 3, 4)}" for a in holders
            ]
            features += [f"{side} via {step} {sign}" for step in term.path]
    return [*features, f"sorts {sorts}", f"{lemma} {[sort[:1] for sort in sorts]}"]


def _between(word: Span, term: Span) -> list[str]:
    gap = word.doc[min(word.end, term.end) : max(word.start, term.start)]
    passed = {token.text if token.is_punct else token.pos_ for token in gap}
    return [f"gap {min(len(gap), 6)}", *(f"past {name}" for name in sorted(passed))]


def _sort(term: Term, model: EffectModel) -> str:
    return "symbol" if has_symbol(term.span.text) else model.sort(term.span[-1].lower_)


def _term_features(term: Term, model: EffectModel) -> Iterator[str]:
    span = term.span
    words, doc = [token.lower_ for token in span], span.doc
    previous, following = doc[max(span.start - 1, 0)], doc[min(span.end, len(doc) - 1)]
    size = min(len(span), 6)
    yield from (f"depth {len(term.path)}", f"size {size}", f"process {term.process is not None}")
    yield from (f"ends {words[-1]}", f"suffix {words[-1][-3:]}", f"before {following.lower_}")
    yield from (f"before {following.pos_}", f"after {previous.pos_}")
    yield f"letters {min(len(span.text) // 6, 7)}"
    yield from {f"holds {token.pos_}" for token in span}
    yield from (f"tag {span[-1].tag_} {min(size, 2)}", f"first {span[0].tag_}")
    yield from (f"after {previous.lower_}", f"head {model.sort(words[-1])} {min(size, 2)}")
    yield from {f"has {model.sort(word)}" for word in words[:-1]}
    yield from (f"word {word}" for word in words)
    yield from (f"by {step}" for step in term.path)
