"""Which column of a CoNLL file holds what."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from ...errors import SmartsubError

# ("file, line N", cells)
Row = tuple[str, list[str]]
_NUMBER = "[0-9]{2,3}|LV"


@dataclass(frozen=True)
class Columns:
    """One sentence. senses: for each word. targets: its predicates. props: their columns."""

    words: list[str]
    senses: list[str | None]
    targets: list[int]
    props: Sequence[int]


Layout = Callable[[list[Row]], Columns]


def find_layout(blocks: Sequence[list[Row]]) -> Layout:
    where, first = blocks[0][0]
    rows = [cells for block in blocks for _, cells in block]

    def is_numbered(column: int) -> bool:
        """By most sentences, so that a damaged one is reported and not taken for another layout."""
        longer = [block for block in blocks if len(block) > 1]
        counted = [block for block in longer if _counts(block[:2], column)]
        return 2 * len(counted) >= len(longer) > 0

    is_comment = first[0] == "#" and bool({"=", "newdoc"} & set(first))
    is_tabular = is_comment or (len(first) >= 10 and re.fullmatch(r"1(-\d+)?", first[0]))
    if is_tabular and not any("*" in cell for cells in rows for cell in cells[3:]):
        name = "CoNLL-2009" if len(first) >= 14 and first[12] in ("Y", "_") else "CoNLL-U"
        raise SmartsubError(
            f"{where}: this is {name}, which marks single words and not spans, and is not read."
        )
    if len(first) >= 8 and (is_numbered(2) or (first[2] == "0" and "*" in first[5])):
        senses = "".join(cells[7] for cells in rows[:500] if len(cells) > 7)
        if len(first) == 8 or "*" in first[8] or "." in senses:
            return _release
        return partial(_ontonotes, has_coreference="*" not in first[-1])
    if is_numbered(1) or is_numbered(2):
        raise SmartsubError(
            f"{where}: has token numbers, but not in a layout that is read. {_KNOWN}"
        )
    word = int(is_numbered(0))
    return partial(_shared_task, word=word, target=_target_column(blocks[0], word))


_KNOWN = (
    "Expected the columns of CoNLL-2012 or of PropBank's releases, or CoNLL-2005's: the word, the "
    "target lemma or '-', then one bracket column for each target. A props file has no words: "
    "paste them in as the first column."
)


def _counts(block: list[Row], column: int) -> bool:
    values = ["".join(cells[column : column + 1]) for _, cells in block]
    return any(values == [str(i + start) for i in range(len(block))] for start in (0, 1))


def _is_bracket(cell: str) -> bool:
    """A name of one word is "(PERSON)", with no star."""
    return ("*" in cell or cell.startswith("(")) and "(V*" not in cell


def _checked(block: list[Row], width: int, stars: Sequence[int]) -> list[list[str]]:
    """The rows of a layout that has a document, a part and a token number before the word."""
    for i, (where, cells) in enumerate(block):
        if (
            len(cells) < width
            or cells[2] != str(i)
            or not all(_is_bracket(cells[c]) for c in stars)
        ):
            raise SmartsubError(
                f"{where}: expected token number {i} and {width} columns or more, laid out as in "
                "the file's first sentence."
            )
    return [cells for _, cells in block]


def _release(block: list[Row]) -> Columns:
    """Document, part, number, word, tag, parse, lemma, roleset, props."""
    rows = _checked(block, 8, [5])
    if any(not re.fullmatch(r"-|.+\.\w+", cells[7]) for cells in rows):
        raise SmartsubError(f"{block[0][0]}: column 8 must hold a roleset such as bind.01, or '-'.")
    senses = [None if cells[7] == "-" else cells[7] for cells in rows]
    # A sentence without predicates has one column of bare stars.
    props = [c for c in range(8, len(rows[0])) if any(cells[c] != "*" for cells in rows)]
    return Columns([c[3] for c in rows], senses, [i for i, s in enumerate(senses) if s], props)


def _ontonotes(block: list[Row], has_coreference: bool) -> Columns:
    """Document, part, number, word, tag, parse, lemma, sense, 3 more, props, coreference."""
    rows = _checked(block, 11 + has_coreference, [10])
    if has_coreference and any("*" in cells[-1] for cells in rows):
        raise SmartsubError(f"{block[0][0]}: lacks the last column, which earlier sentences have.")
    props = range(11, len(rows[0]) - has_coreference)
    # Nouns have a lemma for their word sense too, and a few predicates have no sense.
    targets = [i for i, c in enumerate(rows) if c[7] != "-"]
    if len(targets) < len(props):
        targets = [
            i for i, c in enumerate(rows) if c[7] != "-" or (c[6] != "-" and "(V*" in str(c))
        ]
    return Columns([c[3] for c in rows], [_sense(c[6], c[7]) for c in rows], targets, props)


def _target_column(block: list[Row], word: int) -> int:
    """The last one before the bracket columns."""
    target = len(block[0][1]) - 1
    while target > word and any("*" in cells[target] for _, cells in block):
        target -= 1
    return target


def _shared_task(block: list[Row], word: int, target: int) -> Columns:
    """A token number if `word` is 1; the word, any others, a sense number, the target, props."""
    rows, where = [cells for _, cells in block], block[0][0]
    if _target_column(block, word) != target:
        raise SmartsubError(f"{where}: its columns differ from the first sentence's. {_KNOWN}")
    targets = [i for i, cells in enumerate(rows) if cells[target] != "-"]
    if target <= word or len(targets) != len(rows[0]) - 1 - target:
        raise SmartsubError(f"{where}: the targets do not match the bracket columns. {_KNOWN}")
    if word and not _counts(block, 0):
        raise SmartsubError(f"{where}: its token numbers do not count up, as earlier ones do.")
    if len(rows) > 3 and len({cells[word] for cells in rows}) == 1 and target > word + 2:
        raise SmartsubError(f"{where}: every word would be {rows[0][word]!r}. {_KNOWN}")
    senses = [_sense(c[target], c[target - 1] if target > word + 1 else "-") for c in rows]
    return Columns([c[word] for c in rows], senses, targets, range(target + 1, len(rows[0])))


def _sense(lemma: str, number: str) -> str | None:
    return f"{lemma}.{number}" if lemma != "-" and re.fullmatch(_NUMBER, number) else None
