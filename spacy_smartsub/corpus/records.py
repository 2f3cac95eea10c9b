"""Docs as JSON Lines records, and back."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from .. import limits
from ..annotation.explanation import read_records
from ..annotation.frames import (
    FRAMES_KEY,
    GOLD_KEY,
    NOT_PREDICATES_KEY,
    PREDICATES_KEY,
    Frame,
    is_complete,
    make_frame,
    read_frames,
    set_complete,
    write_frames,
)
from ..annotation.roles import INVENTORIES
from ..errors import SmartsubError, check_format
from ..text.sentences import set_sentence_starts
from .fields import get, locate_span
from .metadata import get_metadata, set_metadata

FORMAT = 1
# The keys that are written afresh. All others pass through.
_OWN = ("format", "text", "words", "spaces", "frames", "explanations")


def doc_to_record(doc: Doc) -> dict[str, Any]:
    """`frames` are those in `doc.spans["srl"]`, and `gold` those in `doc.spans["srl_gold"]`."""
    record = {"format": FORMAT, **get_metadata(doc), "text": doc.text}
    record["words"] = [token.text for token in doc]
    if FRAMES_KEY in doc.spans:
        record["frames"] = [_frame(frame) for frame in read_frames(doc)]
    if GOLD_KEY in doc.spans and "gold" not in record:
        record["gold"] = [_frame(frame) for frame in read_frames(doc, key=GOLD_KEY)]
        record["gold_complete"] = is_complete(doc)
    if doc._.smartsub is not None:
        record["explanations"] = read_records(doc)
    return record


def place(span: Span) -> dict[str, Any]:
    chars = {"start_char": span.start_char, "end_char": span.end_char}
    return {"start": span.start, "end": span.end, **chars, "text": span.text}


def _frame(frame: Frame) -> dict[str, Any]:
    arguments = [
        {"role": a.role, **place(a.span), "description": a.description, "score": a.score}
        for a in frame.arguments
    ]
    roleset: dict[str, Any] = {"sense": frame.sense, "inventory": frame.inventory}
    roleset |= {"lemma": frame.lemma, "auxiliary": frame.auxiliary}
    return {**place(frame.predicate), **roleset, "score": frame.score, "arguments": arguments}


def record_to_doc(record: Mapping[str, Any], nlp: Language, *, target: str = "srl") -> Doc:
    """A Doc to run a pipeline on, with the record's gold in place. Predictions are ignored.

    target: the component that `gold_spans` is the gold of.
    """
    check_format(record.get("format", FORMAT), FORMAT, "the record")
    doc, tokens = _tokenise(get(record, "text", str), get(record, "words", list), nlp)
    metadata = {key: value for key, value in record.items() if key not in _OWN}

    # Without `words`, the writer may or may not have counted odd whitespace as tokens.
    spaces = (token.i for token in doc if token.is_space and record.get("words") is None)
    first_space = next(spaces, len(doc))

    def locate(item: Any, label: str) -> tuple[int, int]:
        start, end = locate_span(item, label, doc, tokens)
        if end > first_space and _is_bare(item):
            raise SmartsubError(
                f"the whitespace at character {doc[first_space].idx} is a token, which makes the "
                f"offsets of {label} ambiguous. Give 'words', or the span's 'text'."
            )
        return start, end

    def spans(key: str, label_key: str | None) -> list[Span]:
        found = []
        for item in get(record, key, list):
            label = get(item, label_key, str, required=True) if label_key else "V"
            roleset = ":".join(get(item, name, str) or "" for name in ("inventory", "sense"))
            found.append(Span(doc, *locate(item, label), label, kb_id=roleset.removeprefix(":")))
        return found

    if get(record, "gold", list) is not None:
        frames = []
        for item in record["gold"]:
            inventory = get(item, "inventory", str) or "propbank"
            if inventory not in INVENTORIES:
                raise SmartsubError(f"unknown inventory {inventory!r}. Choose from {INVENTORIES}.")
            parts = [
                (get(a, "role", str, required=True), a) for a in get(item, "arguments", list) or ()
            ]
            arguments = [(role, *locate(a, f"argument {role}")) for role, a in parts]
            predicate, sense = locate(item, "a predicate"), get(item, "sense", str)
            frames.append(make_frame(doc, predicate, arguments, sense=sense, inventory=inventory))
        write_frames(doc, frames, key=GOLD_KEY)
        set_complete(doc, bool(get(record, "gold_complete", bool)))
    if get(record, "predicates", list) is not None:
        doc.spans[PREDICATES_KEY] = spans("predicates", None)
    if (idle := get(record, "not_predicates", list)) is not None:
        doc.spans[NOT_PREDICATES_KEY] = [doc[slice(*locate(i, "a non-predicate"))] for i in idle]
    if get(record, "gold_spans", list) is not None and target != "srl":
        doc.spans[f"{target}_gold"] = spans("gold_spans", "label")
    if cats := get(record, "gold_cats", dict):
        if not all(isinstance(value, int | float) for value in cats.values()):
            raise SmartsubError("'gold_cats' must map each class to a number from 0 to 1.")
        doc._.cats_gold = cats
    if (starts := get(record, "sentence_starts", list)) is not None:
        if not all(type(i) is int and 0 <= i < len(tokens) for i in starts):
            raise SmartsubError(f"'sentence_starts' must hold token offsets below {len(tokens)}.")
        set_sentence_starts(doc, [tokens[i] for i in starts])
    if len(tokens) < len(doc):
        metadata = _renumber(metadata, tokens)
    set_metadata(doc, **metadata)
    return doc


def _is_bare(item: Any) -> bool:
    """Whether a span has token offsets, and no text to check them by."""
    return isinstance(item, Mapping) and item.get("start") is not None and item.get("text") is None


def _tokenise(text: str | None, words: list[Any] | None, nlp: Language) -> tuple[Doc, list[int]]:
    """RETURNS: the Doc, and the token of each word; whitespace may add tokens between them."""
    if words is not None and not all(isinstance(word, str) and word for word in words):
        raise SmartsubError("'words' must be a list of strings, none of them empty.")
    if text is None and words is None:
        raise SmartsubError("the record has no 'text'.")
    text = " ".join(words or ()) if text is None else text
    if len(text) > limits.MAX_DOCUMENT_CHARACTERS:
        raise SmartsubError(
            f"the text has {len(text):,} characters, past the limit of "
            f"{limits.MAX_DOCUMENT_CHARACTERS:,}. Split it into documents."
        )
    if words is None:
        doc = nlp.make_doc(text)
        return doc, list(range(len(doc)))
    pieces: list[str] = []
    spaces: list[bool] = []
    tokens, position = [], 0
    for word in [*words, ""]:
        start = text.find(word, position) if word else len(text)
        gap = text[position:start]
        if start < 0 or gap.strip():
            raise SmartsubError(
                f"'words' do not spell 'text': at character {position} the next word is "
                f"{word!r}, but the text goes on {text[position : position + 20]!r}."
            )
        if pieces and gap.startswith(" "):
            spaces[-1], gap = True, gap[1:]
        for piece in filter(None, (gap, word)):
            pieces.append(piece)
            spaces.append(False)
        tokens.append(len(pieces) - 1)
        position = start + len(word)
    return Doc(nlp.vocab, pieces, spaces), tokens[:-1]


def _renumber(metadata: dict[str, Any], tokens: Sequence[int]) -> dict[str, Any]:
    """Move the offsets that pass through onto the tokens that will be written."""

    def move(item: Any) -> Any:
        if isinstance(item, str):
            return item
        moved = dict(item)
        if item.get("start") is not None:
            moved |= {"start": tokens[int(item["start"])], "end": tokens[int(item["end"]) - 1] + 1}
        if item.get("arguments"):
            moved["arguments"] = list(map(move, item["arguments"]))
        return moved

    result = dict(metadata)
    for key in ("gold", "gold_spans", "predicates", "not_predicates"):
        try:
            result |= {key: [move(item) for item in metadata[key]]} if metadata.get(key) else {}
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            raise SmartsubError(f"{key!r} has an item without valid token offsets.") from None
    if metadata.get("sentence_starts"):
        result["sentence_starts"] = [tokens[i] for i in metadata["sentence_starts"]]
    return result
