"""Exponents and short formulas as text: "10^6", "Ca2+", "NF-κB"."""

import re
import unicodedata
from contextlib import suppress
from typing import Any

PLACEHOLDER = "[formula]"
_LONGEST = 40
# A charge, a genotype, an ordinal, or a sign such as ®: it reads the same on the line.
_FLAT = re.compile(r"\d?[+−–-]+|[+−–-]/[+−–-]|st|nd|rd|th|\W*")
_SCRIPTS = {"msub": "_", "munder": "_", "msup": "^", "mover": "", "msubsup": "_^"}


def tag_of(element: Any) -> str:
    """Without its namespace; "" for a comment or an entity."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def raised(text: str, before: str) -> str:
    """A superscript, after the character `before`. One that opens a word is a mass number: 32P."""
    would_fuse = before.isdigit() and text[:1].isdigit()
    follows_word = before.isalnum() or before in ")]%"
    if not follows_word or (_FLAT.fullmatch(text) and not would_fuse):
        return text
    return f"^({text})" if re.search(r"\w[ +−*]+\w", text) else f"^{text}"


def formula_text(element: Any) -> str:
    """The placeholder, if it is long or only a picture."""
    parts = {tag_of(part): part for part in reversed(list(element.iter()))}
    if "math" in parts:
        text = _mathml(parts["math"])
    elif "tex-math" in parts:
        text = _tex(parts["tex-math"].text or "")
    else:
        text = _mathml(element)
    text = " ".join(text.split())
    return text if 0 < len(text) <= _LONGEST else PLACEHOLDER


def _mathml(element: Any) -> str:
    tag = tag_of(element)
    if tag in ("annotation", "annotation-xml", "alt-text", "object-id", "mphantom", ""):
        return ""
    parts = [_mathml(child) for child in element]
    if tag in _SCRIPTS and parts:
        text = parts[0]
        for mark, script in zip(_SCRIPTS[tag] or " ", parts[1:], strict=False):
            is_number = text[-1:].isdigit() and script[:1].isdigit()
            text += raised(script, text[-1:] or " ") if mark == "^" else "_" * is_number + script
        return text
    if tag == "mfrac":
        return "/".join(part if part.isalnum() else f"({part})" for part in parts)
    if tag in ("msqrt", "mroot"):
        degree, base = (parts[1:], parts[:1]) if tag == "mroot" else ([], parts)
        return f"{''.join(degree)}√({''.join(base)})"
    if tag == "mfenced":
        inner = (element.get("separators", ",")[:1]).join(parts)
        return element.get("open", "(") + inner + element.get("close", ")")
    text = element.text or ""
    for child, part in zip(element, parts, strict=True):
        text += raised(part, text[-1:] or " ") if tag_of(child) == "sup" else part
        text += child.tail or ""
    # Between MathML's elements, whitespace is only layout.
    return re.sub(r"\s*\n\s*", "", text) if len(element) else text


def _tex(source: str) -> str:
    """Only letters, numbers and Greek letters; any other command makes it no text."""

    def letter(command: re.Match[str]) -> str:
        name = command[1].replace("ambda", "amda")  # As Unicode spells it.
        with suppress(KeyError):
            size = "CAPITAL" if name[0].isupper() else "SMALL"
            return unicodedata.lookup(f"GREEK {size} LETTER {name.removeprefix('var')}")
        return command[0]

    body = source.rpartition("\\begin{document}")[2].partition("\\end{document}")[0]
    text = re.sub(r"[{}$]", "", re.sub(r"\\([A-Za-z]+) ?", letter, body))
    return "" if "\\" in text else text
