"""An annotated Doc as an input record, with its annotation as the gold."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from spacy.tokens import Doc, Span

from ..annotation.frames import is_complete
from .records import doc_to_record, place

# Finds a component's gold in an annotated Doc: its spans, or its classes.
GoldReader = Callable[[Doc], Sequence[Span] | Mapping[str, float] | None]


def gold_record(
    doc: Doc,
    *,
    target: str = "srl",
    reader: GoldReader | None = None,
    keep_predictions: bool = False,
) -> dict[str, Any]:
    """An annotated Doc as an input record. Frames that have scores are predictions, not gold."""
    record = doc_to_record(doc)
    if (
        "gold" not in record
        and "frames" in record
        and all(f["score"] is None for f in record["frames"])
    ):
        frames = record.pop("frames")
        record |= {"gold": frames, "gold_complete": is_complete(doc)}
    if not keep_predictions:
        record = {
            key: value for key, value in record.items() if key not in ("frames", "explanations")
        }
    if len(doc) and doc.has_annotation("SENT_START"):
        record["sentence_starts"] = [sentence.start for sentence in doc.sents]
    if "srl_predicates" in doc.spans:
        record["predicates"] = [place(span) for span in doc.spans["srl_predicates"]]
    if doc.ents and target == "srl":
        links = ({"label": e.label_, "kb_id": e.kb_id_, **place(e)} for e in doc.ents)
        record.setdefault("linked_entities", list(links))
    annotation = reader(doc) if reader else None
    if isinstance(annotation, Mapping) or doc._.cats_gold:
        record["gold_cats"] = dict(doc._.cats_gold or annotation)  # type: ignore[arg-type]
    elif (spans := doc.spans.get(f"{target}_gold", annotation)) is not None and target != "srl":
        record["gold_spans"] = [{"label": span.label_, **place(span)} for span in spans]
    return record
