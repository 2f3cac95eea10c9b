"""Any annotated file or folder, as Docs to train or test on."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotation.frames import FRAMES_KEY, GOLD_KEY, read_frames, write_frames
from ..errors import SmartsubError
from ..storage.files import list_files
from .formats.conll import read_conll
from .formats.docbin import read_docbin
from .formats.frame_files import read_frame_examples
from .formats.pasbio import read_pasbio
from .formats.xml import parse_xml
from .items import read_jsonl
from .metadata import OnDrop, get_metadata, refuse, replace_metadata
from .records import record_to_doc

FORMATS = ("jsonl", "spacy", "conll", "pasbio", "frames")
_JSONL = ("*.jsonl", "*.ndjson")
_ANNOTATED = (*_JSONL, "*.spacy", "*conll", "*.conllu", "*.props", "*.xml")


def guess_format(path: Path) -> str:
    files = list_files(path, *_ANNOTATED)
    kinds = {
        ".jsonl": "jsonl",
        ".ndjson": "jsonl",
        ".json": "jsonl",
        ".spacy": "spacy",
        ".xml": "xml",
    }
    formats = sorted({kinds.get(file.suffix.lower(), "conll") for file in files})
    if len(formats) > 1:
        raise SmartsubError(f"{path}: holds {' and '.join(formats)} files. Choose one with --from.")
    if formats != ["xml"]:
        return formats[0]
    for file in files:
        try:
            root = parse_xml(file)
        except SmartsubError:
            continue  # The reader reports it.
        is_propbank = root.find(".//aliases") is not None or root.find(".//rel") is not None
        return "frames" if is_propbank else "pasbio"
    return "pasbio"


def read_predicted(path: Path, nlp: Language) -> Iterator[Doc]:
    """Docs with what `smartsub label` found in `doc.spans["srl"]`, whatever gold they carry."""
    if guess_format(path) == "spacy":
        yield from read_docbin(path, nlp.vocab)
        return
    for item in (item for file in list_files(path, *_JSONL) for item in read_jsonl(file)):
        record = item.record()
        with item.located():
            if record.get("frames") is None:
                raise SmartsubError("no 'frames'. `smartsub label --format jsonl` writes them.")
            yield _for_training(record_to_doc({**record, "gold": record["frames"]}, nlp))


def has_predictions(path: Path, kind: str | None = None) -> bool:
    """Whether some document holds a model's frames."""
    if (kind := kind or guess_format(path)) == "spacy":
        frames = (frame for doc in read_docbin(path, Vocab()) for frame in read_frames(doc))
        return any(frame.score is not None for frame in frames)
    files = list_files(path, *_JSONL) if kind == "jsonl" else ()
    return any("frames" in item.record() for file in files for item in read_jsonl(file))


def read_annotated(
    path: Path,
    nlp: Language,
    *,
    kind: str | None = None,
    target: str = "srl",
    on_drop: OnDrop = refuse,
) -> Iterator[Doc]:
    """Docs as training needs them, with the gold in `doc.spans["srl"]`."""
    kind = kind or guess_format(path)
    if kind == "pasbio":
        yield from read_pasbio(path, nlp, on_drop=on_drop)
    elif kind == "frames":
        yield from read_frame_examples(path, nlp.vocab, on_drop=on_drop)
    elif kind == "spacy":
        yield from map(_for_training, read_docbin(path, nlp.vocab))
    elif kind == "conll":
        for file in list_files(path, "*conll", "*.conllu", "*.props", "*.txt"):
            yield from read_conll(file, nlp.vocab)
    elif kind == "jsonl":
        for file in list_files(path, *_JSONL):
            for item in read_jsonl(file):
                record = item.record()
                with item.located():
                    yield _for_training(record_to_doc(record, nlp, target=target))
    else:
        raise SmartsubError(f"Unknown format {kind!r}. Choose from {', '.join(FORMATS)}.")


def _for_training(doc: Doc) -> Doc:
    if GOLD_KEY in doc.spans:
        write_frames(doc, read_frames(doc, key=GOLD_KEY), key=FRAMES_KEY)
        del doc.spans[GOLD_KEY]
    stale = ("gold", "gold_complete", "sentence_starts")
    replace_metadata(doc, {k: v for k, v in get_metadata(doc).items() if k not in stale})
    return doc
