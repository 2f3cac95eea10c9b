"""Findings from whole articles, each labelled as right and worth having or not.

A language model read each row beside its sentence, so these are model-labelled. The file holds no
text: a line names an article and the digest of a paragraph, then the digests of its claims. Each of
those ends in its verdict. None is from Evidence Inference's test articles.
"""

import zlib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ...extraction.claims import Claim
from ...extraction.events import Statement
from ...inputs.reading import read_items
from ...storage.files import list_files, read_lines
from ...text.sections import part_at

_LABELS = Path(__file__).with_name("judged_rows.txt")


@dataclass(frozen=True)
class JudgedParagraph:
    """part: of its article. verdicts: by `claim_digest`."""

    text: str
    part: str | None
    verdicts: dict[str, int]


def digest(*texts: str) -> str:
    return f"{zlib.crc32('|'.join(texts).encode()):08x}"


def claim_digest(claim: Claim, statement: Statement) -> str:
    """A claim whose terms change loses its label, which was about those terms."""
    cause = claim.cause.text if claim.cause else ""
    return digest(statement.trace["sentence"], claim.word.text, cause, claim.target.text)


def read_judged(data: Path) -> Iterator[JudgedParagraph]:
    labels: defaultdict[str, dict[str, dict[str, int]]] = defaultdict(dict)
    for _, line in read_lines(_LABELS):
        article, paragraph, *claims = line.split()
        labels[article][paragraph] = {claim[:-1]: int(claim[-1]) for claim in claims}
    paths = [path for name in ("plos", "pmc-trials") for path in list_files(data / name, "*xml")]
    for path in (path for path in paths if path.stem in labels):
        (record,), end = (item.content for item in read_items(path)), -2
        assert isinstance(record, dict)
        for text in record["text"].split("\n\n"):
            end += len(text) + 2
            if verdicts := labels[path.stem].pop(digest(text), None):
                part = part_at(record.get("section_starts", ()), end - 1)
                yield JudgedParagraph(text, part, verdicts)
