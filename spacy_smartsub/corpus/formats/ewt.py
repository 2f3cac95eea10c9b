"""The English Web Treebank: words from Universal Dependencies, spans from PropBank."""

from collections.abc import Iterator
from itertools import groupby
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import SmartsubError
from ...storage.files import list_files, read_lines
from ..metadata import Dropped, OnDrop, refuse, set_metadata
from .conll import Row, add_skeleton, read_blocks


def read_ewt(
    treebank: Path, propbank: Path, split: str, vocab: Vocab, *, on_drop: OnDrop = refuse
) -> Iterator[Doc]:
    """One Doc a sentence, with tags, a parse and every frame.

    treebank: the folder that holds `sources` and `file-lists`.
    propbank: the folder with the `.gold_skel` files under it.
    """
    skeletons = {file.stem: file for file in list_files(propbank, "*.gold_skel")}
    for _, line in read_lines(treebank / "file-lists" / f"files.{split}"):
        if not line.strip():
            continue
        source = treebank / "sources" / line.strip()
        if source.stem not in skeletons:
            on_drop(Dropped(str(source), "the document has no PropBank skeleton."))
            continue
        docs = list(_read_conllu(source, vocab))
        blocks = list(read_blocks(skeletons[source.stem]))
        if len(docs) != len(blocks):
            reason = f"{len(docs)} sentences, but its skeleton has {len(blocks)}."
            on_drop(Dropped(str(source), reason))
            continue
        for number, (doc, block) in enumerate(zip(docs, blocks, strict=True), 1):
            where, first = block[0]
            if len(doc) != len(block) or len(first) < 8:
                on_drop(Dropped(where, f"{len(block)} tokens, but the treebank has {len(doc)}."))
                continue
            add_skeleton(doc, block)
            set_metadata(doc, id=f"{source.stem}:{number}")
            yield doc


def _read_conllu(path: Path, vocab: Vocab) -> Iterator[Doc]:
    lines = (item for item in read_lines(path) if not item[1].startswith("#"))
    for filled, group in groupby(lines, key=lambda item: bool(item[1].strip())):
        if filled:
            rows = [(where, line.rstrip("\n").split("\t")) for where, line in group]
            try:
                yield _make_doc(rows, vocab)
            except (ValueError, IndexError, OverflowError) as error:
                raise SmartsubError(f"{rows[0][0]}: not a CoNLL-U sentence ({error}).") from error


def _make_doc(rows: list[Row], vocab: Vocab) -> Doc:
    tokens = [cells for _, cells in rows if cells[0].isdigit()]
    spaces = ["SpaceAfter=No" not in cells[9] for cells in tokens]
    for _, cells in rows:
        if "-" in cells[0]:  # A multiword token such as "don't" has no space inside.
            first, last = map(int, cells[0].split("-"))
            for i in range(first - 1, last):
                spaces[i] = i == last - 1 and "SpaceAfter=No" not in cells[9]
    spaces[-1] = False
    heads = [int(cells[6]) - 1 if cells[6] != "0" else i for i, cells in enumerate(tokens)]
    if not all(0 <= head < len(tokens) for head in heads):
        raise ValueError("a head lies outside the sentence")
    return Doc(
        vocab,
        words=[cells[1] for cells in tokens],
        spaces=spaces,
        lemmas=[cells[2] for cells in tokens],
        pos=[cells[3] for cells in tokens],
        tags=[cells[4] for cells in tokens],
        heads=heads,
        deps=[cells[7] for cells in tokens],
    )
