"""MEDLINE (`.nbib`) and RIS, whose lines are both "TAG - value". A document is a record's title,
a blank line, and its abstract.
"""

import re
from collections.abc import Iterable, Iterator, Sequence

from ..errors import SmartsubError
from .entries import Entry, Line, blocks
from .markup import clean_abstract

_MEDLINE_FIELD = re.compile(r"([A-Z0-9]{2,4}) *- ?(.*)", re.DOTALL)
# A word processor leaves no-break spaces and dashes, and the field would pass for a wrapped line.
_RIS_GAP = r"[ \xa0]{1,2}[-–]"
_RIS_FIELD = re.compile(rf"([A-Z][A-Z0-9]){_RIS_GAP}(?:\s|$)(.*)", re.DOTALL)
Fields = dict[str, list[str]]


def read_medline(lines: Iterable[Line]) -> Iterator[Entry]:
    for place, block in blocks(lines, opens=re.compile("PMID *-").match):
        try:
            fields = _fields(block, _MEDLINE_FIELD, indented=True)
            if "PMID" not in fields or len(fields.get("TI", ())) > 1:
                raise SmartsubError("a MEDLINE record must open with 'PMID- ', and have one 'TI'.")
        except SmartsubError as error:
            yield Entry(place, problem=str(error))
            continue
        # An abstract under OAB may be in another language, which OABL names.
        other = ["OAB"] * (fields.get("OABL", ["eng"])[0] == "eng")
        yield _entry(place, fields, ["PMID"], ["TI", "BTI"], ["AB", *other])


def read_ris(lines: Iterable[Line]) -> Iterator[Entry]:
    opens, closes = (re.compile(tag + _RIS_GAP).match for tag in ("TY", "ER"))
    for place, block in blocks(lines, opens=opens, closes=closes):
        # Some databases put a heading or a record's number between records.
        start = next((i for i, line in enumerate(block) if _RIS_FIELD.match(line)), None)
        if start is None:
            continue
        fields = _fields(block[start:], _RIS_FIELD, indented=False)
        if len(fields.get("TI", ())) > 1 or len(fields.get("T1", ())) > 1:
            yield Entry(place, problem="two titles in one record. Each must end with 'ER  - '.")
        else:
            yield _entry(place, fields, ["ID", "AN", "DO"], ["TI", "T1"], ["AB", "N2"])


def _fields(block: Sequence[str], pattern: re.Pattern[str], *, indented: bool) -> Fields:
    """indented: whether a line that continues a field must start with a space."""
    values: list[tuple[str, list[str]]] = []
    for line in block:
        if match := pattern.fullmatch(line):
            values.append((match[1], [match[2].strip()]))
        elif values and (line[0].isspace() or not indented):
            values[-1][1].append(line.strip())
        else:
            name = f"record {values[0][1][0]}: " if values and values[0][0] == "PMID" else ""
            raise SmartsubError(f"{name}{line.strip()[:40]!r} is no field such as 'AB  - ...'.")
    fields: Fields = {}
    for tag, parts in values:
        fields.setdefault(tag, []).append(" ".join(filter(None, parts)))
    return fields


def _entry(place: str, fields: Fields, *choices: Sequence[str]) -> Entry:
    """choices: the tags that may hold the id, the title and the abstract."""
    keys, titles, abstracts = (
        next((fields[tag] for tag in tags if any(fields.get(tag, ()))), [""]) for tags in choices
    )
    title, record = clean_abstract(titles[0])["text"], clean_abstract(" ".join(abstracts))
    shift = len(title) + 2 * bool(title)
    for section in record.get("section_starts", ()):
        section[0] += shift
    record["text"] = "\n\n".join(filter(None, [title, record["text"]]))
    return Entry.of(place, keys[0], record, "has neither title nor abstract.")
