"""Reading frames from the bracket columns of CoNLL files."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...annotation.frames import (
    PHRASES_KEY,
    Frame,
    make_frame,
    read_frames,
    set_complete,
    write_frames,
)
from ...errors import SmartsubError
from ...storage.files import read_lines
from ...text.bio import LabelledSpan
from ...text.sentences import set_sentence_starts
from .conll_layouts import Row, find_layout

_SAMPLE = 200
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
        is_comment = (
            line.startswith(("#begin ", "#end "))
            or (line.startswith("#") and not block and not ({"-", "*"} & set(cells) or "*" in line))
            or re.match(r"# \w+ = ", line)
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
    """One Doc a sentence. The first sentences settle the layout, and each is checked against it."""
    blocks = read_blocks(path)
    first = list(islice(blocks, _SAMPLE))
    layout = find_layout(first) if first else None
    for block in chain(first, blocks):
        assert layout is not None
        columns = layout(block)
        if "[WORD]" in columns.words:
            raise SmartsubError(f"{block[0][0]}: a skeleton file, with [WORD] for its words.")
        words = list(map(unescape, columns.words))
        doc = set_sentence_starts(Doc(vocab, words, guess_spaces(words)), [])
        add_props(doc, block, columns.props, columns.senses)
        _check_targets(read_frames(doc), columns.targets, block)
        yield doc


def _check_targets(frames: Sequence[Frame], targets: Sequence[int], block: list[Row]) -> None:
    """The n-th bracket column must mark the n-th target as its verb."""
    if len(frames) != len(targets):
        raise SmartsubError(
            f"{block[0][0]}: {len(targets)} targets, but {len(frames)} bracket columns."
        )
    for frame, i in zip(frames, targets, strict=True):
        verbs = [frame.predicate, *(a.span for a in frame.arguments if a.role == "C-V")]
        if not any(span.start <= i < span.end for span in verbs):
            raise SmartsubError(f"{block[i][0]}: a target, but its column's (V*) lies elsewhere.")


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
