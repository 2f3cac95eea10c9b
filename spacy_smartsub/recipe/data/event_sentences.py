"""The sentences that have people's events, each with the events whose words lie in it."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ...corpus.formats.marked_events import (
    MarkedText,
    Place,
    read_bionlp,
    read_genia_events,
    read_standoff,
)
from ...corpus.formats.treebanks import locate_words, read_genia, tree_to_doc
from ...storage.files import list_files
from ...text.sentences import get_sentences
from ...text.terms import Range
from ...text.trees import Node
from .tree_sentences import GENIA_TREES

_KEY = "smartsub_events"


@dataclass(frozen=True)
class SentenceEvent:
    """Offsets count the sentence's tokens."""

    trigger: Range
    causes: list[Range]
    themes: list[Range]
    denied: bool
    uncertain: bool


def events_of(doc: Doc) -> list[SentenceEvent]:
    return doc.user_data.get(_KEY, [])


def forget_events(doc: Doc) -> Doc:
    """They are no data that a `.spacy` file can hold."""
    doc.user_data.pop(_KEY, None)
    return doc


def genia_events(data: Path, vocab: Vocab) -> Iterator[tuple[Node, Doc]]:
    """With their syntax trees."""
    for path in list_files(data / "genia-event" / "GENIAcorpus_event", "*.xml"):
        if not (tree_file := data / "genia" / GENIA_TREES / path.name).exists():
            continue
        marked, trees = read_genia_events(path), list(read_genia(tree_file))
        for tree, places in zip(trees, locate_words(marked.text, trees), strict=True):
            if places and events_of(
                doc := _attach(tree_to_doc(tree, vocab, places), places, marked)
            ):
                yield tree, doc


def bionlp_events(data: Path, nlp: Language) -> Iterator[Doc]:
    yield from _sentences(read_bionlp(data / "bionlp", "train"), nlp)


def epigenetics_events(data: Path, nlp: Language) -> Iterator[Doc]:
    paths = list_files(data / "bionlp" / "2011-epi" / "train", "*.txt")
    yield from _sentences(map(read_standoff, paths), nlp)


def _sentences(texts: Iterable[MarkedText], nlp: Language) -> Iterator[Doc]:
    for marked in texts:
        whole = nlp.make_doc(marked.text)
        for sentence in get_sentences(whole):
            places = [(whole[i].idx, whole[i].idx + len(whole[i])) for i in sentence.indices]
            doc = Doc(nlp.vocab, list(sentence.words), list(sentence.spaces))
            if events_of(_attach(doc, places, marked)):
                yield doc


def _attach(doc: Doc, places: Sequence[Place], marked: MarkedText) -> Doc:
    """places: where each of the Doc's tokens stands in the marked text."""
    starts, ends = zip(*places, strict=True)

    def tokens(wanted: Iterable[Place | None]) -> list[Range]:
        ranges = [
            (bisect_left(ends, a + 1), bisect_left(starts, b)) for a, b in filter(None, wanted)
        ]
        return [(start, end) for start, end in ranges if start < end]

    doc.user_data[_KEY] = [
        SentenceEvent(
            trigger,
            tokens(map(marked.place, event.causes)),
            tokens(map(marked.place, event.themes)),
            event.denied,
            event.uncertain,
        )
        for event in marked.events.values()
        for trigger in tokens([event.trigger])
    ]
    return doc
