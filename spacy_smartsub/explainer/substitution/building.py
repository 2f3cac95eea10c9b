"""Building a candidate table from a corpus, without its tagging mistakes and fragments."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch

from ...errors import SmartsubError
from ...neural.modes import one_thread
from ...runtime.batching import batch_by_length
from ...text.inflection import dictionary_lemmas, is_form, possible_lemmas
from ...text.sentences import Sentence, fits, get_sentences
from .encoders import Text, WordClass, WordEncoder, stored_classes
from .grammar import CONTENT_CLASSES, FUNCTION_CLASSES, OFFENSIVE, word_class
from .table import CandidateTable, Entry

# Words such as "do" in "don't" that a tagger sees as whole, and an English reader does not.
_STUBS = frozenset("ai ca wo sha gon na ta wan nt im ur".split())
_LEADS = {"VB": "to", "VBZ": "it", "VBN": "was", "VBG": "is", "VERB": "they"}
_LEADS |= {"NOUN": "the", "ADJ": "very", "ADV": "acted", "PROPN": "in"}


@dataclass
class _Sum:
    lemma: str
    count: int = 0
    vector: Any = 0.0
    n_vectors: int = 0


Key = tuple[str, str, str]


def build_table(
    docs: Iterable[Doc],
    encoder: WordEncoder,
    *,
    language: str,
    tagger: WordEncoder | None = None,
    min_count: int = 1,
    max_size: int = 20_000,
    within: Collection[str] | None = None,
    names: bool = True,
    quick: bool = False,
) -> CandidateTable:
    """tagger: tags the Docs that have no parts of speech, if `encoder` cannot.
    within: keep only these words. names: whether to keep proper nouns.
    quick: encode only enough of a tagged corpus to give each candidate a vector.
    """
    sums: dict[Key, _Sum] = {}
    read: list[tuple[Sentence, list[tuple[int, Key]]]] = []

    def add_vectors(places: list[tuple[int, Key]], vectors: np.ndarray) -> None:
        for i, key in places:
            sums[key].vector = sums[key].vector + vectors[i].astype(float)
            sums[key].n_vectors += 1

    for sentence, vectors, classes in _read(docs, encoder, tagger, quick):
        words = [word.lower() for word in sentence.words]
        places = [
            (i, (words[i], *tags))
            for i, tags in enumerate(classes)
            if _stands_alone(sentence, i, tags[0])
        ]
        for i, key in places:
            sums.setdefault(key, _Sum(sentence.doc[sentence.indices[i]].lemma_.lower())).count += 1
        if vectors is None:
            read.append((sentence, places))
        else:
            add_vectors(places, vectors)
    by_word: Counter[str] = Counter()
    by_class: Counter[tuple[str, str]] = Counter()
    for (word, part_of_speech, _), total in sums.items():
        by_word[word] += total.count
        by_class[word, part_of_speech] += total.count
    keys = [
        key
        for key, total in sums.items()
        if total.count >= min_count
        and (within is None or key[0] in within)
        and (names or key[1] != "PROPN")
        # A word in a class that it seldom has is a tagging mistake, or would be read as one.
        and by_class[key[:2]] >= 0.6 * by_word[key[0]]
        and total.count >= 0.1 * by_class[key[:2]]
        and (language != "en" or _is_english(*key, count=total.count))
    ]
    keys = sorted(sorted(keys, key=lambda key: (-sums[key].count, key))[:max_size])
    if not keys:
        raise SmartsubError(
            f"The corpus gave no candidates: no whole, tagged word occurs {min_count}+ times."
        )
    needed = _covering(read, {key for key in keys if not sums[key].n_vectors})
    for batch in batch_by_length([len(sentence) for sentence, _ in needed]):
        for i, vectors in zip(batch, _encode(encoder, [needed[i][0] for i in batch]), strict=True):
            add_vectors(needed[i][1], vectors)
    entries = [
        Entry(
            word,
            sums[word, pos, tag].lemma or (_lemma(word, pos) if language == "en" else word),
            pos,
            tag,
            sums[word, pos, tag].count,
            encoder.count_pieces(word),
        )
        for word, pos, tag in keys
    ]
    return CandidateTable(
        entries,
        np.stack([sums[key].vector / sums[key].n_vectors for key in keys]),
        language=language,
        encoder=encoder.name,
        fingerprint=encoder.fingerprint(),
    )


def renew_vectors(table: CandidateTable, encoder: WordEncoder) -> CandidateTable:
    """The table's words and classes, with another encoder's vectors.

    The corpus is gone, so each word is read behind one word that shows its class.
    """
    leads = [
        _LEADS.get(entry.tag[:3], _LEADS.get(entry.part_of_speech, "and"))
        for entry in table.entries
    ]
    texts = [
        Text([lead, e.word], [True, False]) for lead, e in zip(leads, table.entries, strict=True)
    ]
    with one_thread():
        vectors = np.concatenate([encoder.vectors(some)[1::2] for some in minibatch(texts, 500)])
    fields = {"language": table.language, "shipped": table.shipped, "encoder": encoder.name}
    return CandidateTable(table.entries, vectors, fingerprint=encoder.fingerprint(), **fields)  # type: ignore[arg-type]


def _covering(read: list[Any], lacking: set[Key]) -> list[Any]:
    """A few of the sentences that hold every lacking key between them."""
    chosen = []
    for wanted in (6, 4, 3, 2, 1):
        for sentence, places in read:
            if len(new := lacking.intersection(key for _, key in places)) >= wanted:
                chosen.append((sentence, places))
                lacking -= new
    return chosen


def _encode(encoder: WordEncoder, batch: list[Sentence]) -> list[np.ndarray]:
    return np.split(encoder.vectors(batch), np.cumsum([len(sentence) for sentence in batch])[:-1])


def _read(
    docs: Iterable[Doc], encoder: WordEncoder, tagger: WordEncoder | None, quick: bool
) -> Iterator[tuple[Sentence, np.ndarray | None, list[WordClass]]]:
    sentences = (sentence for doc in docs for sentence in get_sentences(doc) if fits(sentence))
    for chunk in minibatch(sentences, 1000):
        for indices in batch_by_length([len(sentence) for sentence in chunk]):
            batch = [chunk[i] for i in indices]
            classes = [stored_classes(sentence) or [] for sentence in batch]
            if quick and all(classes):
                yield from zip(batch, [None] * len(batch), classes, strict=True)
                continue
            vectors = _encode(encoder, batch)
            if not all(classes):
                if encoder.can_tag or tagger is None:
                    guessed = encoder.tag(np.concatenate(vectors), batch)
                else:
                    guessed = tagger.tag(tagger.vectors(batch), batch)
                classes = [stored or other for stored, other in zip(classes, guessed, strict=True)]
            yield from zip(batch, vectors, classes, strict=True)


def _stands_alone(sentence: Sentence, i: int, part_of_speech: str) -> bool:
    word = sentence.words[i]
    if word_class(part_of_speech) not in (*CONTENT_CLASSES, *FUNCTION_CLASSES):
        return False
    is_number = part_of_speech == "NUM" and word.isdecimal() and len(word) <= 2
    is_word = word.replace("_", "").replace(" ", "").isalpha()
    if not (is_word or is_number) or (word.isupper() and len(word) > 1):
        return False
    before = sentence.words[i - 1] if i and not sentence.spaces[i - 1] else ""
    after = sentence.words[i + 1] if i + 1 < len(sentence) and not sentence.spaces[i] else ""
    return "-" not in (before, after) and after != "n't"


def _is_english(word: str, part_of_speech: str, tag: str, *, count: int) -> bool:
    if not word.isascii() or word in _STUBS or OFFENSIVE & set(possible_lemmas(word)):
        return False
    if part_of_speech == "PROPN":
        return tag == "NNP" and len(word) > 3 and count >= 5 and not dictionary_lemmas(word)
    if part_of_speech in CONTENT_CLASSES:
        return len(word) > 2 and is_form(word, part_of_speech=part_of_speech, tag=tag)
    return count >= 8 and (len(word) > 1 or word == "a" or word.isdecimal())


def _lemma(word: str, part_of_speech: str) -> str:
    return dictionary_lemmas(word).get(part_of_speech, (word,))[0]
