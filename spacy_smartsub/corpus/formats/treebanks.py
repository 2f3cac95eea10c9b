"""People's syntax trees: bracketed files such as CRAFT's, and GENIA's XML."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.frames import PHRASES_KEY
from ...errors import SmartsubError
from ...storage.files import read_lines
from ...text.sentences import set_sentence_starts
from ...text.trees import Node, parse_trees
from .conll import guess_spaces, unescape
from .xml import parse_xml

_GENIA_TAGS = {"PERIOD": ".", "COMMA": ",", "COLON": ":", "LRB": "-LRB-", "RRB": "-RRB-"}
_GENIA_TAGS |= {"LQT": "``", "RQT": "''", "PRPP": "PRP$", "WPP": "WP$"}
_GENIA_TRACES = {"NONE": "*", "QSTN": "*?*", "ZERO": "0"}
# Where spaCy's tokeniser would cut a word.
_HYPHEN = re.compile(r"(?<=[A-Za-z0-9])(-)(?=[A-Za-z])")
_UNIVERSAL = {
    tag: name
    for name, tags in {
        "NOUN": "NN NNS",
        "PROPN": "NNP NNPS",
        "VERB": "VB VBD VBG VBN VBP VBZ",
        "ADJ": "JJ JJR JJS",
        "ADV": "RB RBR RBS",
        "ADP": "IN RP",
        "DET": "DT PDT",
        "PRON": "PRP PRP$ WP WP$ EX WDT",
        "NUM": "CD",
        "CCONJ": "CC",
        "AUX": "MD",
        "PART": "POS TO",
        "SYM": "SYM $",
        "PUNCT": ". , : HYPH -LRB- -RRB- `` ''",
    }.items()
    for tag in tags.split()
}
BE = frozenset("be is are was were been being am 's 're 'm".split())


def read_trees(path: Path) -> list[Node]:
    try:
        return list(parse_trees("".join(line for _, line in read_lines(path))))
    except SmartsubError:
        raise
    except ValueError as error:
        raise SmartsubError(f"{path}: not bracketed trees ({error}).") from error


def craft_articles(folder: Path, split: str) -> Iterator[tuple[str, str, list[Node]]]:
    """The name, raw text and trees of each article in a split."""
    for _, line in read_lines(folder / "articles" / "ids" / f"craft-ids-{split}.txt"):
        if name := line.strip():
            text = "".join(row for _, row in read_lines(folder / "articles/txt" / f"{name}.txt"))
            trees = read_trees(folder / "structural-annotation/treebank/penn" / f"{name}.tree")
            yield name, text, [tree for tree in trees if not tree.is_empty]


def locate_words(text: str, trees: Sequence[Node]) -> list[list[tuple[int, int]] | None]:
    """The characters of each tree's words in the raw text; None where they are not found."""
    visible = [i for i, char in enumerate(text) if not char.isspace()]
    letters = "".join(text[i] for i in visible)
    located: list[list[tuple[int, int]] | None] = []
    position = 0
    for tree in trees:
        words = tree_words(tree)
        start = letters.find("".join(words), position, position + 5000)
        places = []
        for word in words if start >= 0 else ():
            places.append((visible[start], visible[start + len(word) - 1] + 1))
            position = start = start + len(word)
        located.append(places or None)
    return located


def read_genia(path: Path) -> Iterator[Node]:
    """One abstract's trees, with hyphenated words cut as CRAFT and spaCy cut them."""
    for sentence in parse_xml(path).iter("sentence"):
        root = Node("")
        _add_genia(sentence, root)
        if not root.number().is_empty:
            yield root


def _add_genia(element: Any, parent: Node) -> None:
    for child in element:
        kind = _GENIA_TAGS.get(child.get("cat"), child.get("cat", ""))
        if child.tag == "tok":
            _add_word("".join((child.text or "").split()), kind, parent)
            continue
        functions = frozenset(filter(None, map(child.get, ("role", "adv", "func"))))
        index = child.get("ref") if child.get("null") else child.get("id")
        node = parent.add(Node(kind, functions, index))
        if trace := child.get("null"):
            if trace == "NONE" and "SBJ" in functions:
                trace = "PRO"  # GENIA does not tell an unspoken subject from a moved one.
            node.add(Node("-NONE-", word=_GENIA_TRACES.get(trace, f"*{trace}*")))
        _add_genia(child, node)


def _add_word(word: str, tag: str, parent: Node) -> None:
    parts = _HYPHEN.split(word)
    if len(parts) > 1 and not tag.startswith("VB"):
        parent = parent.add(Node("ADJP" if tag == "JJ" else "NML"))
        tag = "VBN" if tag == "JJ" and word.endswith("ed") else tag
    for part in parts[:-1]:
        parent.add(Node("HYPH" if part == "-" else "AFX", word=part))
    if word:
        parent.add(Node(tag, word=parts[-1]))


def tree_words(tree: Node) -> list[str]:
    return [unescape(leaf.word or "") for leaf in tree.leaves]


def tree_to_doc(tree: Node, vocab: Vocab, places: Sequence[tuple[int, int]] | None = None) -> Doc:
    """A sentence with its tags and phrases. places: from `locate_words`, for real spacing."""
    words = tree_words(tree)
    spaces = guess_spaces(words)
    if places:
        spaces = [*(a[1] < b[0] for a, b in zip(places, places[1:], strict=False)), False]
    tags = [leaf.kind for leaf in tree.leaves]
    doc = Doc(vocab, words, spaces, tags=tags, pos=list(map(_part_of_speech, tree.leaves)))
    doc.spans[PHRASES_KEY] = [doc[a:b] for a, b in sorted(tree.phrases) if b - a > 1]
    return set_sentence_starts(doc, [])


def is_auxiliary(leaf: Node) -> bool:
    siblings = leaf.parent.children if leaf.parent else []
    return (leaf.word or "").lower() in BE | {
        "have",
        "has",
        "had",
        "having",
        "do",
        "does",
        "did",
    } and any(node.kind == "VP" and node.start >= leaf.end for node in siblings)


def _part_of_speech(leaf: Node) -> str:
    word, parent = (leaf.word or "").lower(), leaf.parent.kind if leaf.parent else ""
    if leaf.kind.startswith("VB") and (word in BE or is_auxiliary(leaf)):
        return "AUX"
    if leaf.kind in ("IN", "TO") and parent in ("SBAR", "PP"):
        return "SCONJ" if parent == "SBAR" else "ADP"
    return "PART" if word in ("not", "n't") else _UNIVERSAL.get(leaf.kind, "")
