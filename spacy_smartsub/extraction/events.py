"""A sentence's frames as events, whose participants may be events themselves."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import DENIED, FRAMES_KEY, STATED, Argument, Frame, read_frames
from ..corpus.metadata import get_metadata
from ..errors import SmartsubError
from ..text.sections import find_sections, part_at, section_at
from ..text.sentences import get_sentences
from .phrases import conjuncts, first_phrase
from .sides import find_sides


@dataclass(eq=False)
class Participant:
    """span: its words, without a leading preposition. event: the one that it names, if any."""

    span: Span
    event: "Event | None" = None


@dataclass(eq=False)
class Event:
    """Its sides are found on first use, since most events tell of no effect."""

    frame: Frame
    statement: "Statement" = field(repr=False)

    @cached_property
    def _sides(self) -> tuple[Span | None, Span | None, list[Argument]]:
        return find_sides(self.frame, self.statement.span)

    @cached_property
    def agent(self) -> Participant | None:
        """What acts."""
        return self.statement.participant(self._sides[0])

    @cached_property
    def theme(self) -> Participant | None:
        """What is acted on, or changes."""
        return self.statement.participant(self._sides[1])

    @property
    def others(self) -> list[Argument]:
        return self._sides[2]

    @property
    def status(self) -> str:
        """A frame is denied if it is of any participant. "A blocks B but not C" holds of B."""
        arguments = self.frame.arguments
        if self.frame.status != DENIED:
            return self.frame.status
        is_partial = any(denied for a in arguments for _, denied in conjuncts(a.span))
        is_negated = any(a.role == "ARGM-NEG" for a in arguments)
        return STATED if is_partial and not is_negated else DENIED


@dataclass
class Statement:
    """One sentence. trace: the columns that lead from a row back to it."""

    span: Span
    trace: dict[str, Any]
    events: list[Event]
    # "method", "result" or "other"; None where no heading tells.
    part: str | None = None
    # By each token of the predicate.
    by_token: dict[int, Event] = field(default_factory=dict)

    def event_of(self, span: Span, head: Span) -> Event | None:
        """That of its head noun, or else of the verb that opens it. head: its first phrase."""
        places = [head.end - 1] if len(head) else range(span.start, min(span.start + 3, span.end))
        return next(filter(None, map(self.by_token.get, places)), None)

    def participant(self, span: Span | None) -> Participant | None:
        return None if span is None else Participant(span, self.event_of(span, first_phrase(span)))


def flat(span: Span) -> str:
    return " ".join(span.text.split())


def numbered(docs: Doc | Iterable[Doc]) -> Iterator[tuple[Doc, int]]:
    return ((doc, i) for i, doc in enumerate([docs] if isinstance(docs, Doc) else docs))


def read_statements(doc: Doc, number: int) -> Iterator[Statement]:
    if not isinstance(doc, Doc) or FRAMES_KEY not in doc.spans:
        raise SmartsubError(
            f"Document {number} has no frames. Pass Docs from a pipeline with srl, such as "
            "nlp.pipe(texts)."
        )
    frames = sorted(read_frames(doc), key=lambda frame: frame.predicate.start)
    sentences = get_sentences(doc, unbroken=[frame.extent for frame in frames])
    starts, metadata = [sentence.indices[0] for sentence in sentences], get_metadata(doc)
    sections = metadata.get("section_starts") or find_sections(doc.text)
    for place, group in groupby(frames, lambda f: bisect_right(starts, f.predicate.start) - 1):
        span = sentences[place].span
        trace = {"document": number, "source": metadata.get("source"), "id": metadata.get("id")}
        trace |= {"section": section_at(sections, span.end_char - 1), "sentence": flat(span)}
        statement = Statement(span, trace, [], part_at(sections, span.end_char - 1))
        for frame in (frame for frame in group if not frame.auxiliary):
            statement.events.append(event := Event(frame, statement))
            statement.by_token |= {token.i: event for token in frame.predicate}
        yield statement


def entities_in(span: Span | None) -> list[Span]:
    """By the tokens' own marks, since `doc.ents` is built anew from all tokens on each use."""
    entities: list[Span] = []
    for token in span or ():
        if token.ent_type and not (entities and token.i < entities[-1].end):
            doc, start, end = token.doc, token.i, token.i + 1
            while doc[start].ent_iob_ == "I" and start:
                start -= 1
            while end < len(doc) and doc[end].ent_iob_ == "I":
                end += 1
            entities.append(Span(doc, start, end, token.ent_type_, kb_id=token.ent_kb_id_))
    return entities


def offsets(name: str, span: Span | None) -> dict[str, int | None]:
    start, end = (None, None) if span is None else (span.start_char, span.end_char)
    return {f"{name}_start_char": start, f"{name}_end_char": end}
