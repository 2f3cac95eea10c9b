"""The sentences of CRAFT and GENIA that may be trained on."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TypeVar

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...corpus.families import find_copies
from ...corpus.formats.treebanks import craft_articles, locate_words, read_genia, tree_to_doc
from ...corpus.formats.xml import parse_xml, text_of
from ...storage.files import list_files
from ...text.sentences import clean_word
from ...text.trees import Node

_LONGEST = 70
GENIA_TREES = "original_data/GENIA_treebank_v1"
Parsed = tuple[Node, Doc]
Tree = TypeVar("Tree", Node, None)


def _craft(folder: Path, vocab: Vocab) -> Iterator[Parsed]:
    for _, text, trees in craft_articles(folder, "train"):
        for tree, places in zip(trees, locate_words(text, trees), strict=True):
            if not any(node.kind == "CIT" for node in (tree, *tree.children)):
                yield tree, tree_to_doc(tree, vocab, places)


def _genia(folder: Path, vocab: Vocab) -> Iterator[Parsed]:
    for path in list_files(folder / GENIA_TREES, "*.xml"):
        yield from ((tree, tree_to_doc(tree, vocab)) for tree in read_genia(path))


TREEBANKS = {"craft": _craft, "genia": _genia}


def treebank_sentences(data: Path) -> Iterator[list[str]]:
    """The text of each training sentence, article by article."""
    for _, text, trees in craft_articles(data / "craft", "train"):
        yield [text[words[0][0] : words[-1][1]] for words in locate_words(text, trees) if words]
    for path in list_files(data / "genia" / GENIA_TREES, "*.xml"):
        yield [text_of(sentence) for sentence in parse_xml(path).iter("sentence")]


def take_trees(
    items: Iterable[tuple[Tree, Doc]], words: float, held_out: list[str]
) -> list[tuple[Tree, Doc]]:
    """The first so many words, less the sentences that resemble one that is `held_out`."""
    taken = []
    for tree, doc in items:
        if words <= 0:
            break
        if 1 < len(doc) <= _LONGEST and all(clean_word(token.text) for token in doc):
            taken.append((tree, doc))
            words -= len(doc)
    copies = find_copies([doc.text for _, doc in taken], held_out)
    return [item for i, item in enumerate(taken) if i not in copies]
