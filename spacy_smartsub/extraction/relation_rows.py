"""`relations()`: a row for each event, with its two sides."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import DENIED, Frame
from .events import entities_in, flat, numbered, offsets, read_statements

COLUMNS = (
    "document id sentence predicate lemma sense inventory agent theme negated modal score "
    "predicate_start_char predicate_end_char agent_start_char agent_end_char theme_start_char "
    "theme_end_char agent_entities theme_entities arguments status source section"
).split()
_SPELLED_OUT = {"ca": "can", "cannot": "can", "wo": "will", "'ll": "will"}


def relations(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """One plain dict for each relation in the Docs, ready for `pandas.DataFrame`."""
    return [row for doc, number in numbered(docs) for row in doc_relations(doc, number)]


def doc_relations(doc: Doc, number: int) -> Iterator[dict[str, Any]]:
    for statement in read_statements(doc, number):
        for event in (event for event in statement.events if event.frame.arguments or event.theme):
            frame = event.frame
            agent, theme = (side.span if side else None for side in (event.agent, event.theme))
            spans = {"predicate": frame.predicate, "agent": agent, "theme": theme}
            row: dict[str, Any] = {
                **statement.trace,
                "lemma": frame.lemma,
                "sense": frame.sense,
                "inventory": frame.inventory,
                "status": event.status,
                "negated": event.status == DENIED,
                "modal": _modal(frame),
                "score": least_score(frame, spans.values()),
                "arguments": [{"role": a.role, **_place(a.span)} for a in event.others],
            }
            for name, span in spans.items():
                row |= {name: None if span is None else flat(span), **offsets(name, span)}
                row[f"{name}_entities"] = [
                    {"label": entity.label_, **_place(entity), "kb_id": entity.kb_id_ or None}
                    for entity in entities_in(span)
                ]
            yield {column: row[column] for column in COLUMNS}


def _place(span: Span) -> dict[str, Any]:
    return {"text": flat(span), "start_char": span.start_char, "end_char": span.end_char}


def _modal(frame: Frame) -> str | None:
    """PASBio's frames seldom mark it, so one that leads up to the verb counts too."""
    verb = frame.predicate
    words = [a.span[0] for a in frame.arguments if a.role == "ARGM-MOD"]
    for token in reversed(verb.doc[max(0, verb.start - 5) : verb.start]):
        if token.pos_ not in ("AUX", "ADV", "PART") and not token.is_space:
            break
        words += [token] * (token.tag_ == "MD" or token.lower_ == "can")
    return _SPELLED_OUT.get(words[0].lower_, words[0].lower_) if words else None


def least_score(frame: Frame, spans: Iterable[Span | None]) -> float | None:
    """That of the predicate, or of a less certain argument that holds one of the spans."""
    starts = [span.start for span in spans if span is not None]
    scores = [
        a.score for a in frame.arguments if any(a.span.start <= i < a.span.end for i in starts)
    ]
    return min((score for score in (frame.score, *scores) if score is not None), default=None)
