"""Frames, and their storage in a span group: each `V` span is followed by its arguments.

The `V` span holds the roleset as its `kb_id_`, and the status as its `id_`.
"""

import struct
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import srsly
from spacy.tokens import Doc, Span, SpanGroup

from ..errors import SmartsubError, check_format
from ..text.inflection import predicate_lemma
from ..text.sentences import clean_word
from ..text.terms import spell_predicate
from .roles import describe_role, is_numbered, normalise_role

FORMAT = 1
FRAMES_KEY = "srl"
GOLD_KEY = "srl_gold"
PREDICATES_KEY = "srl_predicates"
# In training data: a syntax tree's phrases; words that may or may not be predicates, although
# the annotation is complete; and words that are none, although it is partial.
PHRASES_KEY = "srl_phrases"
UNSURE_KEY = "srl_unsure"
NOT_PREDICATES_KEY = "srl_not_predicates"
STATUSES = STATED, DENIED, HEDGED, ASKED = "stated", "denied", "hedged", "asked"
_AUXILIARY_SENSES = ("be.03", "become.03", "do.01", "get.03", "have.01")
_COMPLETE: Any = ("._.", "srl_complete", None, None)


@dataclass(frozen=True)
class Argument:
    span: Span
    role: str
    description: str = ""
    score: float | None = None


@dataclass(frozen=True)
class Frame:
    """status: what the sentence does with the frame's claim. One of STATUSES.
    status_is_inferred: neither a person nor a model gave the status, so it follows from ARGM-NEG.
    """

    predicate: Span
    sense: str | None
    inventory: str
    arguments: list[Argument]
    score: float | None = None
    status: str = STATED
    status_is_inferred: bool = False

    def with_status(self, status: str | None) -> "Frame":
        """None: infer it from the arguments."""
        if status is not None and status not in STATUSES:
            raise SmartsubError(f"unknown status {status!r}. Choose from {', '.join(STATUSES)}.")
        inferred = infer_status([argument.role for argument in self.arguments])
        return replace(self, status=status or inferred, status_is_inferred=status is None)

    @cached_property
    def lemma(self) -> str:
        """The dictionary form: "upregulate" for "up-regulates" and "upregulation" alike."""
        words = [word for token in self.predicate if (word := clean_word(token.text))] or [""]
        return predicate_lemma(spell_predicate(words, 0, len(words)), self.sense)

    @property
    def auxiliary(self) -> bool:
        """True for the "are" of "are encoded". A copula has numbered arguments, and is none."""
        if self.sense in _AUXILIARY_SENSES:
            return True
        has_numbered = any(is_numbered(argument.role) for argument in self.arguments)
        return self.lemma in ("be", "have", "do") and not has_numbered

    @property
    def extent(self) -> tuple[int, int]:
        """The token range from the frame's first span to its last."""
        spans = [self.predicate, *(argument.span for argument in self.arguments)]
        return min(span.start for span in spans), max(span.end for span in spans)


def infer_status(roles: Sequence[str]) -> str:
    return DENIED if "ARGM-NEG" in roles else STATED


def parse_roleset(kb_id: str) -> tuple[str | None, str | None]:
    """Split "inventory:sense", where either part may be left out."""
    inventory, _, sense = kb_id.rpartition(":")
    return inventory or None, sense or None


def check_offsets(label: str, start: int, end: int, n_tokens: int) -> None:
    if end > n_tokens:
        raise SmartsubError(
            f"{label} ends at token {end}, but the text has {n_tokens} tokens. "
            "Offsets count tokens, not characters."
        )
    if not 0 <= start < end:
        raise SmartsubError(f"{label} has start {start} and end {end}; 'end' is exclusive.")


def make_frame(
    doc: Doc,
    predicate: tuple[int, int],
    arguments: Iterable[tuple[str, int, int]],
    *,
    sense: str | None = None,
    inventory: str = "propbank",
    status: str | None = None,
) -> Frame:
    """Build a frame from token offsets; each argument is (role, start, end)."""

    def span(label: str, start: int, end: int) -> Span:
        check_offsets(label, start, end, len(doc))
        return Span(doc, start, end, label=label)

    parts = []
    for label, start, end in sorted(arguments, key=lambda argument: argument[1:]):
        role = normalise_role(label)
        if role in ("", "V"):
            raise SmartsubError(f"an argument cannot have the role {role!r}.")
        description = describe_role(role, sense=sense, inventory=inventory)
        parts.append(Argument(span(role, start, end), role, description))
    return Frame(span("V", *predicate), sense, inventory, parts).with_status(status)


def find_overlap(frame: Frame) -> tuple[Span, Span] | None:
    """Two spans of the frame that share a token, which BIO tags cannot express."""
    spans = [frame.predicate, *(argument.span for argument in frame.arguments)]
    spans.sort(key=lambda span: span.start)
    return next(((a, b) for a, b in zip(spans, spans[1:], strict=False) if b.start < a.end), None)


def write_frames(doc: Doc, frames: Iterable[Frame], *, key: str = FRAMES_KEY) -> None:
    spans, scores, descriptions = [], [], []
    for frame in frames:
        roleset = f"{frame.inventory}:{frame.sense or ''}"
        status = "" if frame.status_is_inferred else frame.status
        start, end = frame.predicate.start, frame.predicate.end
        spans.append(Span(doc, start, end, "V", kb_id=roleset, span_id=status))
        scores.append(frame.score)
        descriptions.append("")
        for argument in frame.arguments:
            spans.append(Span(doc, argument.span.start, argument.span.end, argument.role))
            scores.append(argument.score)
            descriptions.append(argument.description)
    attrs = {
        "format": FORMAT,
        "scores": scores,
        "descriptions": descriptions,
        "complete": is_complete(doc),
    }
    doc.spans[key] = SpanGroup(doc, name=key, attrs=attrs, spans=spans)


def read_frames(doc: Doc, *, key: str = FRAMES_KEY) -> list[Frame]:
    if key not in doc.spans:
        return []
    group = doc.spans[key]
    check_format(group.attrs.get("format", FORMAT), FORMAT, f"doc.spans[{key!r}]")
    # Doc.from_docs and to_json drop attrs, and users may add spans of their own.
    scores = group.attrs.get("scores", ())
    descriptions = group.attrs.get("descriptions", ())
    if not len(scores) == len(descriptions) == len(group):
        scores, descriptions = [None] * len(group), [""] * len(group)
    frames: list[Frame] = []
    for span, score, description in zip(current_spans(group), scores, descriptions, strict=True):
        if span.label_ == "V":
            inventory, sense = parse_roleset(span.kb_id_)
            frames.append(Frame(span, sense, inventory or "propbank", [], score))
        elif frames:
            frame, role = frames[-1], normalise_role(span.label_)
            description = description or describe_role(
                role, sense=frame.sense, inventory=frame.inventory
            )
            span.label_ = role
            frame.arguments.append(Argument(span, role, description, score))
        else:
            raise SmartsubError(
                f"doc.spans[{key!r}] starts with a span labelled {span.label_!r}. "
                "Each frame is a 'V' span followed by its arguments."
            )
    # An id that is no status is the user's own.
    return [
        frame.with_status(frame.predicate.id_ if frame.predicate.id_ in STATUSES else None)
        for frame in frames
    ]


def current_spans(group: SpanGroup | None) -> list[Span]:
    """Stored spans, found again by their characters: retokenising leaves token offsets stale."""
    if group is None:
        return []
    try:
        stored = [(s.start_char, s.end_char, s.label, s.kb_id, s.id) for s in group]
    except IndexError:  # spaCy cannot even make a Span of an offset past the new end.
        message: Any = srsly.msgpack_loads(group.to_bytes())
        rows = (struct.unpack(">QQQllll", row) for row in message["spans"])
        stored = [(start, end, label, kb_id, id_) for id_, kb_id, label, _, _, start, end in rows]
    spans = []
    for start, end, label, kb_id, id_ in stored:
        span = group.doc.char_span(start, end, label, kb_id, alignment_mode="expand", span_id=id_)
        if span is None or start == end:
            raise SmartsubError(
                f"doc.spans[{group.name!r}] has an empty span at character {start}."
            )
        spans.append(span)
    return spans


def is_complete(doc: Doc) -> bool:
    """Whether the Doc's annotation covers every predicate."""
    if _COMPLETE in doc.user_data:
        return bool(doc.user_data[_COMPLETE])
    return any(group.attrs.get("complete", False) for group in _groups(doc))


def set_complete(doc: Doc, value: bool) -> None:
    doc.user_data[_COMPLETE] = bool(value)
    # A DocBin drops user data unless asked, but always keeps the span groups.
    for group in _groups(doc):
        group.attrs["complete"] = bool(value)


def _groups(doc: Doc) -> list[SpanGroup]:
    return [doc.spans[key] for key in (FRAMES_KEY, GOLD_KEY) if key in doc.spans]
