"""People's annotation of events: BioNLP's standoff files, and GENIA's inline XML.

An event has a trigger word, themes and perhaps a cause. Those are entities, or other events.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...errors import SmartsubError
from ...storage.files import list_files, read_bytes
from .xml import parse_xml

# Character offsets, with the end exclusive.
Place = tuple[int, int]
# The corpora of BioNLP 2013, which are scored. That of 2011 is only trained on.
SCORED = ("2013-cg", "2013-pc", "2013-ge")
_THEMES = ("Theme", "Participant", "Instrument")
_DEV_EVERY = 5
# A few of GENIA's events are their own themes.
_DEEPEST = 8
_SIGNS = {"Positive_regulation": 1, "Activation": 1, "Regulation": 0}
_SIGNS |= {"Negative_regulation": -1, "Inactivation": -1}


@dataclass
class MarkedEvent:
    """causes, themes: the ids of entities or events."""

    kind: str
    trigger: Place
    causes: list[str]
    themes: list[str]
    denied: bool = False
    uncertain: bool = False

    @property
    def is_regulation(self) -> bool:
        return self.kind in _SIGNS

    @property
    def sign(self) -> int:
        """What it does to its theme: 1 for more, -1 for less, and 0 for an unspecified change."""
        return _SIGNS.get(self.kind, 1)


@dataclass
class MarkedText:
    """same: maps an entity and its abbreviation to one id."""

    name: str
    text: str
    entities: dict[str, Place] = field(default_factory=dict)
    events: dict[str, MarkedEvent] = field(default_factory=dict)
    same: dict[str, str] = field(default_factory=dict)
    # The ids in `entities` that people marked only because an event needed them.
    extras: set[str] = field(default_factory=set)

    def place(self, name: str) -> Place | None:
        """Of an entity, or of an event's trigger."""
        return self.events[name].trigger if name in self.events else self.entities.get(name)

    def below(self, name: str, depth: int = 0) -> set[tuple[str, int]]:
        """The entities that it is about in the end, each with the product of the signs above it."""
        if name not in self.events or depth > _DEEPEST:
            return {(name, 1)} if name in self.entities else set()
        event = self.events[name]
        inner = (pair for theme in event.themes for pair in self.below(theme, depth + 1))
        return {(entity, event.sign * sign) for entity, sign in inner}

    def signed_pairs(self, *, denied: bool = False) -> set[tuple[str, str, int]]:
        """A cause's entity, a theme's entity, and the net sign: "loss of A raises B" gives -1."""
        return {
            (cause, target, (of_cause or 1) * of_target)
            for name, event in self.events.items()
            if event.denied == denied
            for source in event.causes
            for cause, of_cause in self.below(source)
            for target, of_target in self.below(name)
        }

    def entities_at(self, start: int, end: int) -> list[str]:
        """Those that were given, and overlap these characters."""
        return [
            name
            for name, place in self.entities.items()
            if place[0] < end and start < place[1] and name not in self.extras
        ]


def read_standoff(path: Path) -> MarkedText:
    """path: the .txt file, which has its entities in .a1 and its events in .a2."""
    text, given, rest = (read_bytes(path.with_suffix(e)).decode() for e in (".txt", ".a1", ".a2"))
    marked = MarkedText(path.stem, text)
    rows = [line.split("\t")[:2] for line in f"{given}\n{rest}".splitlines() if line]
    try:
        for name, body in sorted(rows, key=lambda row: "TEM*".find(row[0][0])):
            _add_row(marked, name, body.split())
    except (KeyError, ValueError) as error:
        raise SmartsubError(f"{path}: not BioNLP's standoff annotation ({error}).") from error
    marked.extras = {line.split("\t")[0] for line in rest.splitlines()} & marked.entities.keys()
    return marked


def _add_row(marked: MarkedText, name: str, cells: list[str]) -> None:
    if name[0] == "T":
        marked.entities[name] = int(cells[1]), int(cells[2])
    elif name[0] == "E":
        (kind, trigger), *links = (cell.split(":") for cell in cells)
        causes = [other for role, other in links if role == "Cause"]
        themes = [other for role, other in links if role.startswith(_THEMES)]
        marked.events[name] = MarkedEvent(kind, marked.entities[trigger], causes, themes)
    elif name[0] == "M":
        marked.events[cells[1]].denied |= cells[0] == "Negation"
        marked.events[cells[1]].uncertain |= cells[0] == "Speculation"
    elif name == "*":
        marked.same |= dict.fromkeys(cells[1:], min(cells[1:]))


def is_bionlp(folder: Path) -> bool:
    return all((folder / corpus).is_dir() for corpus in SCORED)


def read_bionlp(folder: Path, split: str) -> Iterator[MarkedText]:
    """BioNLP's test labels are not public. So its `devel` is our test, and each fifth training
    file is our dev.
    """
    for corpus in SCORED:
        paths = list_files(folder / corpus / ("devel" if split == "test" else "train"), "*.txt")
        for i, path in enumerate(paths):
            if split == "test" or (i % _DEV_EVERY == 0) == (split == "dev"):
                yield read_standoff(path)


def read_genia_events(path: Path) -> MarkedText:
    """One abstract, with a sentence a line. An event without a trigger word is left out."""
    marked, start, sentence = MarkedText(path.stem, ""), 0, ""
    for element in parse_xml(path).iter("sentence", "event"):
        if element.tag == "sentence":
            start, sentence = len(marked.text), "".join(element.itertext())
            marked.text += f"{sentence}\n"
            places = _places(element, start)
            marked.entities |= {part.get("id"): place for part, place in places if part.get("id")}
        elif (clue := element.find("clue")) is not None and "".join(clue.itertext()) == sentence:
            triggers = [place for part, place in _places(clue, start) if part.tag == "clueType"]
            if triggers and (kind := element.find("type")) is not None:
                marked.events[element.get("id")] = MarkedEvent(
                    kind.get("class"),
                    triggers[0],
                    _links(element, "cause"),
                    _links(element, "theme"),
                    denied=element.get("assertion") == "non-exist",
                    uncertain=element.get("uncertainty") in ("probable", "doubtful"),
                )
    return marked


def _links(event: Any, tag: str) -> list[str]:
    links = event.findall(tag)
    return [name for link in links for key, name in link.items() if key.startswith("idref")]


def _places(element: Any, start: int) -> Iterator[tuple[Any, Place]]:
    """Each element inside this one, with its characters."""
    start += len(element.text or "")
    for child in element:
        end = start + len("".join(child.itertext()))
        yield child, (start, end)
        yield from _places(child, start)
        start = end + len(child.tail or "")
