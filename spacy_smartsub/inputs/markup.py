"""Marked-up prose as plain text that means the same: JATS, PubMed's inline tags, and HTML."""

import re
from collections.abc import Iterator
from html.entities import html5
from typing import Any

from lxml import etree, html

from ..errors import SmartsubError
from .maths import PLACEHOLDER, formula_text, raised, tag_of

_SKIPPED = frozenset(
    "table-wrap table array chem-struct-wrap ref-list graphic media supplementary-material "
    "object-id label fn alt-text permissions code".split()
)
_HEADINGS = frozenset("title h1 h2 h3 h4 h5 h6".split())
_BLOCKS = frozenset("p div ul ol li list list-item def-item disp-quote caption".split())
_SECTIONS = frozenset("sec abstract".split())
# These may stand in the middle of a sentence, and are moved behind their paragraph.
_FLOATS = ("fig", "fig-group", "boxed-text")
_FORMULAS = ("inline-formula", "math", "tex-math")
_NOTES = ("fn", "table-fn", "aff", "author-notes", "corresp")
_NUMBERS = re.compile(r"\d[\d\s,–-]*")
# XML cannot hold these characters. They enclose a citation's numbers until its block is whole.
_OPEN, _CLOSE = "\x01", "\x02"
_BETWEEN_CITATIONS = re.compile(f"{_CLOSE} ?([,–-]?) ?{_OPEN}")
_CITATION = re.compile(f" ?{_OPEN}(.*?){_CLOSE}")
# Only these open a tag in an abstract, so that the "<" of "p<0.01" or "a<b" stays text.
_INLINE = "a b bold br em i inf italic sc scp small span strong sub sup u underline".split()
_TAG_NAMES = "|".join([*_INLINE, *_HEADINGS, *_BLOCKS, *_SECTIONS])
_TAG = re.compile(
    rf"""<(/?)(?:jats:)?({_TAG_NAMES})((?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?)>""", re.I
)
_ENTITY = re.compile(r"&(#\d+|#x[\da-fA-F]+|[A-Za-z]+\d*);")
_COPYRIGHT = re.compile(r"(?<=[.!?)\]])\s*(Copyright:?\s*)?(©|\([Cc]\) (19|20)\d\d\b).{0,400}$")
_NO_ABSTRACT = re.compile(r"\[?(No abstract available|Not Available)\.?\]?\.?", re.I)


class Prose:
    """Collects blocks of text, each with the heading that it stands under."""

    def __init__(self) -> None:
        self._blocks: list[tuple[str | None, str]] = []
        self._pieces: list[str] = []
        self._floats: list[Any] = []
        self._heading: str | None = None

    def add(self, element: Any, heading: str | None = None) -> None:
        self._heading = heading
        self._block(element)

    def add_heading(self, heading: str) -> None:
        self._blocks.append((heading, heading))

    def record(self) -> dict[str, Any]:
        """Its `text`, and its `section_starts` if it has headings."""
        sections, start, last = [], 0, None
        for heading, block in self._blocks:
            if heading != last:
                sections.append([start, last := heading])
            start += len(block) + 2
        text = "\n\n".join(block for _, block in self._blocks)
        return {"text": text, **({"section_starts": sections} if sections else {})}

    def _end_block(self) -> str:
        text = _bracket_citations(" ".join("".join(self._pieces).split()))
        self._pieces = []
        if text and not _NO_ABSTRACT.fullmatch(text):
            self._blocks.append((self._heading, text))
        return text

    def _block(self, element: Any) -> None:
        self._end_block()
        outer, floats, self._floats = self._heading, self._floats, []
        self._inline(element)
        self._end_block()
        while self._floats:
            self._block(self._floats.pop(0))
        self._floats = floats
        if tag_of(element) in (*_SECTIONS, *_FLOATS):
            self._heading = outer

    def _inline(self, element: Any) -> None:
        self._write(element.text)
        for child in element:
            self._child(child)
            self._write(child.tail)

    def _write(self, text: str | None) -> None:
        self._pieces += [text] if text else []

    def _child(self, child: Any) -> None:
        tag, before = tag_of(child), self._pieces[-1][-1] if self._pieces else " "
        after = (child.tail or " ")[0]
        if child.tag is etree.Entity:  # The DTD that names it is never loaded.
            if f"{child.name};" not in html5:
                raise SmartsubError(f"the XML entity {child.text} is unknown. Write it out.")
            self._write(html5[f"{child.name};"])
        elif tag in _FLOATS:
            self._floats.append(child)
        elif tag in _HEADINGS and tag_of(child.getparent()) not in ("caption", "list"):
            self._end_block()
            self._inline(child)
            if heading := self._end_block().rstrip(":."):
                self._heading = heading
                self._blocks[-1:] = [(heading, block) for _, block in self._blocks[-1:]]
        elif tag in _BLOCKS | _SECTIONS | _HEADINGS:
            self._block(child)
        elif tag == "xref":
            self._reference(child, before, after)
        elif tag in ("sup", "sub", "inf") and not any(tag_of(e) == "xref" for e in child.iter()):
            self._script(child, before, after)
        elif tag in _FORMULAS:
            self._write(formula_text(child))
        elif tag == "disp-formula":
            self._write(f" {PLACEHOLDER} ")
        elif tag == "inline-graphic":
            self._write("[image]")
        elif tag in ("break", "br") or (tag in _SKIPPED and before.isalnum() and after.isalnum()):
            self._write(" ")
        elif tag and tag not in _SKIPPED:
            self._inline(child)

    def _reference(self, xref: Any, before: str, after: str) -> None:
        """No marker may fuse with a word: "cancer4,5" would be one token."""
        marker, kind = " ".join("".join(xref.itertext()).split()), xref.get("ref-type")
        is_raised = any(tag_of(e) == "sup" for e in (xref.getparent(), *xref))
        if kind in _NOTES and (is_raised or (len(marker) <= 3 and not before.isspace())):
            self._write(" " * after.isalnum())
        elif _NUMBERS.fullmatch(marker) and (kind == "bibr" or is_raised):
            self._write(f"{_OPEN}{marker}{_CLOSE}" + " " * after.isalnum())
        elif marker:
            # "Figure <xref>1</xref>A" is one name.
            is_apart = after.isalnum() and not marker[-1].isdigit()
            self._write(" " * (before.isalnum() or is_raised) + marker + " " * is_apart)

    def _script(self, element: Any, before: str, after: str) -> None:
        inner = Prose()
        inner._inline(element)
        text = " ".join("".join(inner._pieces).split())
        if tag_of(element) != "sup":
            self._write("_" * (before.isdigit() and text[:1].isdigit()) + text)
        elif before in f".,;:{_CLOSE}" and _NUMBERS.fullmatch(text) and not after.isalpha():
            self._write(f"{_OPEN}{text}{_CLOSE}")  # A citation that has no link.
        else:
            self._write(raised(text, before) + " " * (text[-1:].isdigit() and after.isdigit()))
        # Some publishers put the space between two words inside the tag: "FEV<sub>1 </sub>rose".
        self._write(" " * "".join(inner._pieces)[-1:].isspace())


def _bracket_citations(text: str) -> str:
    text = _BETWEEN_CITATIONS.sub(lambda match: match[1] or ",", text)

    def spell(match: re.Match[str]) -> str:
        before = text[max(0, match.start() - 80) : match.start()]
        if re.search(r"[\[(]([^\])]*[,;–-])?$", before):  # It has brackets already.
            return match[0].replace(_OPEN, "").replace(_CLOSE, "")
        return f" [{match[1]}]"

    return _CITATION.sub(spell, text).strip()


def clean_abstract(text: str) -> dict[str, Any]:
    """An abstract as a database exports it: without its tags and its copyright line."""
    if _NO_ABSTRACT.fullmatch(text.strip()):
        return {"text": ""}
    text = _COPYRIGHT.sub("", text)
    if not (_TAG.search(text) or _ENTITY.search(text)):
        return {"text": text}
    prose = Prose()
    prose.add(html.fragment_fromstring("".join(_as_html(text)), create_parent="div"))
    return prose.record()


def _as_html(text: str) -> Iterator[str]:
    position, text = 0, re.sub("[\x00-\x08\x0b\x0c\x0e-\x1f]", " ", text)
    for match in _TAG.finditer(text):
        yield text[position : match.start()].replace("<", "&lt;")
        # In HTML a <title> would hold no tags.
        yield f"<{match[1]}{'h4' if match[2].lower() == 'title' else match[2]}{match[3]}>"
        position = match.end()
    yield text[position:].replace("<", "&lt;")
