"""PubTator: a title, an abstract, and a line for each entity with its id in a database."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from ..errors import SmartsubError
from .entries import Entry, Line, blocks

_PASSAGE = re.compile(r"([^|\t]+)\|([ta])\|(.*)")


def read_pubtator(lines: Iterable[Line]) -> Iterator[Entry]:
    for place, block in blocks(lines, opens=re.compile(r"[^|\t]+\|t\|").match):
        try:
            key, record = _record([line.rstrip("\n") for line in block])
        except SmartsubError as error:
            yield Entry(place, problem=str(error))
        else:
            yield Entry.of(place, key, record, "has neither title nor abstract.")


def _record(lines: Sequence[str]) -> tuple[str, dict[str, Any]]:
    title = _PASSAGE.fullmatch(lines[0])
    if title is None or title[2] != "t":
        raise SmartsubError("a PubTator record must open with 'ID|t|title'.")
    key, text, entities = title[1], title[3], []
    for line in lines[1:]:
        passage, cells = _PASSAGE.fullmatch(line), line.split("\t")
        if passage and passage[1] == key and text == title[3]:
            # Offsets count one character between the two. A line break ends a bare title.
            text += (" " if text.endswith((".", "?", "!")) else "\n") + passage[3]
        elif cells[0] != key or len(cells) < 4:
            raise SmartsubError(f"record {key}: {line[:40]!r} is none of its lines.")
        elif len(cells) >= 5 and cells[1].isdecimal() and cells[2].isdecimal():
            entities.append(_entity(text, cells))
        # Any other line is a relation, which has no place in the text.
    return key, {"text": text.rstrip(), "linked_entities": entities}


def _entity(text: str, cells: Sequence[str]) -> dict[str, Any]:
    key, start, end, mention, label, kb_id = [*cells, ""][:6]
    # Some releases drop the quotes from a mention.
    if text[int(start) : int(end)].replace('"', " ").split() != mention.replace('"', " ").split():
        raise SmartsubError(f"record {key}: characters {start} to {end} are not {mention!r}.")
    kb_id = "" if kb_id in ("-", "-1", "None") else kb_id
    return {"label": label, "start_char": int(start), "end_char": int(end), "kb_id": kb_id}
