"""MASC: words and trees from its treebank, spans from PropBank."""

from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.frames import set_complete
from ...errors import SmartsubError
from ...storage.files import list_files
from ..metadata import Dropped, OnDrop, refuse, set_metadata
from .conll import add_skeleton, read_blocks
from .treebanks import read_trees, tree_to_doc


def read_masc(
    treebank: Path, propbank: Path, vocab: Vocab, *, on_drop: OnDrop = refuse
) -> Iterator[Doc]:
    """One Doc a sentence. Almost only verbs have frames, so the annotation is partial."""
    for skeleton in list_files(propbank, "*.gold_skel"):
        trees = [tree for tree in read_trees(treebank / f"{skeleton.stem}.mrg") if tree.leaves]
        blocks = list(read_blocks(skeleton, ragged=True))
        for number, (tree, block) in enumerate(zip(trees, blocks, strict=False), 1):
            if [leaf.kind for leaf in tree.leaves] != [cells[4] for _, cells in block]:
                on_drop(Dropped(block[0][0], "the tags differ from the treebank's."))
                continue
            doc = tree_to_doc(tree, vocab)
            try:
                add_skeleton(doc, block)
            except SmartsubError as error:
                on_drop(Dropped(skeleton.name, str(error)))
                continue
            set_complete(doc, False)
            set_metadata(doc, id=f"{skeleton.stem}:{number}")
            yield doc
        for block in blocks[len(trees) :]:
            on_drop(Dropped(block[0][0], "the treebank has no such sentence."))
