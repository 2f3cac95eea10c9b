"""The sentences of the unlabelled articles, for a teacher to label."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from pathlib import Path

from ...corpus.families import find_copies
from ...corpus.formats.marked_events import read_bionlp
from ...corpus.formats.treebanks import craft_articles, tree_words
from ...inputs.reading import read_items
from ...storage.files import list_files, read_lines
from ...text.splitting import sentence_offsets

_SOURCES = ("plos", "pmc-trials")
_LEAST_WORDS, _MOST_CHARACTERS = 3, 450


def article_sentences(data: Path, held_out: list[str], limit: int | None = None) -> list[str]:
    """Each one once, less those that resemble a dev or test sentence of any corpus."""
    texts = list(dict.fromkeys(islice(_sentences(data), limit)))
    copies = find_copies(texts, [*held_out, *scored_prose(data)])
    return [text for i, text in enumerate(texts) if i not in copies]


def _sentences(data: Path) -> Iterator[str]:
    scored = (data / "evidence-inference" / "splits" / "test_article_ids.txt").read_text().split()
    paths = [path for name in _SOURCES for path in list_files(data / name, "*xml")]
    kept = [path for path in paths if path.stem.removeprefix("PMC") not in scored]
    for item in (item for path in kept for item in read_items(path)):
        for block in item.content["text"].split("\n\n") if isinstance(item.content, dict) else ():
            for start, end in pairwise([0, *sentence_offsets(block), len(block)]):
                text = block[start:end].strip()
                if len(re.findall("[a-z]{2,}", text)) >= _LEAST_WORDS:
                    yield from [text] * (len(text) <= _MOST_CHARACTERS)


def scored_prose(data: Path) -> Iterator[str]:
    """The dev and test sentences of CRAFT, BioNLP and Bio AMR."""
    for split in ("dev", "test"):
        for text in (marked.text for marked in read_bionlp(data / "bionlp", split)):
            yield from (text[a:b] for a, b in pairwise([0, *sentence_offsets(text), len(text)]))
        for _, _, trees in craft_articles(data / "craft", split):
            yield from (" ".join(tree_words(tree)) for tree in trees)
    for path in list_files(data / "bio-amr", "*.txt"):
        lines = (line for _, line in read_lines(path) if line.startswith("# ::tok "))
        yield from (re.sub(r"^# ::tok|<[^>]*>|@", "", line) for line in lines)
