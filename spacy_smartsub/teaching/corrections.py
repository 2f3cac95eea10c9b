"""Corrections: the frames that a user wants in a text, and the words that should have none."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotation.frames import (
    GOLD_KEY,
    NOT_PREDICATES_KEY,
    PREDICATES_KEY,
    Frame,
    find_overlap,
    is_complete,
    read_frames,
    set_complete,
    write_frames,
)
from ..corpus.examples import copy_tokens
from ..corpus.items import Item
from ..corpus.locating import locate_span
from ..corpus.record_schema import GivenFrame, InputRecord, Located, parse
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..text.sentences import set_sentence_starts
from .comparing import agrees, spans_of

_WAYS = (("start", "end"), ("start_char", "end_char"), ("text",))


@dataclass
class Correction:
    """doc: has the wanted frames as training data has them, and its non-predicates."""

    where: str
    doc: Doc

    @property
    def not_predicates(self) -> list[Span]:
        return list(self.doc.spans[NOT_PREDICATES_KEY])

    def check(self, frames: Sequence[Frame]) -> Iterator[tuple[Span, bool]]:
        """Each corrected word, and whether a model's frames now have it right."""
        for wanted in read_frames(self.doc):
            yield wanted.predicate, any(agrees(frame, wanted) for frame in frames)
        taken = {token.i for frame in frames for token in frame.predicate}
        for span in self.not_predicates:
            yield span, not any(token.i in taken for token in span)


def read_correction(item: Item, nlp: Language) -> Correction:
    """From `gold` and `not_predicates`, or from `frames` that were edited in place."""
    record = item.record()
    with item.located():
        bare = {k: v for k, v in record.items() if k in ("text", "words", "sentence_starts")}
        before = nlp(record_to_doc(bare, nlp))
        old = read_frames(before)
        is_edited = record.get("gold") is None and record.get("frames") is not None
        if is_edited:
            edited = parse(InputRecord, {"gold": record["frames"]}).gold or ()
            frames = [_settle_frame(frame, before, old).model_dump() for frame in edited]
            words = [token.text for token in before]
            record = {**record, "gold": frames, "gold_complete": True, "words": words}
        elif record.get("gold") is None and record.get("not_predicates") is None:
            raise SmartsubError("holds no 'gold', 'not_predicates' or 'frames'.")
        doc = record_to_doc(record, nlp)
        given = parse(InputRecord, record).gold or []
        wanted = _with_rolesets(read_frames(doc, key=GOLD_KEY), given, before, nlp)
        for frame in wanted:
            if overlap := find_overlap(frame):
                raise SmartsubError(
                    f"{overlap[0].text!r} overlaps {overlap[1].text!r} in one frame."
                )
        idle = list(doc.spans.get(NOT_PREDICATES_KEY, ()))
        taken = {token.i for frame in wanted for token in frame.predicate}
        if clash := next((span for span in idle if span.start in taken), None):
            raise SmartsubError(f"{clash.text!r} has a frame, and is in 'not_predicates' too.")
    if is_complete(doc):
        gone = (f.predicate for f in old if not any(token.i in taken for token in f.predicate))
        idle += [doc[span.start : span.end] for span in gone]
    if is_edited:
        wanted = [f for f in wanted if not any(agrees(o, f) and f.sense == o.sense for o in old)]
    write_frames(doc, wanted)
    set_complete(doc, False)
    doc.spans[NOT_PREDICATES_KEY] = idle
    if before.has_annotation("SENT_START"):
        set_sentence_starts(doc, [sentence.start for sentence in before.sents])
    return Correction(item.where, doc)


def _with_rolesets(
    frames: list[Frame], given: Sequence[GivenFrame], before: Doc, nlp: Language
) -> list[Frame]:
    """Where the user named no roleset, the role numbers are those of the one the model picks."""
    doc = copy_tokens(before)
    doc.spans[PREDICATES_KEY] = [
        Span(
            doc,
            f.predicate.start,
            f.predicate.end,
            kb_id=f"{item.inventory or ''}:{f.sense or ''}",
        )
        for f, item in zip(frames, given, strict=True)
    ]
    chosen = {frame.predicate.start: frame for frame in read_frames(nlp(doc))}
    pairs = ((frame, chosen.get(frame.predicate.start, frame)) for frame in frames)
    return [
        replace(frame, sense=picked.sense, inventory=picked.inventory) for frame, picked in pairs
    ]


def _settle_frame(item: GivenFrame, doc: Doc, old: Sequence[Frame]) -> GivenFrame:
    arguments = [a.moved(*_settle(a, a.role, doc, old)) for a in item.arguments or ()]
    moved = item.moved(*_settle(item, "a predicate", doc, old))
    # A status that the user changed is theirs, even where the model had only inferred one.
    is_inferred = item.status_is_inferred and any(
        (frame.predicate.start, frame.status) == (moved.start, item.status) for frame in old
    )
    return moved.model_copy(update={"arguments": arguments, "status_is_inferred": is_inferred})


def _settle(item: Located, label: str, doc: Doc, old: Sequence[Frame]) -> tuple[int, int]:
    """A labelled span has its words and two kinds of offset. The user may have edited only one."""
    places, text, tokens = set(), item.text, range(len(doc))
    for keys in _WAYS:
        with suppress(SmartsubError):
            places.add(locate_span(item.only(*keys), label, doc, tokens))
    if text is not None and not any(
        "".join(doc[a:b].text.split()) == "".join(text.split()) for a, b in places
    ):
        locate_span(item.only("text"), label, doc, tokens)  # Says why its words will not do.
    if len(places) > 1:
        stale = {(span.start, span.end) for frame in old for span in spans_of(frame)}
        places = places - stale or places
    if len(places) != 1:
        raise SmartsubError(
            f"the words and offsets of {label} {text!r} disagree. Keep only its 'text'."
        )
    return places.pop()


def refuse_clashes(corrections: Sequence[Correction]) -> None:
    """Two that want different things of one word in one sentence could never both be learned."""
    seen: dict[tuple[tuple[str, ...], int], tuple[str, Any]] = {}
    for correction in corrections:
        wishes: list[tuple[Span, Frame | None]] = [(s, None) for s in correction.not_predicates]
        wishes += [(frame.predicate, frame) for frame in read_frames(correction.doc)]
        for word, frame in wishes:
            context = word.sent if word.doc.has_annotation("SENT_START") else word.doc[:]
            start = context.start
            spans = frame and {(s.label_, s.start - start, s.end - start) for s in spans_of(frame)}
            status = None if frame is None or frame.status_is_inferred else frame.status
            key = tuple(context.text.split()), word.end - start
            where, (other, other_status) = seen.setdefault(key, (correction.where, (spans, status)))
            if spans != other or (status and other_status and status != other_status):
                raise SmartsubError(
                    f"{correction.where}: contradicts {where} about {word.text!r}. Keep one."
                )
