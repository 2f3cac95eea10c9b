"""What CRAFT's trees ask of a labeller: each main verb's subject and object are arguments."""

from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from ..corpus.formats.treebanks import BE, craft_articles, tree_words
from ..text.trees import Node
from .prose import MAX_WORDS, NUMBERED, Probe, Range, trim

# Traces of a phrase that lies in two places.
_SPLIT = ("*EXP*", "*ICH*", "*RNR*")
_LONGEST_CHAIN = 6


def is_craft(path: Path) -> bool:
    return (path / "articles" / "ids").is_dir()


def craft_probes(folder: Path, split: str) -> Iterator[Probe]:
    for article, _, trees in craft_articles(folder, split):
        for tree in trees:
            probe = tree_probe(tree, article)
            if probe.tests and len(probe.words) <= MAX_WORDS:
                yield probe


def tree_probe(tree: Node, family: str) -> Probe:
    words = tree_words(tree)
    spoken = [node for node in tree.walk() if not node.is_empty or node.kind == "WHNP"]
    by_index = {node.index: node for node in spoken if node.index}
    probe = Probe(words, family, phrases={trim(words, *node.range) for node in spoken})
    for verb in filter(_is_main_verb, tree.leaves):
        nouns = (n for n in _participants(verb, by_index) if n is not None and n.kind == "NP")
        places = {trim(words, *n.range) for n in nouns if not n.start <= verb.start < n.end}
        for start, end in sorted(places):
            if start < end and words[start].lower() != "there":
                probe.tests.setdefault(verb.start, []).append(partial(_is, words, (start, end)))
    return probe


def _is(words: list[str], place: Range, role: str, start: int, end: int) -> bool:
    return role in NUMBERED and trim(words, start, end) == place


def _is_main_verb(leaf: Node) -> bool:
    phrase = leaf.parent
    if phrase is None or phrase.kind != "VP" or any(n.kind == "VP" for n in phrase.children):
        return False
    return leaf.kind.startswith("VB") and (leaf.word or "").lower() not in BE


def _participants(verb: Node, by_index: Mapping[str, Node]) -> list[Node | None]:
    above = list(verb.ancestors())
    level = next(i for i, node in enumerate(above) if node.kind != "VP")
    later = [node for node in above[0].children if node.start >= verb.end]
    direct = [node for node in later if node.kind == "NP" and not node.functions][:1]
    # "It seems to bind": the subject is the lower verb's.
    if not any(map(_has_raised_subject, later)):
        direct += [node for node in above[level].children if "SBJ" in node.functions][:1]
    return [_host(above[level - 1]), *(_follow(node, by_index) for node in direct)]


def _has_raised_subject(clause: Node) -> bool:
    if clause.kind != "S" or not clause.children[0].is_empty:
        return False
    return clause.children[0].traces[0].partition("-")[0] == "*"


def _host(clause: Node | None) -> Node | None:
    """The noun phrase that a relative clause or participle describes."""
    if clause is None or clause.parent is None or clause.parent.kind != "NP":
        return None
    first = clause.parent.children[0]
    return first if first.kind == "NP" and first is not clause else None


def _follow(node: Node | None, by_index: Mapping[str, Node]) -> Node | None:
    """From a trace or a relative pronoun to the words that it stands for."""
    for _ in range(_LONGEST_CHAIN):
        if node is None:
            break
        if node.kind == "WHNP":
            return _host(node.parent) if node.end - node.start < 2 else None
        if not node.is_empty:
            return None if any(trace.startswith(_SPLIT) for trace in node.traces) else node
        number = node.traces[0].rpartition("-")[2]
        node = by_index.get(
            number if number.isdecimal() and "-" in node.traces[0] else node.index or ""
        )
    return None
