"""Finding the tokens that a record's span names."""

from collections.abc import Sequence

from spacy.tokens import Doc

from ..annotation.frames import check_offsets
from ..errors import SmartsubError
from .record_schema import Located


def locate_span(item: Located, label: str, doc: Doc, tokens: Sequence[int]) -> tuple[int, int]:
    """A span by its token offsets, else its character offsets, else its words.

    tokens: the Doc's token for each one that the record counts.
    """
    text = item.text
    if item.start is not None and item.end is not None:
        check_offsets(label, item.start, item.end, len(tokens))
        span = doc[tokens[item.start] : tokens[item.end - 1] + 1]
        place = f"tokens {item.start} to {item.end}"
    elif item.start is not None or item.end is not None:
        raise SmartsubError(f"{label} needs both 'start' and 'end'.")
    elif item.start_char is not None and item.end_char is not None:
        start, end = item.start_char, item.end_char
        place = f"characters {start} to {end}"
        aligned = doc.char_span(start, end) if 0 <= start < end <= len(doc.text) else None
        if aligned is None:
            raise SmartsubError(f"{label} has {place}, which are not whole tokens of the text.")
        span = aligned
    elif text is None or item.start_char is not None:
        raise SmartsubError(f"{label} needs its 'text', or 'start' and 'end'.")
    else:
        return _by_words(text, label, doc)
    if text is not None and "".join(text.split()) != "".join(span.text.split()):
        raise SmartsubError(
            f"{label} has the text {text!r}, but {place} are {span.text!r}. "
            "Give 'words' to fix the tokens."
        )
    return span.start, span.end


def find_words(text: str, doc: Doc) -> list[tuple[int, int]]:
    """Each range of whole tokens that spells the text, whatever the spacing."""
    starts, ends, letters, wanted = {}, {}, "", "".join(text.split())
    for token in (token for token in doc if not token.is_space):
        starts[len(letters)] = token.i
        letters += "".join(token.text.split())
        ends[len(letters)] = token.i + 1
        # The tokeniser leaves a sentence's full stop on a last word such as "D.".
        ends.setdefault(len(letters.removesuffix(".")), token.i + 1)
    return [
        (first, ends[start + len(wanted)])
        for start, first in starts.items()
        if wanted and letters.startswith(wanted, start) and start + len(wanted) in ends
    ]


def _by_words(text: str, label: str, doc: Doc) -> tuple[int, int]:
    places = find_words(text, doc)
    if not places:
        raise SmartsubError(f"{label} has the text {text!r}, which no whole tokens spell.")
    if len(places) > 1:
        spans = [doc[start:end] for start, end in places[:5]]
        options = " or ".join(
            f'"start_char": {s.start_char}, "end_char": {s.end_char}' for s in spans
        )
        raise SmartsubError(
            f"{label} has the text {text!r}, which occurs {len(places)} times, so it needs "
            f"offsets: {options}."
        )
    return places[0]
