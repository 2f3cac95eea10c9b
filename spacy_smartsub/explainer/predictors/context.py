"""A variant as its component would really meet it: among its whitespace and its neighbours."""

from dataclasses import dataclass

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...text.sentences import Sentence, set_sentence_starts
from .variants import Variant

# Tokens of the neighbouring sentences. spaCy's convolutional encoders see four on each side.
_MARGIN = 8


@dataclass
class Placed:
    """rows: the token of each of the variant's words."""

    doc: Doc
    rows: list[int]


def place(sentence: Sentence, variant: Variant, vocab: Vocab, *, sentences: bool) -> Placed:
    """sentences: whether the component was given sentence boundaries."""
    source, (first, last) = sentence.doc, (sentence.indices[0], sentence.indices[-1])
    kept = {sentence.indices[position]: k for k, position in enumerate(variant.positions)}
    deleted = set(sentence.indices) - kept.keys()
    around = source[max(0, first - _MARGIN) : last + 1 + _MARGIN]
    tokens = [token for token in around if token.i not in deleted]
    words, spaces = [t.text for t in tokens], [bool(t.whitespace_) for t in tokens]
    rows = [row for row, token in enumerate(tokens) if token.i in kept]
    for k, row in enumerate(rows):
        words[row] = variant.words[k]
        if rows[k + 1 : k + 2] == [row + 1]:
            spaces[row] = variant.spaces[k]
    doc = Doc(vocab, words, spaces)
    for new, old in zip(doc, tokens, strict=True):
        if new.orth == old.orth:
            new.norm_ = old.norm_  # The tokeniser's exceptions set it: "n't" is "not".
    if sentences and source.has_annotation("SENT_START"):
        starts = [row for row, token in enumerate(tokens) if token.is_sent_start]
        set_sentence_starts(doc, [*starts, rows[0]] if source[first].is_sent_start else starts)
    return Placed(doc, rows)


def variant_text(sentence: Sentence, variant: Variant) -> tuple[str, list[tuple[int, int]]]:
    """RETURNS: the variant with its sentence's own whitespace, and the characters of its words."""
    text, bounds, source = "", [], sentence.doc
    tokens = [sentence.indices[position] for position in variant.positions]
    for k, word in enumerate(variant.words):
        bounds.append((len(text), len(text) + len(word)))
        gap = " " * variant.spaces[k]
        if variant.positions[k + 1 : k + 2] == (variant.positions[k] + 1,):
            between = source[tokens[k] + 1 : tokens[k + 1]]
            gap = source[tokens[k]].whitespace_ + between.text_with_ws if len(between) else gap
        text += word + gap
    return text, bounds
