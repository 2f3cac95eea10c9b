"""PubMed's tagged text format, as in `.nbib` files."""

import re
from collections.abc import Iterator

from ..corpus.formats.jsonl import Item, Lines, failed
from ..errors import SmartsubError

_FIELD = re.compile(r"([A-Z0-9]{2,4}) *- ?(.*)", re.DOTALL)


def read_medline(lines: Lines) -> Iterator[Item]:
    """One document a record: the title, a blank line, and the abstract."""
    fields: dict[str, str] = {}
    start = tag = ""
    for where, line in lines:
        if not line.strip():
            continue
        match = _FIELD.fullmatch(line)
        if match and match[1] == "PMID":
            yield from [_record(start, fields)] if fields else ()
            start, fields = where, {}
        if not start or not (match or line[0].isspace()):
            raise SmartsubError(f"{where}: not a MEDLINE field such as 'PMID- 1' or 'AB  - ...'.")
        tag = match[1] if match else tag
        fields[tag] = f"{fields.get(tag, '')} {(match[2] if match else line).strip()}".strip()
    yield from [_record(start, fields)] if fields else ()


def _record(where: str, fields: dict[str, str]) -> Item:
    parts = (fields.get("TI") or fields.get("BTI"), fields.get("AB") or fields.get("OAB"))
    if not any(parts):
        return failed(where, f"record {fields['PMID']} has neither title nor abstract.")
    return Item(where, {"id": fields["PMID"], "text": "\n\n".join(filter(None, parts))})
