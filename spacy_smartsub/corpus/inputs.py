"""Any supported file or folder, as input records or as training Docs."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..annotation.frames import FRAMES_KEY, GOLD_KEY, read_frames, write_frames
from ..errors import SmartsubError
from ..storage.files import list_files
from .formats.conll import read_conll
from .formats.docbin import read_docbin
from .formats.frame_files import read_frame_examples
from .formats.jsonl import Item, read_jsonl, read_text
from .formats.pasbio import read_pasbio
from .formats.xml import parse_xml
from .metadata import OnDrop, get_metadata, refuse, replace_metadata
from .records import doc_to_record, place, record_to_doc

FORMATS = ("jsonl", "spacy", "conll", "pasbio", "frames")
_INPUTS = ("*.txt", "*.jsonl", "*.ndjson", "*.spacy")
_ANNOTATED = ("*.jsonl", "*.ndjson", "*.spacy", "*conll", "*.props", "*.xml")


def input_files(path: Path) -> list[Path]:
    return list_files(path, *_INPUTS)


def read_items(path: Path, *, target: str = "srl") -> Iterator[Item]:
    """Documents to run a pipeline on. Annotation in a `.spacy` file becomes their gold."""
    for file in input_files(path):
        suffix = file.suffix.lower()
        if suffix in (".jsonl", ".ndjson", ".json"):
            yield from read_jsonl(file)
        elif suffix == ".spacy":
            for number, doc in enumerate(read_docbin(file, Vocab()), 1):
                yield Item(f"{file}, document {number}", gold_record(doc, target=target))
        elif suffix in (".xml", ".csv", ".tsv", ".conll", ".pdf", ".docx", ".gz"):
            raise SmartsubError(
                f"{file}: the input must be .txt, .jsonl or .spacy. `smartsub convert` reads "
                "annotated XML and CoNLL."
            )
        else:
            yield from read_text(file)


def gold_record(doc: Doc, *, target: str = "srl", keep_predictions: bool = False) -> dict[str, Any]:
    """An annotated Doc as an input record. Frames that have scores are predictions, not gold."""
    record = doc_to_record(doc)
    if (
        "gold" not in record
        and "frames" in record
        and all(f["score"] is None for f in record["frames"])
    ):
        frames = record.pop("frames")
        record |= {"gold": frames, "gold_complete": doc._.srl_complete}
    if not keep_predictions:
        record = {
            key: value for key, value in record.items() if key not in ("frames", "explanations")
        }
    if len(doc) and doc.has_annotation("SENT_START"):
        record["sentence_starts"] = [sentence.start for sentence in doc.sents]
    if "srl_predicates" in doc.spans:
        record["predicates"] = [place(span) for span in doc.spans["srl_predicates"]]
    if target != "srl":
        entities = doc.ents if doc.has_annotation("ENT_IOB") else None
        usual = [entities, doc.spans.get("sc")][:: 1 if target == "ner" else -1]
        spans = next((s for s in (doc.spans.get(f"{target}_gold"), *usual) if s is not None), None)
        if spans is not None:
            record["gold_spans"] = [{"label": span.label_, **place(span)} for span in spans]
        if cats := doc._.cats_gold or doc.cats:
            record["gold_cats"] = dict(cats)
    return record


def guess_format(path: Path) -> str:
    files = list_files(path, *_ANNOTATED)
    kinds = {
        ".jsonl": "jsonl",
        ".ndjson": "jsonl",
        ".json": "jsonl",
        ".spacy": "spacy",
        ".xml": "xml",
    }
    found = sorted({kinds.get(file.suffix.lower(), "conll") for file in files})
    if len(found) > 1:
        raise SmartsubError(f"{path}: holds {' and '.join(found)} files. Choose one with --from.")
    if found != ["xml"]:
        return found[0]
    for file in files:
        try:
            root = parse_xml(file)
        except SmartsubError:
            continue  # The reader reports it.
        is_propbank = root.find(".//aliases") is not None or root.find(".//rel") is not None
        return "frames" if is_propbank else "pasbio"
    return "pasbio"


def read_annotated(
    path: Path, nlp: Language, *, kind: str | None = None, on_drop: OnDrop = refuse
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
        for file in list_files(path, "*conll", "*.props", "*.txt"):
            yield from read_conll(file, nlp.vocab)
    elif kind == "jsonl":
        for file in list_files(path, "*.jsonl", "*.ndjson"):
            for item in read_jsonl(file):
                record = item.record()
                with item.located():
                    yield _for_training(record_to_doc(record, nlp))
    else:
        raise SmartsubError(f"Unknown format {kind!r}. Choose from {', '.join(FORMATS)}.")


def _for_training(doc: Doc) -> Doc:
    if GOLD_KEY in doc.spans:
        write_frames(doc, read_frames(doc, key=GOLD_KEY), key=FRAMES_KEY)
        del doc.spans[GOLD_KEY]
    stale = ("gold", "gold_complete", "sentence_starts")
    replace_metadata(doc, {k: v for k, v in get_metadata(doc).items() if k not in stale})
    return doc
