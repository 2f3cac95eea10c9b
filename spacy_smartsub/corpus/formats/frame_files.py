"""PropBank frame files: rolesets, and their example sentences as partial annotation."""

import re
import unicodedata
import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from spacy.lang.en import English
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.frames import find_overlap, make_frame, write_frames
from ...annotation.roles import normalise_role
from ...errors import SmartsubError, SmartsubWarning
from ...storage.files import list_files
from ...text.sentences import set_sentence_starts
from ..locating import locate_span
from ..metadata import Dropped, OnDrop, refuse
from ..record_schema import Located
from .xml import parse_xml, text_of

_TRACE = re.compile(r"\[?\*[A-Za-z?]*\*?(-\d+)?\]?(-\d+)?|\[0\]")


@dataclass(frozen=True)
class Roleset:
    sense: str
    aliases: list[str]
    descriptions: dict[str, str]
    # Each role's function tag, such as "PAG" for an agent.
    functions: dict[str, str]


def read_rolesets(path: Path, *, on_drop: OnDrop = refuse) -> Iterator[Roleset]:
    for _, roleset in _rolesets(path, on_drop):
        descriptions = {
            _role(role): " ".join(role.get("descr", "").split()) for role in roleset.iter("role")
        }
        aliases = [text_of(alias).lower() for alias in roleset.iter("alias")]
        functions = {_role(role): role.get("f", "").upper() for role in roleset.iter("role")}
        yield Roleset(roleset.get("id", ""), list(filter(None, aliases)), descriptions, functions)


def read_descriptions(path: Path) -> dict[str, dict[str, str]]:
    """Sense -> role -> description. A broken file in a folder is skipped with a warning."""

    def warn(dropped: Dropped) -> None:
        warnings.warn(f"Skipped {dropped}", SmartsubWarning, stacklevel=2)

    return {roleset.sense: roleset.descriptions for roleset in read_rolesets(path, on_drop=warn)}


def read_frame_examples(path: Path, vocab: Vocab, *, on_drop: OnDrop = refuse) -> Iterator[Doc]:
    """One Doc an example, with one frame; its other predicates stay unknown."""
    for file, roleset in _rolesets(path, on_drop):
        for example in roleset.iter("example"):
            try:
                doc = _make_doc(example, roleset.get("id"), vocab)
            except SmartsubError as error:
                on_drop(Dropped(f"{file}, line {example.sourceline}", str(error)))
                continue
            yield doc


def _rolesets(path: Path, on_drop: OnDrop) -> Iterator[tuple[Path, Any]]:
    for file in list_files(path, "*.xml"):
        try:
            root = parse_xml(file)
            if root.tag != "frameset":
                raise SmartsubError(f"{file}: the root is <{root.tag}>, not <frameset>.")
        except SmartsubError as error:
            if file == path:
                raise
            on_drop(Dropped(str(file), str(error).removeprefix(str(file)).lstrip(",: ")))
            continue
        for roleset in root.iter("roleset"):
            yield file, roleset


def _role(role: Any) -> str:
    number = role.get("n", "").upper()
    return normalise_role(f"ARGM-{role.get('f', '')}" if number == "M" else f"ARG{number}")


def _make_doc(example: Any, sense: str | None, vocab: Vocab) -> Doc:
    words = text_of(example.find("text")).split()
    relation = example.find(".//rel")
    if relation is None or not words:
        raise SmartsubError("the example has no <text> or no <rel>.")
    if relation.get("relloc") is None:
        return _align_by_text(example, words, sense, vocab)
    if any(re.search(r"\*[A-Za-z]+\*|\*-\d", word) for word in words):
        raise SmartsubError("the text holds parser traces.")
    try:
        positions = sorted({int(number) for number in relation.get("relloc", "?").split()})
        start = positions[0]
        spans = [
            (element.get("type", ""), int(element.get("start")), int(element.get("end")) + 1)
            for element in example.iter("arg")
        ]
    except (TypeError, ValueError, IndexError):
        raise SmartsubError("a <rel> or <arg> has no token offsets.") from None
    end = next(i for i in range(start, start + len(positions) + 1) if i not in positions)
    particles = [("C-V", i, i + 1) for i in positions if i > end]
    doc = Doc(vocab, words, [True] * (len(words) - 1) + [False])
    frame = make_frame(doc, (start, end), spans + particles, sense=sense)
    for element, (role, left, right) in zip(example.iter("arg"), spans, strict=True):
        if _letters(text_of(element)) != _letters("".join(words[left:right])):
            raise SmartsubError(f"the offsets of {role} do not match its text.")
    if _letters(words[start]) not in _letters(text_of(relation)):
        raise SmartsubError("the offset of <rel> does not match its text.")
    if overlap := find_overlap(frame):
        raise SmartsubError(f"{overlap[0].label_} overlaps {overlap[1].label_}.")
    set_sentence_starts(doc, [])
    write_frames(doc, [frame])
    return doc


def _align_by_text(example: Any, words: list[str], sense: str | None, vocab: Vocab) -> Doc:
    """Before PropBank 3.4, an example gives each span's words and no offsets."""

    def spoken(text: str) -> str:
        return " ".join(word for word in text.split() if not _TRACE.fullmatch(word))

    def locate(element: Any) -> tuple[int, int]:
        if not (text := re.sub(r"\[([^\]]*)\](-\d+)?", r"\1", spoken(text_of(element)))):
            raise SmartsubError("an argument is a parser trace.")
        return locate_span(Located(text=text), f"<{element.tag}>", doc, range(len(doc)))

    text = re.sub(r"\[([^\]]*)\]-\d+", r"\1", spoken(" ".join(words)))
    tokens = _tokenizer()(text)
    doc = Doc(vocab, [t.text for t in tokens], [bool(t.whitespace_) for t in tokens])
    spans = [(_role(element), *locate(element)) for element in example.iter("arg")]
    frame = make_frame(doc, locate(example.find(".//rel")), spans, sense=sense)
    if overlap := find_overlap(frame):
        raise SmartsubError(f"{overlap[0].label_} overlaps {overlap[1].label_}.")
    write_frames(set_sentence_starts(doc, []), [frame])
    return doc


@cache
def _tokenizer() -> Any:
    return English().tokenizer


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", text).lower()))
