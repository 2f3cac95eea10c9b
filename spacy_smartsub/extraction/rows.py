"""`relations()`"""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import FRAMES_KEY, read_frames
from ..corpus.metadata import get_metadata
from ..errors import SmartsubError
from ..text.sentences import get_sentences
from .participants import find_participants
from .polarity import find_modal, is_negated

COLUMNS = (
    "document id sentence predicate lemma sense inventory agent theme negated modal score "
    "predicate_start_char predicate_end_char agent_start_char agent_end_char theme_start_char "
    "theme_end_char agent_entities theme_entities arguments"
).split()


def relations(docs: Doc | Iterable[Doc]) -> list[dict[str, Any]]:
    """One plain dict for each relation in the Docs, ready for `pandas.DataFrame`."""
    docs = [docs] if isinstance(docs, Doc) else docs
    return [row for number, doc in enumerate(docs) for row in doc_relations(doc, number)]


def doc_relations(doc: Doc, number: int) -> Iterator[dict[str, Any]]:
    if not isinstance(doc, Doc) or FRAMES_KEY not in doc.spans:
        raise SmartsubError(
            f"Document {number} has no frames. Pass Docs from a pipeline with srl: "
            "relations(nlp.pipe(texts))."
        )
    frames = sorted(read_frames(doc), key=lambda frame: frame.predicate.start)
    sentences = get_sentences(doc, unbroken=[frame.extent for frame in frames])
    starts = [sentence.indices[0] for sentence in sentences]
    for place, group in groupby(frames, lambda f: bisect_right(starts, f.predicate.start) - 1):
        members = list(group)
        for frame in members:
            if frame.auxiliary or not frame.arguments:
                continue
            parts = find_participants(frame)
            spans = {"predicate": frame.predicate, "agent": parts.agent, "theme": parts.theme}
            row: dict[str, Any] = {
                "document": number,
                "id": get_metadata(doc).get("id"),
                "sentence": _text(sentences[place].span),
                "lemma": frame.lemma,
                "sense": frame.sense,
                "inventory": frame.inventory,
                "negated": is_negated(frame, members),
                "modal": find_modal(frame),
                "score": _score(frame, spans),
                "arguments": [{"role": a.role, **_place(a.span)} for a in parts.others],
            }
            for name, span in spans.items():
                text, *offsets = _place(span).values() if span is not None else (None,) * 3
                row |= {
                    name: text,
                    f"{name}_start_char": offsets[0],
                    f"{name}_end_char": offsets[1],
                }
                row[f"{name}_entities"] = _entities(span)
            yield {column: row[column] for column in COLUMNS}


def _text(span: Span) -> str:
    return " ".join(span.text.split())


def _place(span: Span) -> dict[str, Any]:
    return {"text": _text(span), "start_char": span.start_char, "end_char": span.end_char}


def _score(frame: Any, spans: dict[str, Span | None]) -> float | None:
    """That of its least certain part: the predicate, the agent or the theme."""
    starts = [span.start for span in spans.values() if span is not None]
    parts = [a for a in frame.arguments if any(a.span.start <= i < a.span.end for i in starts)]
    return min((part.score for part in (frame, *parts) if part.score is not None), default=None)


def _entities(span: Span | None) -> list[dict[str, Any]]:
    if span is None:
        return []
    inside = (e for e in span.doc.ents if e.start < span.end and span.start < e.end)
    return [{"label": entity.label_, **_place(entity)} for entity in inside]
