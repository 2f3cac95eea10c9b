"""Edited copies of a sentence. One token replaces one token, and nothing is tokenised again."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

from ...text.sentences import Sentence, fuses
from ..substitution.grammar import indefinite_article


@dataclass(frozen=True)
class Variant:
    words: tuple[str, ...]
    spaces: tuple[bool, ...]
    # Where each word stood in the sentence.
    positions: tuple[int, ...]
    # The words that are the model's mask token, and not typed text.
    masks: frozenset[int] = frozenset()
    # Only this predicate's frame is read, and as in a text of its own: the model finds the
    # predicate and its sense again.
    afresh: tuple[int, int] | None = None

    def locate(self, start: int, end: int) -> tuple[int, int] | None:
        """Where a range of the sentence's words now lies; None if all were deleted."""
        kept = [i for i, position in enumerate(self.positions) if start <= position < end]
        return (kept[0], kept[-1] + 1) if kept else None


def unchanged(sentence: Sentence) -> Variant:
    return Variant(sentence.words, sentence.spaces, tuple(range(len(sentence))))


def substitute(sentence: Sentence, edits: Mapping[int, str], *, articles: bool = False) -> Variant:
    """articles: keep an "a" or "an" next to a new word right."""
    edits = {i: word for i, word in edits.items() if word != sentence.words[i]}
    words, spaces = list(sentence.words), list(sentence.spaces)
    for i, word in edits.items():
        words[i] = str(word)  # spaCy takes no subclass of str.
    for left in {j for i in edits for j in (i - 1, i) if 0 <= j < len(words) - 1}:
        # Without a space, "see" for the "do" of "don't" would be read as "seen't".
        spaces[left] |= fuses(words[left], words[left + 1])
        # A capital A inside a sentence is a name, as in "vitamin A".
        is_article = words[left] in ("a", "an", "An", "AN") or (left == 0 and words[left] == "A")
        if articles and is_article and spaces[left] and words[left + 1][0].isalpha():
            words[left] = indefinite_article(words[left], words[left + 1])
    return Variant(tuple(words), tuple(spaces), tuple(range(len(words))))


def mask(sentence: Sentence, positions: Collection[int], token: str) -> Variant:
    variant = substitute(sentence, dict.fromkeys(positions, token))
    return Variant(variant.words, variant.spaces, variant.positions, frozenset(positions))


def delete(sentence: Sentence, positions: Collection[int]) -> Variant:
    gone = set(positions)
    kept = [i for i in range(len(sentence)) if i not in gone]
    words = [sentence.words[i] for i in kept]
    spaces = [
        any(sentence.spaces[left:right]) or (right > left + 1 and fuses(words[k], words[k + 1]))
        for k, (left, right) in enumerate(zip(kept, kept[1:], strict=False))
    ]
    return Variant(tuple(words), (*spaces, False)[: len(kept)], tuple(kept))


def excerpt(variant: Variant, kept: Collection[int]) -> Variant:
    """Only the words that stood at these places of the sentence."""
    rows = [k for k, position in enumerate(variant.positions) if position in kept]
    spaces = [variant.spaces[k] or after > k + 1 for k, after in zip(rows, rows[1:], strict=False)]
    masks = frozenset(new for new, k in enumerate(rows) if k in variant.masks)
    words, positions = (
        tuple(values[k] for k in rows) for values in (variant.words, variant.positions)
    )
    return Variant(words, (*spaces, False), positions, masks)  # type: ignore[arg-type]
