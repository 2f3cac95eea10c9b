"""Turning a batch of encoded sentences into frames."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc, Span

from ..annotation.frames import (
    PREDICATES_KEY,
    STATUSES,
    Argument,
    Frame,
    current_spans,
    parse_roleset,
)
from ..annotation.roles import describe_role
from ..errors import SmartsubError
from ..text.parts import Part
from ..text.sentences import Sentence
from .batch import Query
from .inference import Reading, Tagged
from .labels import PREDICATE_TAGS, Labels, check_inventory

# Sense -> role -> description.
Descriptions = Mapping[str, Mapping[str, str]]


@dataclass
class _Predicate:
    sentence: int
    start: int
    end: int
    inventory: str | None = None
    sense: str | None = None


def named_predicates(doc: Doc) -> list[Span] | None:
    """The predicates that the caller named, or None to have them found."""
    if PREDICATES_KEY not in doc.spans:
        return None
    spans = {(span.start, span.end): span for span in current_spans(doc.spans[PREDICATES_KEY])}
    for span in spans.values():
        if not Sentence.from_range(doc, span.start, span.end).words:
            raise SmartsubError(f"The named predicate at token {span.start} is only whitespace.")
    return [spans[key] for key in sorted(spans)]


def label_sentences(
    parts: Sequence[Part],
    named: Sequence[Sequence[Span] | None],
    reading: Reading,
    labels: Labels,
    *,
    domain: str,
    descriptions: Descriptions,
) -> list[list[Frame]]:
    """named: for each sentence, its Doc's named predicates. RETURNS: each sentence's frames."""
    predicate_tags, sentences = reading.predicates(), [part.sentence for part in parts]
    predicates = [
        predicate
        for i, sentence in enumerate(sentences)
        for predicate in _find_predicates(i, sentence, named[i], predicate_tags[i])
        if sentence.indices[predicate.start] in parts[i].core
    ]
    queries, senses = _choose_senses(predicates, reading, labels, domain)
    frames: list[list[Frame]] = [[] for _ in sentences]
    for query, sense, decoded in zip(queries, senses, reading.frames(queries), strict=True):
        sentence = sentences[query.sentence]
        described = descriptions.get(sense or "", {}) if query.inventory == "propbank" else {}
        chosen = _chosen(decoded.probabilities, decoded.tags)
        arguments = [
            Argument(
                Span(sentence.doc, *sentence.to_tokens(start, end), role),
                role,
                described.get(role) or describe_role(role, sense=sense, inventory=query.inventory),
                _mean(chosen[start:end]),
            )
            for role, start, end in labels.argument_tags.spans(decoded.tags)
        ]
        verb_tags = PREDICATE_TAGS.encode(
            [("V", 0, query.end - query.start)], query.end - query.start
        )
        frames[query.sentence].append(
            Frame(
                Span(sentence.doc, *sentence.to_tokens(query.start, query.end), "V"),
                sense,
                query.inventory,
                arguments,
                _mean(
                    _chosen(predicate_tags[query.sentence][0][query.start : query.end], verb_tags)
                ),
            ).with_status(STATUSES[decoded.statuses.argmax()] if labels.knows_status else None)
        )
    return frames


def find_queries(reading: Reading, labels: Labels, domain: str) -> list[Query]:
    """The predicates that the model finds by itself, each with its roleset."""
    places = [
        (i, start, end)
        for i, (_, tags) in enumerate(reading.predicates())
        for _, start, end in PREDICATE_TAGS.spans(tags)
    ]
    return choose_queries(places, reading, labels, domain)


def choose_queries(
    places: Sequence[tuple[int, int, int]], reading: Reading, labels: Labels, domain: str
) -> list[Query]:
    """The roleset that the model picks for each (sentence, start, end)."""
    if not (predicates := [_Predicate(*place) for place in places]):
        return []
    return _choose_senses(predicates, reading, labels, domain)[0]


def _choose_senses(
    predicates: Sequence[_Predicate], reading: Reading, labels: Labels, domain: str
) -> tuple[list[Query], list[str | None]]:
    batch, word_classes = reading.batch, reading.word_classes
    contexts = [{word.lower() for word in text.words} for text in batch.texts]
    inventories, candidates = [], []
    for p in predicates:
        word = batch.spell(p.sentence, p.start, p.end)
        part_of_speech = word_classes[p.sentence][batch.main_word(p.sentence, p.start, p.end)][0]
        inventories.append(p.inventory or _choose_inventory(word, part_of_speech, labels, domain))
        candidates.append(labels.candidates(word, inventories[-1], contexts[p.sentence]))
    best = reading.senses([(p.sentence, p.start, p.end) for p in predicates], candidates)
    senses = [
        p.sense or labels.senses[index].partition(":")[2] or None
        for p, index in zip(predicates, best, strict=True)
    ]
    queries = [
        Query(p.sentence, p.start, p.end, inventory, labels.index_of(inventory, sense))
        for p, inventory, sense in zip(predicates, inventories, senses, strict=True)
    ]
    return queries, senses


def _find_predicates(
    index: int, sentence: Sentence, named: Sequence[Span] | None, tagged: Tagged
) -> list[_Predicate]:
    if named is None:
        return [_Predicate(index, start, end) for _, start, end in PREDICATE_TAGS.spans(tagged[1])]
    predicates = []
    for span in named:
        start, end = sentence.to_words(span.start, span.end)
        if start < end:
            inventory, sense = parse_roleset(span.kb_id_)
            inventory = inventory and check_inventory(inventory)
            predicates.append(_Predicate(index, start, end, inventory, sense))
    return predicates


def _choose_inventory(word: str, part_of_speech: str, labels: Labels, domain: str) -> str:
    if len(labels.inventories) == 1:
        return labels.inventories[0]
    # Participles are often tagged as adjectives: "the truncated protein".
    is_verb = part_of_speech in ("VERB", "AUX", "") or word.lower().endswith("ed")
    if domain == "biomedical" and is_verb and labels.candidates(word, "pasbio", ()):
        return "pasbio"
    return "propbank"


def _chosen(probabilities: np.ndarray, tags: np.ndarray) -> list[float]:
    return probabilities[np.arange(len(tags)), tags].tolist()


def _mean(probabilities: Sequence[float]) -> float:
    return round(sum(probabilities) / len(probabilities), 6)
