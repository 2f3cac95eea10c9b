"""The Stanford Sentiment Treebank's binary split: one `label text` a line, already tokenised."""

from collections.abc import Iterator
from pathlib import Path

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...errors import SmartsubError
from ...storage.files import read_lines


def read_sst(path: Path, vocab: Vocab) -> Iterator[Doc]:
    for where, line in read_lines(path):
        if not line.strip():
            continue
        label, *words = line.split()
        if label not in ("0", "1") or not words:
            raise SmartsubError(f"{where}: expected 0 or 1, a space, and the text.")
        doc = Doc(vocab, words, [True] * (len(words) - 1) + [False])
        doc.cats = {"negative": float(label == "0"), "positive": float(label == "1")}
        yield doc
