"""One frame as input for displaCy's span style."""

from html import escape
from typing import Any

from ..annotation.frames import Frame
from ..text.sentences import get_sentences


def to_displacy(frame: Frame) -> dict[str, Any]:
    """For `displacy.render(..., style="span", manual=True)`: the frame in its sentence."""
    sentences = get_sentences(frame.predicate.doc, unbroken=[frame.extent])
    sentence = next(s for s in sentences if frame.predicate.start in s.indices).span
    spans = [
        # displaCy escapes the words, but neither the labels nor the title.
        {
            "start_token": s.start - sentence.start,
            "end_token": s.end - sentence.start,
            "label": escape(s.label_),
        }
        for s in (frame.predicate, *(argument.span for argument in frame.arguments))
    ]
    return {
        "text": sentence.text,
        "tokens": [token.text for token in sentence],
        "spans": spans,
        "title": escape(frame.sense or frame.predicate.text),
    }
