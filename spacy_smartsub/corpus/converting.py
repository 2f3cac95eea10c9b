"""Writing annotated Docs in another format."""

from collections.abc import Iterable
from pathlib import Path

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.frames import read_frames
from ..errors import SmartsubError
from ..storage.outputs import open_output
from .formats.docbin import write_docbin
from .formats.props import format_props
from .gold import gold_record
from .items import format_record


def blank(language: str) -> Language:
    try:
        return spacy.blank(language)
    except ImportError as error:
        raise SmartsubError(f"spaCy cannot tokenise the language {language!r}.") from error


def write_annotated(docs: Iterable[Doc], path: Path, kind: str) -> None:
    """kind: spacy, jsonl, conll or props."""
    if kind == "spacy":
        write_docbin(path, docs)
        return
    with open_output(path) as stream:
        for doc in docs:
            if kind == "jsonl":
                stream.write(format_record(gold_record(doc, keep_predictions=True)))
            else:
                stream.write(format_props(doc, read_frames(doc), words=kind == "conll"))
