"""spaCy's `.spacy` files."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.tokens import Doc, DocBin
from spacy.vocab import Vocab

from ...errors import SmartsubError
from ...storage.files import list_files, read_bytes
from ...storage.outputs import write_bytes


def read_docbin(path: Path, vocab: Vocab) -> Iterator[Doc]:
    for file in list_files(path, "*.spacy", "*.spacy.*"):
        data = read_bytes(file)
        try:
            yield from DocBin().from_bytes(data).get_docs(vocab)
        except Exception as error:  # zlib, msgpack and spaCy each raise their own.
            raise SmartsubError(f"{file}: not a whole .spacy file ({error}).") from error


def write_docbin(path: Path, docs: Iterable[Doc]) -> None:
    try:
        data = DocBin(docs=docs, store_user_data=True).to_bytes()
    except OverflowError as error:
        raise SmartsubError(f"{path}: cannot hold a number past 64 bits. Quote it.") from error
    write_bytes(path, data)
