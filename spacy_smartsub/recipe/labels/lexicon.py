"""Which words of a tree are predicates. Tags settle the verbs; nouns need more evidence."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from spacy.tokens import Doc

from ...annotation.frames import read_frames
from ...corpus.formats.treebanks import is_auxiliary
from ...srl.labels import Labels
from ...text.inflection import possible_lemmas, verbs_behind
from ...text.sentences import Sentence
from ...text.terms import VERB_PREFIXES, Range, hyphenated_terms, spell_predicate
from ...text.trees import Node
from .event_labels import add_triggers
from .slots import Slot, Syntax, is_head

_DOER = re.compile("(er|or|ant|ee|ist|ive)s?$")
# The last part of "ligand-dependent", and not of "wild-type" or "two-fold".
_RELATING = re.compile("(ing|[ae]nt|ive|ic|ble|en|bound|rich|free)$")
_ENOUGH_USES = 4
# By their first letter.
_AUXILIARIES = {"h": "have.01", "d": "do.01"}


@dataclass(frozen=True)
class Candidate:
    """sure: False for a word that training should neither reward nor punish as a predicate.
    clausal: a verb or adjective with a clause of its own, whose roles the model knows best.
    sense: set where the tree settles it.
    """

    extent: Range
    slots: tuple[Slot, ...] = ()
    sure: bool = True
    clausal: bool = False
    sense: str | None = None


class Lexicon:
    """complete: sentences with every predicate annotated. trees: the text to be labelled."""

    def __init__(self, labels: Labels, complete: Iterable[Doc], trees: Iterable[Node]) -> None:
        self._labels = labels
        self._nouns: Counter[str] = Counter()
        self._events: Counter[str] = Counter()
        for doc in complete:
            predicates = {frame.predicate.start for frame in read_frames(doc)}
            for token in doc:
                if token.pos_ == "NOUN":
                    self._nouns[_singular(token.lower_)] += 1
                    self._events[_singular(token.lower_)] += token.i in predicates
        self._verbs = Counter(
            lemma
            for tree in trees
            for leaf in tree.leaves
            if leaf.kind.startswith("VB")
            for lemma in possible_lemmas((leaf.word or "").lower())
        )

    def find(self, tree: Node, sentence: Sentence, triggers: Sequence[Range]) -> list[Candidate]:
        """triggers: the words that people marked as events. Each gets a predicate."""
        syntax, leaves = Syntax(tree), tree.leaves
        candidates = list(self._find(tree, syntax, sentence))
        taken = [c.extent for c in candidates if c.sure]
        for start, end in add_triggers(taken, triggers, [leaf.kind for leaf in leaves]):
            leaf = leaves[start]
            slots: tuple[Slot, ...] = ()
            if leaf.kind.startswith("NN"):
                slots = tuple(syntax.of_noun(leaf, (start, end)))
            elif leaf.kind.startswith("JJ") and _is_predicative(leaf):
                slots = tuple(syntax.of_predicative(leaf))
            elif leaf.kind.startswith(("JJ", "VB")):
                slots = tuple(syntax.of_attributive(leaf, (start, end)))
            candidates = [c for c in candidates if c.extent[1] != end]
            candidates.append(Candidate((start, end), slots))
        return candidates

    def _find(self, tree: Node, syntax: Syntax, sentence: Sentence) -> Iterator[Candidate]:
        terms = hyphenated_terms(sentence)
        for leaf in tree.leaves:
            term = next((term for term in terms if term[0] <= leaf.start < term[1]), leaf.range)
            if leaf.parent is None or leaf.end != term[1] or not (leaf.word or " ")[-1].isalpha():
                continue
            extent, in_clause = leaf.range, leaf.parent.kind == "VP"
            if term != extent and sentence.words[leaf.start - 2].lower() in VERB_PREFIXES:
                extent = (leaf.start - 2, leaf.end)
            word = spell_predicate(sentence.words, *extent)
            if leaf.kind.startswith("VB") and in_clause:
                if is_auxiliary(leaf):
                    yield Candidate(extent, sense=_AUXILIARIES.get(word[0], "be.03"))
                else:
                    yield Candidate(term, tuple(syntax.of_verb(leaf)), clausal=True)
            elif leaf.kind.startswith("VB") and leaf.parent.kind != "PP":
                yield Candidate(extent, tuple(syntax.of_attributive(leaf, extent)))
            elif leaf.kind == "JJ" and self._lemmas(word) and word != "like":
                if term == extent and _is_predicative(leaf):
                    yield Candidate(extent, tuple(syntax.of_predicative(leaf)), clausal=True)
                elif word[3:].endswith("ed") or (term != extent and _RELATING.search(word)):
                    yield Candidate(extent, tuple(syntax.of_attributive(leaf, extent)))
            elif leaf.kind in ("NN", "NNS") and not in_clause:
                slots = tuple(syntax.of_noun(leaf, extent))
                has_theme = any(s.place in ("of", "in") and s.range[0] == leaf.end for s in slots)
                if (event := self._is_event(word, has_theme)) is not False:
                    stands_alone = is_head(leaf) or any(s.place == "of" for s in slots)
                    yield Candidate(extent, slots, bool(event and stands_alone))

    def _lemmas(self, word: str) -> set[str]:
        senses = (self._labels.senses[i] for i in self._labels.candidates(word, "propbank", ()))
        return {sense.partition(":")[2].rpartition(".")[0] for sense in senses}

    def _is_event(self, noun: str, has_theme: bool) -> bool | None:
        """None where the evidence does not say."""
        noun, lemmas = _singular(noun), self._lemmas(noun)
        if not lemmas:
            if any(self._verbs[verb] for verb in verbs_behind(noun)):
                return True
            return None if verbs_behind(noun) else False
        uses, events = self._nouns[noun], self._events[noun]
        # "heart" does not come from "hearten".
        is_derived = any(
            lemma != noun and lemma[:4] == noun[:4] and len(lemma) <= len(noun) for lemma in lemmas
        )
        if is_derived and not _DOER.search(noun):
            return True
        if uses >= _ENOUGH_USES and events < 0.1 * uses:
            return False
        usual = events >= 0.5 * uses and (events > 1 or self._verbs[noun] >= _ENOUGH_USES)
        return True if has_theme and usual else None


def _singular(noun: str) -> str:
    return possible_lemmas(noun)[:2][-1] if noun.endswith("s") and noun[-2:] != "ss" else noun


def _is_predicative(adjective: Node) -> bool:
    node = adjective.parent
    while node is not None and node.kind == "ADJP":
        if "PRD" in node.functions or (node.parent is not None and node.parent.kind == "VP"):
            return True
        node = node.parent
    return False
