"""Writing CoNLL-2005 props, as its scorer `srl-eval.pl` reads them."""

import re
from collections.abc import Sequence

from spacy.tokens import Doc

from ...annotation.frames import Frame, find_overlap
from ...errors import SmartsubError
from ...text.inflection import predicate_lemma
from ...text.sentences import Sentence, get_sentences


def format_props(doc: Doc, frames: Sequence[Frame], *, words: bool) -> str:
    """CoNLL-2005 props. With `words`, word and sense columns come first, and it reads back."""
    blocks = []
    for sentence in get_sentences(doc, unbroken=[frame.extent for frame in frames]):
        present = [frame for frame in frames if frame.predicate.start in sentence.indices]
        present.sort(key=lambda frame: frame.predicate.start)
        numbers, targets = ["-"] * len(sentence), ["-"] * len(sentence)
        for frame in present:
            i = sentence.indices.index(frame.predicate.start)
            if targets[i] != "-":
                raise SmartsubError(f"Two frames share the predicate {frame.predicate.text!r}.")
            lemma, _, number = (frame.sense or "").rpartition(".")
            if not words:  # The scorer skips a predicate whose target differs, so no sense counts.
                lemma = predicate_lemma(sentence.words[i].lower(), None)
            targets[i] = "_".join((lemma or sentence.words[i].lower()).split())
            if targets[i] == "-" or "*" in targets[i]:
                targets[i] = "_"  # These would be read as no target, or as a bracket.
            numbers[i] = number if lemma else "XX"
        columns = [targets, *(_bracket_column(sentence, frame) for frame in present)]
        if words:
            texts = ["_".join(doc[i].text.split()) for i in sentence.indices]
            columns = [texts, numbers, *columns]
        blocks.append("".join("\t".join(row) + "\n" for row in zip(*columns, strict=True)) + "\n")
    return "".join(blocks)


def _bracket_column(sentence: Sentence, frame: Frame) -> list[str]:
    if overlap := find_overlap(frame):
        raise SmartsubError(f"CoNLL cannot hold {overlap[0].text!r} over {overlap[1].text!r}.")
    cells = ["*"] * len(sentence)
    for span in [frame.predicate, *(argument.span for argument in frame.arguments)]:
        start, end = sentence.to_words(span.start, span.end)
        label = re.sub(r"^([RC]-)?ARG(?=[0-9AR]$|M-[A-Z]{3}$)", r"\1A", span.label_)
        if start == end or re.search(r"[\s*()]", label):
            raise SmartsubError(f"CoNLL cannot hold the span {span.text!r} as {label!r}.")
        cells[start] = f"({label}*"
        cells[end - 1] += ")"
    return cells
