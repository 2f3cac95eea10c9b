"""PubMed's XML and JATS articles, one record in memory at a time."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from .. import limits
from ..corpus.formats.xml import PARSER_OPTIONS, text_of
from ..errors import SmartsubError
from ..storage.files import UTF16_MARKS
from .entries import Entry, note
from .markup import Prose
from .maths import tag_of

_PUBMED = ("PubmedArticle", "PubmedBookArticle")
_ARTICLES = (*_PUBMED, "article")
_RECORDS = (*_ARTICLES, "DeleteCitation", "DeleteDocument", "error")
_SETS = ("PubmedArticleSet", "PubmedBookArticleSet", "pmc-articleset", "articles", "OAI-PMH")
_CHUNK = 1 << 16


def read_articles(stream: Any, name: str, encoding: str | None = None) -> Iterator[Entry]:
    for number, element in enumerate(_records(stream, encoding), 1):
        if isinstance(element, Entry):
            yield element
            continue
        tag, place = tag_of(element), f"line {element.sourceline}, record {number}"
        if tag.startswith("Delete"):
            deleted = ", ".join(map(text_of, element))
            note(f"{name}, {place}: PubMed has deleted {deleted}. Drop any rows with these ids.")
        elif tag == "error":
            yield Entry(place, problem=f"in place of an article, it says: {text_of(element)}")
        else:
            try:
                key, prose = _pubmed(element, name) if tag in _PUBMED else _jats(element)
            except SmartsubError as error:
                yield Entry(place, problem=str(error))
            else:
                yield Entry.of(place, key, prose.record(), "has no title, abstract or body.")


def _records(stream: Any, encoding: str | None) -> Iterator[Any]:
    """Each record's element. A broken file of one article gives an Entry that says so."""
    # An editor that saves UTF-16 leaves the declaration as it was.
    encoding = encoding or ("utf-16" if stream.peek(2)[:2] in UTF16_MARKS else None)
    chunk = stream.read(_CHUNK).lstrip()
    is_single = _root(chunk, encoding) in _ARTICLES
    tags = [f"{{*}}{tag}" for tag in _RECORDS]
    parser, size = etree.XMLPullParser(["end"], tag=tags, encoding=encoding, **PARSER_OPTIONS), 0
    while True:
        problem = None
        try:
            parser.feed(chunk) if chunk else parser.close()
        except etree.XMLSyntaxError as error:
            problem = f"line {error.lineno}: not well-formed XML ({error.msg})."
        for _, element in parser.read_events():
            yield element
            size = 0
            element.clear()
            while element.getparent() is not None and element.getprevious() is not None:
                del element.getparent()[0]
        if (size := size + len(chunk)) > limits.MAX_ARTICLE_BYTES:
            problem = f"a record is past the limit of {limits.MAX_ARTICLE_BYTES:,} bytes."
        if problem and not is_single:
            raise SmartsubError(problem)
        if problem:
            yield Entry("article", problem=problem)
        if problem or not chunk:
            return
        chunk = stream.read(_CHUNK)


def _root(opening: bytes, encoding: str | None) -> str:
    parser = etree.XMLPullParser(["start"], encoding=encoding, recover=True, **PARSER_OPTIONS)
    parser.feed(opening)
    root = next((element for _, element in parser.read_events()), None)
    if root is None:
        raise SmartsubError("it does not open as XML does.")
    dtd = root.getroottree().docinfo.internalDTD
    if dtd is not None and any(entity.content for entity in dtd.entities()):
        raise SmartsubError("it has XML entities, which are not read. Write them out.")
    if tag_of(root) not in (*_ARTICLES, *_SETS):
        raise SmartsubError(
            f"XML with the root <{tag_of(root)}> is neither PubMed's nor JATS. Export RIS or "
            "PubTator in its place. `smartsub convert` reads annotated XML."
        )
    return tag_of(root)


def _pubmed(record: Any, name: str) -> tuple[str, Prose]:
    prose, pmid = Prose(), record.find(".//PMID")
    version = "1" if pmid is None else pmid.get("Version", "1")
    key = text_of(pmid) + f".{version}" * (version != "1")  # As PubMed writes a later version.
    title = next(record.iter("ArticleTitle"), next(record.iter("BookTitle"), None))
    if title is not None:
        prose.add(title)
    others = record.findall(".//OtherAbstract")
    english = [other for other in others if other.get("Language", "eng") == "eng"]
    abstracts = record.findall(".//Abstract") or english[:1]
    if others and not abstracts:
        language = others[0].get("Language")
        note(f"{name}: {key} has an abstract only in the language {language!r}, which is left out.")
    for section in (section for abstract in abstracts for section in abstract.iter("AbstractText")):
        label = section.get("Label", "UNLABELLED")
        heading = None if label.upper() in ("UNLABELLED", "") else label
        if heading:
            prose.add_heading(heading)
        prose.add(section, heading)
    return key, prose


def _jats(article: Any) -> tuple[str, Prose]:
    prose, meta = Prose(), "{*}front/{*}article-meta/{*}"
    ids = {e.get("pub-id-type"): text_of(e) for e in article.findall(f"{meta}article-id")}
    for path, heading in (
        (f"{meta}title-group/{{*}}article-title", None),
        (f"{meta}abstract", "Abstract"),
        ("{*}body", None),
        ("{*}floats-group", None),
    ):
        for element in article.findall(path):
            prose.add(element, heading)
    return next(filter(None, map(ids.get, ("pmid", "pmc", "pmcid", "doi"))), ""), prose
