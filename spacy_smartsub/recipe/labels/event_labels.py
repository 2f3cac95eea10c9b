"""Frames that agree with people's events: a trigger is a predicate, and its participants lie in
its arguments. People marked only some events, so whatever else a model found stays.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from spacy.tokens import Doc

from ...annotation.frames import (
    PHRASES_KEY,
    UNSURE_KEY,
    Frame,
    make_frame,
    read_frames,
    write_frames,
)
from ...annotation.roles import is_numbered
from ...text.bio import LabelledSpan
from ...text.terms import Range
from ..data.event_sentences import SentenceEvent, events_of

_CONTENT_TAGS = ("NN", "VB", "JJ")
_FINITE_TAGS = ("VBZ", "VBP", "VBD", "MD")
_DEFAULT_ROLES = {"themes": "ARG1", "causes": "ARG0"}
# A participant further off than so many words is no argument, but something referred to.
_REACH = 10
# A word is a likely trigger if people marked it this often, and in this share of its uses.
_LEAST_MARKS, _LEAST_SHARE = 3, 0.25


def triggers(doc: Doc) -> list[Range]:
    return sorted({event.trigger for event in events_of(doc)})


def overlap(first: Range, second: Range) -> bool:
    return first[0] < second[1] and second[0] < first[1]


def add_triggers(
    predicates: Sequence[Range], marked: Sequence[Range], tags: Sequence[str]
) -> list[Range]:
    """A new predicate for each trigger that has none: its last noun, verb or adjective."""
    added: list[Range] = []
    for trigger in marked:
        if not any(overlap(trigger, other) for other in (*predicates, *added)):
            content = [i for i in range(*trigger) if tags[i].startswith(_CONTENT_TAGS)]
            added += [(i, i + 1) for i in content[-1:]]
    return added


def events_by_frame(doc: Doc, frames: Sequence[Frame]) -> list[list[SentenceEvent]]:
    """A trigger of several words, such as "plays a role", belongs to its last predicate."""
    owned: list[list[SentenceEvent]] = [[] for _ in frames]
    places = [(frame.predicate.start, frame.predicate.end) for frame in frames]
    for event in events_of(doc):
        if inside := [i for i, place in enumerate(places) if overlap(place, event.trigger)]:
            owned[inside[-1]].append(event)
    return owned


def add_participants(docs: Sequence[Doc]) -> None:
    """People did not mark role numbers. A participant gets the one that it mostly has under that
    sense, in the frames that hold it already.
    """
    habits: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for doc in docs:
        frames = read_frames(doc)
        for frame, events in zip(frames, events_by_frame(doc, frames), strict=True):
            for kind, place in _participants(events):
                roles = [span[0] for span in _spans(frame) if overlap(span[1:], place)]
                habits[_habit(frame, kind)].update(role for role in roles if is_numbered(role))
    for doc in docs:
        frames = read_frames(doc)
        for i, events in enumerate(events_by_frame(doc, frames)):
            for kind, place in _participants(events):
                usual = habits[_habit(frames[i], kind)].most_common(1)
                role = usual[0][0] if usual else _DEFAULT_ROLES[kind]
                frames[i] = _include(frames[i], place, role, is_theme=kind == "themes")
        write_frames(doc, frames)


def _habit(frame: Frame, kind: str) -> tuple[str, ...]:
    return frame.inventory, frame.sense or frame.lemma, kind


def _participants(events: Iterable[SentenceEvent]) -> Iterator[tuple[str, Range]]:
    for event in events:
        yield from ((kind, place) for kind in _DEFAULT_ROLES for place in getattr(event, kind))


def _spans(frame: Frame) -> list[LabelledSpan]:
    return [(a.role, a.span.start, a.span.end) for a in frame.arguments]


def _include(frame: Frame, place: Range, role: str, *, is_theme: bool) -> Frame:
    """The frame with the participant inside an argument, if a phrase of the sentence allows it."""
    doc, spans = frame.predicate.doc, _spans(frame)
    predicate = frame.predicate.start, frame.predicate.end
    holders = [span for span in spans if overlap(span[1:], place)]
    same = next((span for span in spans if span[0] == role), None)
    if holders:
        # The "tumour" of "tumour growth" is no modifier.
        is_noun = doc[predicate[1] - 1].tag_.startswith("NN")
        is_modifier = all(span[0].startswith("ARGM") for span in holders)
        if not (is_theme and is_noun and is_modifier and same is None):
            return frame
        spans[spans.index(holders[-1])] = (role, *holders[-1][1:])
    else:
        others = [predicate, *(span[1:] for span in spans if span is not same)]
        wanted = place if same is None else (min(place[0], same[1]), max(place[1], same[2]))
        phrases = [
            phrase
            for phrase in sorted(_phrases(doc) | {place}, key=lambda p: (p[1] - p[0], p))
            if phrase[0] <= wanted[0] and wanted[1] <= phrase[1]
            if not any(overlap(phrase, other) for other in others)
            if not any(token.tag_ in _FINITE_TAGS for token in doc[slice(*phrase)])
            if not doc[phrase[0]].tag_.startswith("VB") or phrase[0] == place[0]
        ]
        if not phrases:
            return frame
        start, end = phrases[-1 if same is None else 0]
        if max(start - predicate[1], predicate[0] - end) > _REACH:
            return frame
        spans = [*(span for span in spans if span is not same), (role, start, end)]
    return replace(frame, arguments=make_frame(doc, predicate, spans).arguments)


def _phrases(doc: Doc) -> set[Range]:
    return {(span.start, span.end) for span in doc.spans[PHRASES_KEY]}


def likely_triggers(docs: Iterable[Doc]) -> set[str]:
    uses: Counter[str] = Counter()
    marks: Counter[str] = Counter()
    for doc in docs:
        uses.update(token.lower_ for token in doc)
        marks.update(doc[end - 1].lower_ for _, end in triggers(doc))
    return {word for word, n in marks.items() if n >= max(_LEAST_MARKS, _LEAST_SHARE * uses[word])}


def doubt_unmarked(doc: Doc, likely: set[str]) -> None:
    """A word that is a trigger elsewhere must not be taught as no predicate here."""
    unsure = [*doc.spans.get(UNSURE_KEY, ())]
    content = (token for token in doc if token.tag_.startswith(_CONTENT_TAGS))
    doc.spans[UNSURE_KEY] = unsure + [doc[t.i : t.i + 1] for t in content if t.lower_ in likely]
