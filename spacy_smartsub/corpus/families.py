"""Grouping paraphrases into families, and splitting by family so that none leaks."""

import hashlib
import re
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from spacy.lang.en.stop_words import STOP_WORDS
from spacy.tokens import Doc

from .metadata import get_metadata

FAMILY_JACCARD = 0.4
_BLOCK = 1000
_RUN = 12


def stems(text: str) -> set[str]:
    """The first six letters of each content word of four or more."""
    words = re.findall("[a-z0-9]{4,}", text.lower())
    return {word[:6] for word in words if word not in STOP_WORDS}


def similar_pairs(
    left: Sequence[str], right: Sequence[str], *, threshold: float, min_stems: int = 1
) -> np.ndarray:
    """RETURNS: (n_pairs, 2) indices of texts whose stems have a Jaccard index >= threshold."""
    vocabulary: dict[str, int] = {}
    rows, columns = [], []
    for row, text in enumerate([*left, *right]):
        if len(own := stems(text)) >= min_stems:
            rows += [row] * len(own)
            columns += [vocabulary.setdefault(stem, len(vocabulary)) for stem in own]
    shape = (len(left) + len(right), max(len(vocabulary), 1))
    matrix = sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)
    sizes = matrix.sum(axis=1)
    others = matrix[len(left) :].T.tocsr()
    pairs = [np.zeros((0, 2), dtype=int)]
    for start in range(0, len(left), _BLOCK):
        shared = (matrix[start : min(start + _BLOCK, len(left))] @ others).tocoo()
        union = sizes[start + shared.row] + sizes[len(left) + shared.col] - shared.data
        close = shared.data / union >= threshold
        pairs.append(np.stack([start + shared.row[close], shared.col[close]], axis=1))
    return np.concatenate(pairs)


def find_copies(texts: Sequence[str], others: Sequence[str]) -> set[int]:
    """The positions of the texts that paraphrase or quote one of the others."""
    close = similar_pairs(texts, others, threshold=FAMILY_JACCARD, min_stems=3)[:, 0].tolist()
    letters = "\n".join("".join(text.lower().split()) for text in others)
    runs = {letters[i : i + _RUN] for i in range(len(letters))}

    def is_quoted(text: str) -> bool:
        # Searching all the letters is slow, and looking up a text's ends rules most texts out.
        may_be = len(text) < _RUN or {text[:_RUN], text[-_RUN:]} <= runs
        return may_be and text in letters

    return {*close, *(i for i, t in enumerate(texts) if is_quoted("".join(t.lower().split())))}


def find_families(texts: Sequence[str]) -> dict[str, str]:
    """Map each text to the SHA-256 of its family's alphabetically first text."""
    unique = sorted(set(texts))
    if not unique:
        return {}
    pairs = similar_pairs(unique, unique, threshold=FAMILY_JACCARD)
    graph = sparse.coo_array((np.ones(len(pairs)), pairs.T), shape=(len(unique),) * 2)
    _, components = connected_components(graph, directed=False)
    first: dict[int, str] = {}
    return {
        text: _sha256(first.setdefault(component, text))
        for text, component in zip(unique, components.tolist(), strict=True)
    }


def split_by_family(docs: Sequence[Doc]) -> dict[str, list[Doc]]:
    """60/20/20 by family. `paraphrases` holds back a tenth of each large training family."""
    splits: dict[str, list[Doc]] = {"train": [], "dev": [], "test": [], "paraphrases": []}
    for family, members in group_by_family(docs).items():
        name = (["train"] * 6 + ["dev"] * 2 + ["test"] * 2)[int(family, 16) % 10]
        texts = sorted({doc.text for doc in members}, key=_sha256)
        aside = set(texts[: len(texts) // 10]) if name == "train" else set()
        for doc in members:
            splits["paraphrases" if doc.text in aside else name].append(doc)
    return splits


def family_of(doc: Doc) -> str:
    """A document without a family is one of its own."""
    return str(get_metadata(doc).get("family") or _sha256(doc.text))


def group_by_family(docs: Sequence[Doc]) -> dict[str, list[Doc]]:
    groups: dict[str, list[Doc]] = {}
    for doc in docs:
        groups.setdefault(family_of(doc), []).append(doc)
    return groups


def spread_over_families(docs: Sequence[Doc], count: int) -> list[Doc]:
    """One document from each family in turn, so that any prefix is spread evenly too."""
    ranked = [
        (turn, family, doc)
        for family, members in group_by_family(docs).items()
        for turn, doc in enumerate(sorted(members, key=lambda doc: _sha256(doc.text)))
    ]
    return [doc for *_, doc in sorted(ranked, key=lambda item: item[:2])[:count]]


def _sha256(text: str) -> str:
    return hashlib.sha256(text.encode("utf-8")).hexdigest()
