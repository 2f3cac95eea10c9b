"""CoNLL-2005 and CoNLL-2012 columns, and CoNLL-2005 props as output."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.frames import (
    PHRASES_KEY,
    Frame,
    find_overlap,
    make_frame,
    set_complete,
    write_frames,
)
from ...errors import SmartsubError
from ...storage.files import read_lines
from ...text.bio import LabelledSpan
from ...text.sentences import Sentence, get_sentences, set_sentence_starts

# ("file, line N", cells)
Row = tuple[str, list[str]]
_CELL = re.compile(r"(?:\(([^*()]+))?\*([^*()]*\))?")
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "-LCB-": "{", "-RCB-": "}"}
_ESCAPES |= {"``": '"', "''": '"', "/.": ".", "/?": "?", "/-": "-"}
_GLUED = re.compile(r"n't|'(s|re|ve|ll|d|m)|[-/.,;:!?%)\]}]", re.IGNORECASE)


def read_blocks(path: Path, *, ragged: bool = False) -> Iterator[list[Row]]:
    """The rows of each sentence. ragged: allow rows of unequal length."""
    block: list[Row] = []
    for where, line in read_lines(path):
        cells = line.split()
        # "#" is a word too, so a comment is told by its place and by having no bracket cell.
        is_comment = line.startswith(("#begin ", "#end ")) or (
            line.startswith("#") and not block and not ({"-", "*"} & set(cells) or "*" in line)
        )
        if cells and not is_comment:
            if block and not ragged and len(cells) != len(block[0][1]):
                raise SmartsubError(
                    f"{where}: {len(cells)} columns, but the sentence began with "
                    f"{len(block[0][1])}. A blank line ends a sentence."
                )
            block.append((where, cells))
        elif block:
            yield block
            block = []
    if block:
        yield block


def read_conll(path: Path, vocab: Vocab) -> Iterator[Doc]:
    """One Doc a sentence. The layout is told from the columns.

    CoNLL-2012: document, part, index, word, tag, parse, lemma, sense, 3 more, props, coreference.
    CoNLL-2005: word, any others, an optional sense number, the target lemma or "-", props.
    """
    for block in read_blocks(path):
        rows = [cells for _, cells in block]
        if len(rows[0]) >= 12 and all(cells[2] == str(i) for i, cells in enumerate(rows)):
            words, columns = [cells[3] for cells in rows], range(11, len(rows[0]) - 1)
            senses = [_sense(cells[6], cells[7]) for cells in rows]
        else:
            target = _target_column(block)
            words, columns = [cells[0] for cells in rows], range(target + 1, len(rows[0]))
            senses = [_sense(c[target], c[target - 1] if target > 1 else "-") for c in rows]
        if "[WORD]" in words:
            raise SmartsubError(f"{block[0][0]}: a skeleton file, with [WORD] for its words.")
        words = list(map(unescape, words))
        doc = set_sentence_starts(Doc(vocab, words, guess_spaces(words)), [])
        add_props(doc, block, columns, senses)
        yield doc


def unescape(word: str) -> str:
    return _ESCAPES.get(word, word)


def guess_spaces(words: Sequence[str]) -> list[bool]:
    """Spacing for a treebank's tokens, which have none."""
    pairs = zip(words, words[1:], strict=False)
    return [*(a not in tuple("([{$-/") and not _GLUED.fullmatch(b) for a, b in pairs), False]


def add_skeleton(doc: Doc, block: list[Row]) -> None:
    """The frames and phrases of a sentence in one of PropBank's `.gold_skel` files."""
    rows = [cells for _, cells in block]
    # A sentence without predicates has one column of bare stars.
    columns = [c for c in range(8, len(rows[0])) if any("(" in cells[c] for cells in rows)]
    add_props(doc, block, columns, [None if cells[7] == "-" else cells[7] for cells in rows])
    opened, phrases = [], set()
    for i, cells in enumerate(rows):
        opened += [i] * cells[5].count("(")
        phrases |= {(opened.pop(), i + 1) for _ in range(cells[5].count(")")) if opened}
    doc.spans[PHRASES_KEY] = [doc[a:b] for a, b in sorted(phrases) if b - a > 1]


def _sense(lemma: str, number: str) -> str | None:
    if lemma == "-" or not re.fullmatch("[0-9]{2}|LV", number):
        return None
    return f"{lemma}.{number}"


def _target_column(block: list[Row]) -> int:
    where, first = block[0]
    column = len(first) - 1
    while column >= 0 and any("*" in cells[column] for _, cells in block):
        column -= 1
    targets = sum(cells[column] != "-" for _, cells in block)
    if column < 1 or targets != len(first) - 1 - column:
        raise SmartsubError(
            f"{where}: expected CoNLL-2012 columns, or CoNLL-2005's: the word, the target lemma "
            "or '-', then one bracket column for each target. A props file has no words: paste "
            "them in as the first column."
        )
    return column


def add_props(
    doc: Doc, block: list[Row], columns: Sequence[int], senses: Sequence[str | None]
) -> None:
    """Store one frame for each bracket column; `senses` has an entry for each word."""
    frames = []
    for column in columns:
        spans = _brackets(block, column)
        verbs = [span for span in spans if span[0] == "V"]
        if not verbs:
            raise SmartsubError(f"{block[0][0]}: column {column + 1} has no (V*) span.")
        _, start, end = next((v for v in verbs if any(senses[v[1] : v[2]])), verbs[0])
        arguments = [
            ("C-V" if label == "V" else label, left, right)
            for label, left, right in spans
            if left != start
        ]
        sense = next(filter(None, senses[start:end]), None)
        frames.append(make_frame(doc, (start, end), arguments, sense=sense))
    write_frames(doc, frames)
    set_complete(doc, True)


def _brackets(block: list[Row], column: int) -> list[LabelledSpan]:
    spans = []
    label, start = None, 0
    for i, (where, cells) in enumerate(block):
        match = _CELL.fullmatch(cells[column])
        if match is None or (match[1] and label) or (match[2] and not (match[1] or label)):
            raise SmartsubError(
                f"{where}: {cells[column]!r} in column {column + 1} is not a flat, balanced "
                "bracket such as '(ARG0*', '*' or '*)'."
            )
        if match[1]:
            label, start = match[1], i
        if match[2] and label:
            spans.append((label, start, i + 1))
            label = None
    if label:
        raise SmartsubError(f"{block[start][0]}: ({label} in column {column + 1} is never closed.")
    return spans


def format_props(doc: Doc, frames: Sequence[Frame], *, words: bool) -> str:
    """CoNLL-2005 props. With `words`, word and sense columns come first, and it reads back."""
    blocks = []
    for sentence in get_sentences(doc, unbroken=[frame.extent for frame in frames]):
        own = [frame for frame in frames if frame.predicate.start in sentence.indices]
        own.sort(key=lambda frame: frame.predicate.start)
        numbers, targets = ["-"] * len(sentence), ["-"] * len(sentence)
        for frame in own:
            i = sentence.indices.index(frame.predicate.start)
            if targets[i] != "-":
                raise SmartsubError(f"Two frames share the predicate {frame.predicate.text!r}.")
            lemma, _, number = (frame.sense or "").rpartition(".")
            targets[i] = "_".join((lemma or sentence.words[i].lower()).split())
            if targets[i] == "-" or "*" in targets[i]:
                targets[i] = "_"  # These would be read as no target, or as a bracket.
            numbers[i] = number if lemma else "XX"
        columns = [targets, *(_bracket_column(sentence, frame) for frame in own)]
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
