"""PubMed's XML and JATS articles as clean prose, one record in memory at a time."""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree

from .. import limits
from ..corpus.formats.jsonl import Item, failed
from ..corpus.formats.xml import PARSER_OPTIONS
from ..errors import SmartsubError
from ..storage.files import UTF16_MARKS

_PUBMED = ("PubmedArticle", "PubmedBookArticle")
_RECORDS = (*_PUBMED, "article")
_ROOTS = (*_RECORDS, "PubmedArticleSet", "pmc-articleset", "articles", "OAI-PMH")
_SKIPPED = frozenset(
    "table-wrap table array disp-formula inline-formula math tex-math chem-struct-wrap ref-list "
    "graphic media supplementary-material object-id label fn alt-text permissions code".split()
)
_BLOCKS = frozenset("p title sec list list-item def-item disp-quote caption abstract".split())
# These may stand in the middle of a sentence, and are moved behind their paragraph.
_FLOATS = ("fig", "fig-group", "boxed-text")
_NUMBERS = re.compile(r"[\d\s,–-]+")
_CHUNK = 1 << 16


def read_articles(stream: Any, name: str, encoding: str | None = None) -> Iterator[Item]:
    for element in _records(stream, name, encoding):
        where = f"{name}, line {element.sourceline}"
        try:
            key, parts = _pubmed(element) if _tag(element) in _PUBMED else _jats(element)
        except SmartsubError as error:
            yield failed(where, str(error))
            continue
        blocks = (" ".join(block.split()) for part in parts for block in part.split("\0"))
        if text := "\n\n".join(filter(None, blocks)):
            yield Item(where, {**({"id": key} if key else {}), "text": text})
        else:
            yield failed(where, f"record {key} has no title, abstract or body.")


def _records(stream: Any, name: str, encoding: str | None) -> Iterator[Any]:
    # An editor that saves UTF-16 leaves the declaration as it was.
    encoding = encoding or ("utf-16" if stream.peek(2)[:2] in UTF16_MARKS else None)
    parser = etree.XMLPullParser(["start", "end"], encoding=encoding, **PARSER_OPTIONS)
    root, size, chunk = None, 0, stream.read(_CHUNK).lstrip()
    while True:
        broken = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            broken = error
        for event, element in parser.read_events():
            if root is None:
                root = _check_root(element, name)
            if event == "end" and _tag(element) in _RECORDS:
                yield element
                size = 0
                element.clear()
                while element.getparent() is not None and element.getprevious() is not None:
                    del element.getparent()[0]
        if broken:
            raise SmartsubError(
                f"{name}, line {broken.lineno}: not well-formed XML ({broken.msg})."
            )
        if (size := size + len(chunk)) > limits.MAX_XML_BYTES:
            raise SmartsubError(f"{name}: a record is past {limits.MAX_XML_BYTES:,} bytes.")
        if not chunk:
            return
        chunk = stream.read(_CHUNK)


def _check_root(root: Any, name: str) -> Any:
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and any(entity.content for entity in dtd.entities()):
        raise SmartsubError(f"{name}: has XML entities, which are not read. Write them out.")
    if _tag(root) not in _ROOTS:
        raise SmartsubError(
            f"{name}: XML with the root <{_tag(root)}> is neither PubMed's nor JATS. "
            "`smartsub convert` reads annotated XML."
        )
    return root


def _tag(element: Any) -> str:
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def _pubmed(record: Any) -> tuple[str, list[str]]:
    title = next(record.iter("ArticleTitle"), next(record.iter("BookTitle"), None))
    parts = [] if title is None else [_prose(title, [])]
    for section in record.findall(".//Abstract/AbstractText") or record.iter("AbstractText"):
        label = section.get("Label", "")
        parts += [label * (label.upper() != "UNLABELLED"), _prose(section, [])]
    return (record.findtext(".//PMID") or "").strip(), parts


def _jats(article: Any) -> tuple[str, list[str]]:
    meta = "{*}front/{*}article-meta/{*}"
    ids = {
        e.get("pub-id-type"): (e.text or "").strip() for e in article.findall(f"{meta}article-id")
    }
    paths = (
        f"{meta}title-group/{{*}}article-title",
        f"{meta}abstract",
        "{*}body",
        "{*}floats-group",
    )
    parts: list[str] = []
    for element in (element for path in paths for element in article.findall(path)):
        floats: list[str] = []
        parts += [_prose(element, floats), *floats]
    return next(filter(None, map(ids.get, ("pmid", "pmc", "pmcid", "doi"))), ""), parts


def _prose(element: Any, floats: list[str]) -> str:
    """An element's text, with NUL around each block. floats: gets the captions met on the way."""
    text = element.text or ""
    for child in element:
        tag = _tag(child)
        if child.tag is etree.Entity:  # The DTD that names it is never loaded.
            if f"{child.name};" not in html5:
                raise SmartsubError(f"the XML entity {child.text} is unknown. Write it out.")
            text += html5[f"{child.name};"]
        elif tag in _FLOATS:
            floats.append(_prose(child, floats))
        elif tag in _BLOCKS:
            inner: list[str] = []
            text += "\0".join(["", _prose(child, inner), *inner, ""])
        elif _is_bare_citation(child, text):
            # "cancer4,5" would become one word, so the numbers get brackets.
            numbers = " ".join("".join(child.itertext()).split())
            joined = re.sub(r"\]([,–-]?)\s*$", lambda match: match[1] or ",", text)
            text = f"{joined}{numbers}]" if joined != text else f"{text.rstrip()} [{numbers}]"
        elif tag not in _SKIPPED:
            text += " " if tag == "break" else _prose(child, floats)
        text += child.tail or ""
    return text


def _is_bare_citation(element: Any, before: str) -> bool:
    cites = any(e.get("ref-type") == "bibr" for e in element.iter("{*}xref"))
    if not cites or not _NUMBERS.fullmatch("".join(element.itertext())):
        return False
    return not re.search(r"[\[(][^\])]*$", before[-80:])
