"""What Bio AMR's graphs ask of a labeller: ARG0 to ARG2 hold a word of the aligned argument."""

import logging
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ..errors import SmartsubError
from ..runtime.extras import require
from ..storage.files import open_bytes, read_lines
from .prose import MAX_WORDS, Probe

_MARKUP = re.compile(r'</?\w|\w[\w-]*="')
_ROLES = (":ARG0", ":ARG1", ":ARG2")
_DEEPEST_NAME = 3


def is_amr(path: Path) -> bool:
    if not path.is_file():
        return False
    with open_bytes(path) as stream:
        return b"# ::tok " in stream.read(4096)


def amr_probes(path: Path) -> Iterator[Probe]:
    penman = require("penman", extra="amr", purpose="Scoring on AMR graphs")
    logging.getLogger("penman").setLevel(logging.ERROR)  # It logs each repeated edge.
    try:
        graphs = penman.loads("".join(line for _, line in read_lines(path)))
    except penman.PenmanError as error:
        raise SmartsubError(f"{path}: not AMR graphs ({error}).") from error
    for graph in graphs:
        probe = _probe(graph, penman.surface.alignments(graph))
        if probe.tests and len(probe.words) <= MAX_WORDS:
            yield probe


def _probe(graph: Any, alignments: Any) -> Probe:
    tokens = dict(enumerate(graph.metadata.get("tok", "").split()))
    tokens = {i: token for i, token in tokens.items() if not _MARKUP.match(token)}
    position = {i: k for k, i in enumerate(tokens)}
    words = [token.strip("@") or token for token in tokens.values()]
    concepts = {instance.source: instance for instance in graph.instances()}

    def aligned(triple: Any) -> list[int]:
        indices = alignments[triple].indices if triple in alignments else ()
        return [position[i] for i in indices if i in position]

    def mentions(variable: str, depth: int = 0) -> Iterator[int]:
        """A concept's own words, with those of its name and its conjuncts."""
        if concepts[variable].target != "and":
            yield from aligned(concepts[variable])
        for triple in graph.triples if depth < _DEEPEST_NAME else ():
            source, role, target = triple
            if source == variable and re.fullmatch(r":name|:op\d", role):
                yield from mentions(target, depth + 1) if target in concepts else aligned(triple)

    probe = Probe(words, " ".join(words))
    for source, role, target in graph.edges():
        concept, places = concepts[source].target, aligned(concepts[source])
        if role not in _ROLES or len(places) != 1 or not re.search(r"-0\d$", concept):
            continue
        marks = set(mentions(target))
        # The alignments are automatic, so the word must at least begin as the concept does.
        if marks and places[0] not in marks and words[places[0]].lower()[:3] == concept[:3]:
            probe.tests.setdefault(places[0], []).append(partial(_holds, role[1:], marks))
    return probe


def _holds(wanted: str, marks: set[int], role: str, start: int, end: int) -> bool:
    return role == wanted and any(start <= i < end for i in marks)
