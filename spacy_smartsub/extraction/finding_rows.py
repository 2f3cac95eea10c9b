"""`findings()`: what a sentence says raises, lowers or affects what."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import DENIED
from .abbreviations import find_abbreviations
from .comparators import is_control
from .effect_model import AFFECTS, DECREASES, INCREASES, NOTHING, shipped_effects
from .events import entities_in, flat, numbered, offsets, read_statements
from .judging import accepted, verdict
from .relation_rows import least_score

COLUMNS = (
    "document source id section sentence cause effect target target_process status comparator "
    "score cause_id target_id cause_start_char cause_end_char target_start_char target_end_char "
    "predicate cause_forms target_forms sentence_start_char"
).split()
EFFECTS = ("increases", "decreases", "affects")
# The tokeniser may leave a citation or a full stop on the word before it: "pain.[10]", "NF-κB.".
_TRAILING = re.compile(r"(?<=\w)[.,]?\[\d[\d,–-]*\]?$|(?<=\w\w)[.?][\"”]?$")


def findings(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """One plain dict for each cause and target in the Docs, ready for `pandas.DataFrame`."""
    return [row for doc, number in numbered(docs) for row in doc_findings(doc, number)]


def doc_findings(doc: Doc, number: int) -> Iterator[dict[str, Any]]:
    model, statements = shipped_effects(), list(read_statements(doc, number))
    abbreviations = find_abbreviations(doc.text)
    for statement in statements:
        for claim, chances in accepted(statement, model):
            effect, status = verdict(claim, chances, statement)
            if claim.cause is None and effect == AFFECTS and status != DENIED:
                continue  # "A changed" says next to nothing.
            cause, target = claim.cause.span if claim.cause else None, claim.target.span
            comparator = claim.comparator
            if is_control(cause) and comparator and not is_control(comparator):
                # More deaths with placebo than with A count as fewer with A.
                cause, comparator = comparator, cause
                effect = {INCREASES: DECREASES, DECREASES: INCREASES}.get(effect, effect)
            score = least_score(claim.event.frame, [cause, target]) if claim.event else None
            row = {
                **statement.trace,
                "sentence_start_char": statement.span.start_char,
                "effect": EFFECTS[effect],
                "target_process": _text(claim.target.process),
                "status": status,
                "comparator": _text(comparator),
                "score": round(min(1 - float(chances[NOTHING]), score or 1.0), 6),
                "predicate": (claim.event.frame.predicate if claim.event else claim.word).text,
                **_describe("cause", cause, abbreviations),
                **_describe("target", target, abbreviations),
            }
            yield {column: row[column] for column in COLUMNS}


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
