"""The shipped candidate table: ordinary words of scientific and general prose, and no names."""

import math
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spacy.language import Language

from ..corpus.formats.docbin import read_docbin
from ..explainer.substitution.building import build_table
from ..explainer.substitution.encoders import pipeline_encoders
from ..explainer.substitution.table import CandidateTable


def build_shipped_table(
    nlp: Language,
    corpus: Path,
    scale: float,
    *,
    scientific: Sequence[str],
    general: Sequence[str],
    min_count: int,
    max_size: int,
) -> CandidateTable:
    """A content word must occur in the scientific corpora, which keeps the web's slang out."""
    sets = {
        name: list(read_docbin(corpus / f"{name}.spacy", nlp.vocab))
        for name in (*scientific, *general)
    }
    for name in general:
        del sets[name][math.ceil(scale * len(sets[name])) :]
    counts = Counter(token.lower_ for name in scientific for doc in sets[name] for token in doc)
    docs = [doc for members in sets.values() for doc in members]
    within = {word for word, count in counts.items() if count >= 2}
    within |= {t.lower_ for doc in docs for t in doc if t.pos_ in ("PRON", "AUX")}
    encoder = next(iter(pipeline_encoders(nlp)))
    table = build_table(
        docs,
        encoder,
        language="en",
        within=within,
        names=False,
        quick=True,
        min_count=min_count,
        max_size=max_size,
    )
    table.shipped = True
    return table
