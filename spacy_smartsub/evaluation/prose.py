"""Accuracy on biomedical prose, for which no open corpus has role spans.

Each measure uses what people did annotate: CRAFT's syntax trees, or Bio AMR's meaning graphs.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.frames import read_frames
from ..runtime.progress import Progress, silent
from ..text.sentences import set_sentence_starts
from .bootstrap import estimate

MAX_WORDS = 80
NUMBERED = frozenset(f"ARG{number}" for number in range(6))
Range = tuple[int, int]
# (role, start, end) -> whether that argument is the wanted one
Test = Callable[[str, int, int], bool]


@dataclass
class Probe:
    """One sentence. tests: by predicate, one for each argument. phrases: a tree's, trimmed."""

    words: list[str]
    family: str
    tests: dict[int, list[Test]] = field(default_factory=dict)
    phrases: set[Range] | None = None

    def make_doc(self, nlp: Language) -> Doc:
        """Spaced as print would have it, since neither corpus's tokens say."""
        glued = [
            left in ("(", "[", "{", "-", "/") or right in (*".,;:)]}%-/", "'s")
            for left, right in zip(self.words, [*self.words[1:], "."], strict=True)
        ]
        return set_sentence_starts(Doc(nlp.vocab, self.words, [not g for g in glued]), [])


def trim(words: Sequence[str], start: int, end: int) -> Range:
    """Without the punctuation at its edges."""
    real = [i for i in range(start, end) if any(map(str.isalnum, words[i]))]
    return (real[0], real[-1] + 1) if real else (end, end)


def score_probes(
    nlp: Language, probes: Sequence[Probe], *, progress: Progress = silent
) -> dict[str, Any]:
    """The share of the tests that are met; with trees, that of arguments that are one phrase."""
    docs = nlp.pipe(probe.make_doc(nlp) for probe in probes)
    rows = []
    for probe, doc in zip(probes, progress(docs, len(probes), "Sentences"), strict=True):
        spans_at = {
            token.i: [(a.role, a.span.start, a.span.end) for a in frame.arguments]
            for frame in read_frames(doc)
            for token in frame.predicate
        }
        met = [
            any(test(role.removeprefix("C-"), *place) for role, *place in spans_at.get(i, ()))
            for i, tests in probe.tests.items()
            for test in tests
        ]
        whole = [
            trim(probe.words, start, end) in (probe.phrases or ())
            for i in probe.tests
            for role, start, end in spans_at.get(i, ())
            if role in NUMBERED
        ]
        rows.append([[sum(met), len(met)], [sum(whole), len(whole)]])
    counts, families = np.array(rows), [probe.family for probe in probes]

    def share(column: int) -> dict[str, Any]:
        result = estimate(families, lambda chosen: np.divide(*counts[chosen, column].sum(axis=0)))
        return {**result, "n": int(counts[:, column, 1].sum())}

    if probes[0].phrases is None:
        return {"role numbers": share(0)}
    return {"subjects and objects": share(0), "whole phrases": share(1)}
