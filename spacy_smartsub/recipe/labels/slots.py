"""What a syntax tree says about a predicate: where its arguments lie, though not their roles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum

from ...corpus.formats.treebanks import BE
from ...text.terms import Range
from ...text.trees import Node

_PHRASES = frozenset("NP PP ADVP ADJP S SBAR SQ SINV SBARQ UCP QP RB MD FRAG".split())
_NOUNS = ("NN", "NML", "NP", "SYM", "CD", "FW", "AFX", "HYPH")
_CLAUSES = ("S", "SQ", "SINV")


class Need(Enum):
    NUMBERED = "must be a numbered argument"
    ANY = "must be an argument"
    OPTIONAL = "may be an argument"


@dataclass(frozen=True)
class Slot:
    """place: "subject" or "object" as in the active voice, a preposition, or another name.
    reference: the relative pronoun that stands for it.
    """

    range: Range
    place: str
    need: Need
    functions: frozenset[str] = frozenset()
    reference: Range | None = None


def modified_by(clause: Node) -> Node | None:
    """The noun phrase that a relative clause hangs on."""
    parent = clause.parent
    if parent is None or parent.kind != "NP":
        return None
    first = parent.children[0]
    return first if first.kind == "NP" and first is not clause and not first.is_empty else None


def is_raised_from(node: Node) -> bool:
    """A clause whose subject moved up, as in "it seems to bind"."""
    subject = node.children[0] if node.kind == "S" and not node.functions else None
    return subject is not None and subject.is_empty and _trace(subject).split("-")[0] == "*"


def _trace(node: Node) -> str:
    return next(iter(node.traces), "")


class Syntax:
    """One tree, with its traces followed to the words that they stand for."""

    def __init__(self, tree: Node) -> None:
        self._indexed = {
            node.index: node
            for node in tree.walk()
            if node.index and (not node.is_empty or node.kind.startswith("WH"))
        }

    def resolve(self, node: Node) -> tuple[Node | None, Node | None]:
        """RETURNS: the phrase that a node stands for, and the relative pronoun on the way."""
        filler: Node | None = node
        if node.is_empty and not node.kind.startswith("WH"):
            number = _trace(node).rpartition("-")[2]
            filler = self._indexed.get(number) or self._indexed.get(node.index or "")
        if filler is not None and filler.kind.startswith("WH") and filler.parent is not None:
            clause = filler.parent
            while clause.parent is not None and clause.parent.kind == "SBAR":
                clause = clause.parent
            is_pronoun = filler.end - filler.start <= 1 or filler.kind == "WHPP"
            if is_pronoun and (noun := modified_by(clause)) is not None:
                return noun, None if filler.is_empty else filler
        return (None if filler is None or filler.is_empty else filler), None

    def _slot(self, node: Node, place: str, need: Need) -> Iterator[Slot]:
        filler, pronoun = self.resolve(node)
        if filler is not None:
            if filler.kind.startswith("WH") or any(t.startswith("*EXP") for t in filler.traces):
                need = Need.OPTIONAL
            if [leaf.kind for leaf in filler.leaves] != ["EX"]:
                yield Slot(
                    filler.range, place, need, node.functions, pronoun.range if pronoun else None
                )

    def _dependent(self, node: Node) -> Iterator[Slot]:
        """A phrase beside the predicate that is neither subject nor object."""
        if node.kind == "PRT":
            yield Slot(node.range, "particle", Need.OPTIONAL)
        elif node.kind in _PHRASES and not any(t.startswith("*ICH") for t in node.traces[:1]):
            place, need = "other", Need.ANY
            if node.kind == "PP" and not node.is_empty:
                place = (node.leaves[0].word or "").lower()
                if any("LGS" in part.functions for part in (node, *node.children)):
                    place, need = "agent", Need.NUMBERED
            elif node.kind == "S" and not node.functions and node.children[0].is_empty:
                place = "infinitive"
            elif node.kind == "MD":
                place = "modal"
            elif "PRD" in node.functions:
                need = Need.NUMBERED
            if node.is_empty or node.kind == "RB":
                need = Need.OPTIONAL
            yield from self._slot(node, place, need)

    def of_verb(self, verb: Node) -> Iterator[Slot]:
        """The verb is a child of a verb phrase. Slots that come first count for more."""
        phrase = verb.parent
        assert phrase is not None
        after = [node for node in phrase.children if node.start >= verb.end]
        objects = [node for node in after if node.kind == "NP" and not node.functions]
        passive = verb.kind == "VBN" and any(
            _trace(node).split("-")[0] == "*" for node in objects if node.is_empty
        )
        raising = any(map(is_raised_from, after))
        yield from self._subject(phrase, "object" if passive else "subject", raising)
        is_copula = (verb.word or "").lower() in BE
        for node in objects:
            yield from self._slot(node, "other" if is_copula else "object", Need.NUMBERED)
        for node in phrase.children:
            if raising and is_raised_from(node):
                yield Slot(node.range, "rest", Need.ANY)
            elif node not in objects:
                yield from self._dependent(node)
        yield from self._above(phrase)

    def _subject(self, phrase: Node, place: str, raising: bool = False) -> Iterator[Slot]:
        top = _top(phrase)
        if (noun := modified_by(top)) is not None:
            yield Slot(noun.range, place, Need.NUMBERED)
        subject = _subject_of(top.parent)
        if subject is None:
            return
        place = "raised" if raising else place
        slots = list(self._slot(subject, place, Need.ANY if raising else Need.NUMBERED))
        if not slots and subject.is_empty and top.parent is not None:
            # The tree names no one for this unspoken subject; the clause above may.
            above = next(filter(None, map(_subject_of, top.parent.ancestors())), None)
            slots = list(self._slot(above, place, Need.OPTIONAL)) if above else []
        yield from slots

    def _above(self, phrase: Node) -> Iterator[Slot]:
        """Modifiers of the verb phrases and of the clause around a phrase."""
        for node in phrase.ancestors():
            if node.kind != "VP" and node.kind not in _CLAUSES:
                return
            conjuncts = ("VP", *_CLAUSES) if phrase.kind in _CLAUSES else ("VP",)
            for child in node.children:
                beside = child.kind in conjuncts and not child.functions
                if child is not phrase and not beside and "SBJ" not in child.functions:
                    for slot in self._dependent(child):
                        yield replace(slot, need=Need.OPTIONAL) if len(conjuncts) > 1 else slot
            phrase = node

    def of_predicative(self, adjective: Node) -> Iterator[Slot]:
        """The adjective heads a phrase such as that of "is resistant to heat"."""
        phrase = adjective.parent
        assert phrase is not None and phrase.parent is not None
        for node in phrase.children:
            yield from self._dependent(node)
        while phrase.parent is not None and phrase.parent.kind == "ADJP":
            phrase = phrase.parent
            for node in phrase.children:
                if node.kind != "ADJP":
                    yield from self._dependent(node)
        holder = phrase.parent
        if holder is not None:
            yield from self._subject(holder if holder.kind == "VP" else phrase, "subject")

    def of_attributive(self, word: Node, extent: Range) -> Iterator[Slot]:
        """A participle or adjective before a noun: "activated cells", "TNF-induced death"."""
        passive = word.kind in ("VBN", "VBD") or (word.word or "").endswith("ed")
        node = word
        if word.parent is not None and word.parent.kind != "NP" and word.parent.end == word.end:
            node = word.parent
        before = [leaf for leaf in node.leaves if leaf.end <= extent[0]]
        if before and before[-1].kind == "HYPH" and len(before) > 1:
            left = (before[0].start, before[-1].start)
            if before[-2].kind.startswith(("RB", "JJ")) or before[-2].word in ("non", "well"):
                yield Slot(left, "other", Need.ANY)
            else:
                yield Slot(left, "object" if word.kind == "VBG" else "oblique", Need.NUMBERED)
        elif before and all(leaf.kind.startswith("RB") for leaf in before):
            yield Slot((before[0].start, before[-1].end), "other", Need.ANY)
        place = "object" if passive else "subject"
        if "PRD" in node.functions and node.parent is not None:
            yield from self._subject(node.parent if node.parent.kind == "VP" else node, place)
            return
        while node.parent is not None and node.parent.kind in ("ADJP", "UCP"):
            node = node.parent
        rest = [n for n in node.parent.children if n.start >= node.end] if node.parent else []
        nouns = [n for n in rest if n.kind.startswith(("NN", "NML", "NP")) and not n.is_empty]
        if nouns and rest[0].kind not in ("CC", "HYPH"):
            first = next(n for n in rest if n.kind != ",")
            yield Slot((first.start, nouns[-1].end), place, Need.NUMBERED)

    def of_noun(self, noun: Node, extent: Range) -> Iterator[Slot]:
        phrase = noun.parent
        assert phrase is not None
        after = [node for node in phrase.children if node.start >= noun.end]
        if is_head(noun):
            node = phrase
            while node.parent is not None and node.parent.kind == "NP":
                siblings = node.parent.children
                if any(n.kind in ("CC", "CONJP") for n in siblings):
                    # In "uptake and release of X", both nouns have the phrase that follows them.
                    if any(n.kind == "PP" for n in after):
                        break
                elif siblings[0] is not node:
                    break
                else:
                    after += [n for n in siblings[1:] if n.kind == "PP"]
                node = node.parent
        slots = [
            replace(slot, need=Need.NUMBERED) if slot.place == "of" else slot
            for node in after
            if node.kind in ("PP", "S", "SBAR") and not node.is_empty
            for slot in self._dependent(node)
        ]
        yield from slots
        place = "subject" if any(slot.place == "of" for slot in slots) else "of"
        before = [node for node in phrase.children if node.end <= extent[0] and not node.is_empty]
        for slot in _premodifiers(before, place):
            # In "a small deletion hotspot", the adjective belongs to the last noun.
            if is_head(noun) or phrase.kind == "NML" or slot.range[1] >= extent[0] - 1:
                yield slot


def _premodifiers(nodes: Sequence[Node], place: str) -> Iterator[Slot]:
    """From right to left: one run of nouns, then adjectives and a possessor."""
    rest = list(nodes)
    while rest and rest[-1].kind == "HYPH":
        rest.pop()
    run = []
    while rest and rest[-1].kind.startswith(_NOUNS):
        run.append(rest.pop())
    if run and any(node.kind != "CD" for node in run):
        need = Need.NUMBERED if place == "of" else Need.ANY
        yield Slot((run[-1].start, run[0].end), place, need)
        place = "subject"
    for node in reversed(rest):
        if node.kind in ("CC", "CONJP", ","):
            return
        if node.kind == "PRP$" or node.leaves[-1].kind == "POS":
            is_person = (node.word or "").lower() in ("our", "my", "your", "his", "her")
            yield Slot(node.range, "subject" if is_person else place, Need.NUMBERED)
        elif node.kind.startswith(("JJ", "ADJP", "NML")):
            yield Slot(node.range, "adjective", Need.ANY)
        elif node.kind.startswith("VB") or (node.word or "").lower() == "no":
            yield Slot(node.range, "adjective", Need.OPTIONAL)


def is_head(noun: Node) -> bool:
    """Whether no other noun follows it in its phrase, conjuncts aside."""
    if noun.parent is None or noun.parent.kind != "NP":
        return False
    after = [node for node in noun.parent.children if node.start >= noun.end]
    return not after or not after[0].kind.startswith(("NN", "NML", "JJ", "HYPH", "VB"))


def _top(phrase: Node) -> Node:
    while phrase.parent is not None and phrase.parent.kind == "VP":
        phrase = phrase.parent
    return phrase


def _subject_of(clause: Node | None) -> Node | None:
    return next((n for n in clause.children if "SBJ" in n.functions), None) if clause else None
