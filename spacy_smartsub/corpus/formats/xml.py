"""Parsing XML without DTDs, entities or the network."""

import re
from pathlib import Path
from typing import Any

from lxml import etree

from ... import limits
from ...errors import SmartsubError
from ...storage.files import UTF16_MARKS, read_bytes

PARSER_OPTIONS: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "remove_comments": True,
    "remove_pis": True,
}
# Accented and Greek letters, as UTF-8 spells them.
_UTF8_LETTER = re.compile(rb"[\xc2\xc3\xce\xcf][\x80-\xbf]")


def parse_xml(path: Path) -> Any:
    """RETURNS: the root element. libxml2 refuses nesting deeper than 256."""
    if path.is_file() and path.stat().st_size > limits.MAX_XML_BYTES:
        raise SmartsubError(f"{path}: larger than the limit of {limits.MAX_XML_BYTES:,} bytes.")
    data = read_bytes(path)
    # Editors re-save a file and leave its declaration alone; PASBio+ itself holds UTF-8
    # under an ISO-8859-1 declaration. Bytes that are valid Unicode are taken as such.
    encoding: str | None
    try:
        text = data.decode("utf-16" if data[:2] in UTF16_MARKS else "utf-8-sig")
        data, encoding = text.lstrip().encode("utf-8"), "utf-8"
    except UnicodeError:
        if data[:2] not in UTF16_MARKS and (letter := _UTF8_LETTER.search(data)):
            line = data.count(b"\n", 0, letter.start()) + 1
            raise SmartsubError(
                f"{path}, line {line}: UTF-8 in a file that also has other bytes. Save it as UTF-8."
            ) from None
        encoding = "windows-1252" if b"iso-8859-1" in data[:100].lower() else None
    parser = etree.XMLParser(encoding=encoding, **PARSER_OPTIONS)
    try:
        root = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise SmartsubError(
            f"{path}, line {error.lineno}: not well-formed XML ({error.msg})."
        ) from error
    dtd = root.getroottree().docinfo.internalDTD
    if (dtd is not None and dtd.entities()) or next(root.iter(etree.Entity), None) is not None:
        raise SmartsubError(f"{path}: has XML entities, which are not read. Write them out.")
    return root


def text_of(element: Any) -> str:
    """An element's text on one line; "" for no element."""
    return "" if element is None else " ".join("".join(element.itertext()).split())
