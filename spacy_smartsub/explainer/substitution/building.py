"""Building a candidate table from a corpus, without its tagging mistakes and fragments."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from spacy.tokens import Doc
from spacy.util import minibatch

from ...errors import SmartsubError
from ...runtime.batching import batch_by_length
from ...text.inflection import dictionary_lemmas, is_form, possible_lemmas
from ...text.sentences import Sentence, fits, get_sentences
from .encoders import WordClass, WordEncoder, stored_classes
from .grammar import CONTENT_CLASSES, FUNCTION_CLASSES, word_class
from .table import CandidateTable, Entry

# Users read the substitutes, and show them to others.
_OFFENSIVE = frozenset(
    "ass asshole bastard bitch crap crappy cunt damn dick fag fuck fucking nigger piss rape "
    "retard retarded shit shitty slut suck whore".split()
)
# Words such as "do" in "don't" that a tagger sees as whole, and an English reader does not.
_STUBS = frozenset("ai ca wo sha gon na ta wan nt im ur".split())


@dataclass
class _Sum:
    lemma: str
    vector: np.ndarray
    count: int = 0


def build_table(
    docs: Iterable[Doc],
    encoder: WordEncoder,
    *,
    language: str,
    tagger: WordEncoder | None = None,
    min_count: int = 1,
    max_size: int = 20_000,
) -> CandidateTable:
    """tagger: tags the Docs that have no parts of speech, if `encoder` cannot."""
    sums: dict[tuple[str, str, str], _Sum] = {}
    for sentence, vectors, classes in _read(docs, encoder, tagger):
        for i, (part_of_speech, tag) in enumerate(classes):
            if _stands_alone(sentence, i, part_of_speech):
                word, lemma = sentence.words[i].lower(), sentence.doc[sentence.indices[i]].lemma_
                total = sums.setdefault(
                    (word, part_of_speech, tag), _Sum(lemma.lower(), np.zeros(vectors.shape[1]))
                )
                total.vector += vectors[i]
                total.count += 1
    by_word: Counter[str] = Counter()
    by_class: Counter[tuple[str, str]] = Counter()
    for (word, part_of_speech, _), total in sums.items():
        by_word[word] += total.count
        by_class[word, part_of_speech] += total.count
    keys = [
        key
        for key, total in sums.items()
        if total.count >= min_count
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
    vectors = np.stack([sums[key].vector / sums[key].count for key in keys])
    return CandidateTable(
        entries, vectors, language=language, encoder=encoder.name, fingerprint=encoder.fingerprint()
    )


def _read(
    docs: Iterable[Doc], encoder: WordEncoder, tagger: WordEncoder | None
) -> Iterator[tuple[Sentence, np.ndarray, list[WordClass]]]:
    sentences = (sentence for doc in docs for sentence in get_sentences(doc) if fits(sentence))
    for chunk in minibatch(sentences, 1000):
        for indices in batch_by_length([len(sentence) for sentence in chunk]):
            batch = [chunk[i] for i in indices]
            lengths = [len(sentence) for sentence in batch]
            vectors = encoder.vectors(batch)
            classes = [stored_classes(sentence) or [] for sentence in batch]
            if not all(classes):
                if encoder.can_tag or tagger is None:
                    found = encoder.tag(vectors, batch)
                else:
                    found = tagger.tag(tagger.vectors(batch), batch)
                classes = [own or other for own, other in zip(classes, found, strict=True)]
            yield from zip(batch, np.split(vectors, np.cumsum(lengths)[:-1]), classes, strict=True)


def _stands_alone(sentence: Sentence, i: int, part_of_speech: str) -> bool:
    word = sentence.words[i]
    if word_class(part_of_speech) not in (*CONTENT_CLASSES, *FUNCTION_CLASSES):
        return False
    if not word.replace("_", "").replace(" ", "").isalpha() or (word.isupper() and len(word) > 1):
        return False
    before = sentence.words[i - 1] if i and not sentence.spaces[i - 1] else ""
    after = sentence.words[i + 1] if i + 1 < len(sentence) and not sentence.spaces[i] else ""
    return "-" not in (before, after) and after != "n't"


def _is_english(word: str, part_of_speech: str, tag: str, *, count: int) -> bool:
    if not word.isascii() or word in _STUBS or _OFFENSIVE & set(possible_lemmas(word)):
        return False
    if part_of_speech == "PROPN":
        return tag == "NNP" and len(word) > 3 and count >= 5 and not dictionary_lemmas(word)
    if part_of_speech in CONTENT_CLASSES:
        return len(word) > 2 and is_form(word, part_of_speech=part_of_speech, tag=tag)
    return count >= 8 and (len(word) > 1 or word == "a")


def _lemma(word: str, part_of_speech: str) -> str:
    return dictionary_lemmas(word).get(part_of_speech, (word,))[0]
