"""Docs as JSON Lines records, and back."""

from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.util import filter_spans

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
from ..errors import SmartsubError, check_format
from ..text.sentences import set_sentence_starts
from .locating import locate_span
from .metadata import get_metadata, set_metadata
from .record_schema import GivenFrame, GivenSpan, InputRecord, Located, parse

FORMAT = 1
# A pair of texts is one Doc: the first, a gap, and from the character under this key, the second.
PAIR_KEY, PAIR_GAP = "pair_start_char", "\n\n"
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
    roleset |= {"lemma": frame.lemma, "auxiliary": frame.auxiliary, "status": frame.status}
    roleset |= {"status_is_inferred": True} if frame.status_is_inferred else {}
    return {**place(frame.predicate), **roleset, "score": frame.score, "arguments": arguments}


def record_to_doc(record: Mapping[str, Any], nlp: Language, *, target: str = "srl") -> Doc:
    """A Doc to run a pipeline on, with the record's gold in place. Predictions are ignored.

    target: the component that `gold_spans` is the gold of.
    """
    check_format(record.get("format", FORMAT), FORMAT, "the record")
    record = record if target == "srl" else _join_pair(record)
    given = parse(InputRecord, record)
    doc, tokens = _tokenise(given.text, given.words, nlp)
    if given.linked_entities and given.words is None and given.gold is None:
        doc = _split_at_entities(doc, given.linked_entities)
        tokens = list(range(len(doc)))
    metadata = {key: value for key, value in record.items() if key not in _OWN}

    # Without `words`, the writer may or may not have counted odd whitespace as tokens.
    spaces = (token.i for token in doc if token.is_space and given.words is None)
    first_space = next(spaces, len(doc))

    def locate(item: Located, label: str) -> tuple[int, int]:
        start, end = locate_span(item, label, doc, tokens)
        if end > first_space and item.start is not None and item.text is None:
            raise SmartsubError(
                f"the whitespace at character {doc[first_space].idx} is a token, which makes the "
                f"offsets of {label} ambiguous. Give 'words', or the span's 'text'."
            )
        return start, end

    def frame(item: GivenFrame) -> Frame:
        arguments = [(a.role, *locate(a, f"argument {a.role}")) for a in item.arguments or ()]
        return make_frame(
            doc,
            locate(item, "a predicate"),
            arguments,
            sense=item.sense,
            inventory=item.inventory or "propbank",
            status=None if item.status_is_inferred else item.status,
        )

    def predicate(item: GivenFrame) -> Span:
        roleset = f"{item.inventory or ''}:{item.sense or ''}".removeprefix(":")
        return Span(doc, *locate(item, "V"), "V", kb_id=roleset)

    def labelled(item: GivenSpan) -> Span:
        return Span(doc, *locate(item, item.label), item.label, kb_id=item.kb_id or "")

    if given.gold is not None:
        write_frames(doc, map(frame, given.gold), key=GOLD_KEY)
        set_complete(doc, bool(given.gold_complete))
    if given.predicates is not None:
        doc.spans[PREDICATES_KEY] = list(map(predicate, given.predicates))
    if given.not_predicates is not None:
        places = (locate(item, "a non-predicate") for item in given.not_predicates)
        doc.spans[NOT_PREDICATES_KEY] = [doc[start:end] for start, end in places]
    if given.gold_spans is not None and target != "srl":
        doc.spans[f"{target}_gold"] = list(map(labelled, given.gold_spans))
    # Entities that are set already would be taken for another target's own.
    if given.linked_entities and target == "srl":
        doc.set_ents(filter_spans(map(labelled, given.linked_entities)), default="unmodified")
    if given.gold_cats:
        doc._.cats_gold = given.gold_cats
    if (starts := given.sentence_starts) is not None:
        if not all(0 <= i < len(tokens) for i in starts):
            raise SmartsubError(f"'sentence_starts' must hold token offsets below {len(tokens)}.")
        set_sentence_starts(doc, [tokens[i] for i in starts])
    if len(tokens) < len(doc):
        metadata = _renumber(metadata, tokens)
    set_metadata(doc, **metadata)
    return doc


def _join_pair(record: Mapping[str, Any]) -> Mapping[str, Any]:
    """The gold spans of a pair lie in its second text, and their offsets count from there."""
    keys = ("text", "text_pair") if record.get("text") is not None else ("question", "context")
    first, second = map(record.get, keys)
    if first is None or second is None or PAIR_KEY in record:
        return record
    if not (
        isinstance(first, str) and isinstance(second, str) and first.strip() and second.strip()
    ):
        raise SmartsubError(f"{keys[0]!r} and {keys[1]!r} must both be text, and not empty.")
    start, joined = len(first) + len(PAIR_GAP), {k: v for k, v in record.items() if k not in keys}
    spans = []
    for span in parse(InputRecord, {"gold_spans": record.get("gold_spans")}).gold_spans or ():
        if span.start_char is None and span.text and second.count(span.text) == 1:
            span.start_char, span.end_char = (
                (place := second.index(span.text)),
                place + len(span.text),
            )
        if span.start_char is not None and span.end_char is not None:
            span.start_char, span.end_char = span.start_char + start, span.end_char + start
        spans.append(span.model_dump(exclude_none=True))
    joined |= {"gold_spans": spans} if spans else {}
    return {**joined, "text": first + PAIR_GAP + second, PAIR_KEY: start}


def _split_at_entities(doc: Doc, entities: Sequence[Located]) -> Doc:
    """An entity may be part of a token, as "p53" is of "p53-/-"."""
    edges = {edge for entity in entities for edge in (entity.start_char, entity.end_char)}
    words, spaces = [], []
    for token in doc:
        cuts = [i for i in range(1, len(token)) if token.idx + i in edges]
        words += [token.text[a:b] for a, b in pairwise([0, *cuts, len(token)])]
        spaces += [False] * len(cuts) + [bool(token.whitespace_)]
    return doc if len(words) == len(doc) else Doc(doc.vocab, words, spaces)


def _tokenise(text: str | None, words: list[str] | None, nlp: Language) -> tuple[Doc, list[int]]:
    """RETURNS: the Doc, and the token of each word; whitespace may add tokens between them."""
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
