"""Which words of a sentence are scored, and what the candidate table puts in for each."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from ...neural.modes import one_thread
from ...text.inflection import possible_lemmas
from ...text.sentences import Sentence
from ..settings import Settings
from .drawing import Drawn, draw, seeded, shortlist_size
from .encoders import WordClass, WordEncoder, stored_classes
from .grammar import CONTENT_CLASSES, FUNCTION_CLASSES, form_of, match_case, word_class
from .similarity import misfit, module, unit
from .table import CandidateTable, Pool

# "best": the least related. "random": any of the class.
# "drawn": a draw among unrelated ones that agree with the sentence.
Way = Literal["best", "random", "drawn"]


def _known_class(word: str, tags: WordClass) -> WordClass:
    """Taggers take gene names and formulas for symbols or foreign words."""
    if not any(map(str.isalnum, word)):
        return "PUNCT", tags[1]
    if word_class(tags[0]) in CONTENT_CLASSES + FUNCTION_CLASSES:
        return tags
    return ("NOUN", "NN") if any(map(str.isalpha, word)) else ("NUM", "CD")


@dataclass
class Chooser:
    """The table, encoder and tagger come as functions, since many calls need none of them."""

    get_table: Callable[[], CandidateTable]
    get_encoder: Callable[[], WordEncoder]
    get_tagger: Callable[[], WordEncoder]
    # Whether the user chose the table, and so wants its words.
    has_own_table: bool = False
    language: str = "en"

    def __post_init__(self) -> None:
        self._last: tuple[Sentence, WordEncoder, np.ndarray] | None = None

    @cached_property
    def table(self) -> CandidateTable:
        return self.get_table()

    @cached_property
    def encoder(self) -> WordEncoder:
        return self.get_encoder()

    @cached_property
    def tagger(self) -> WordEncoder:
        return self.get_tagger()

    def _vectors(self, sentence: Sentence, encoder: WordEncoder) -> np.ndarray:
        """Encoded alone and on one thread: the best candidates differ by mere rounding noise."""
        last = self._last
        if last is None or last[0] is not sentence or last[1].pipe is not encoder.pipe:
            with one_thread():
                last = self._last = (sentence, encoder, encoder.vectors([sentence]))
        return last[2]

    def word_classes(self, sentence: Sentence) -> list[WordClass]:
        if stored := stored_classes(sentence):
            return stored
        return self.tagger.tag(self._vectors(sentence, self.tagger), [sentence])[0]

    def scored_words(self, sentence: Sentence, scope: str) -> list[int]:
        if scope == "all":
            return list(range(len(sentence)))
        classes = self.word_classes(sentence)
        return [i for i, (pos, _) in enumerate(classes) if word_class(pos) in CONTENT_CLASSES]

    def substitutes(self, sentence: Sentence, settings: Settings, way: Way) -> list[list[str]]:
        """For each word, its substitutes; none for a word that is not scored."""
        classes = self.word_classes(sentence)
        vectors = self._vectors(sentence, self.encoder).astype(np.float64)
        wanted = CONTENT_CLASSES + (FUNCTION_CLASSES if settings.word_scope == "all" else ())
        if settings.word_scope == "all":
            classes = list(map(_known_class, sentence.words, classes))
        return [
            self._choose(sentence, i, tags, vectors[i], settings, way)
            if word_class(tags[0]) in wanted
            else []
            for i, tags in enumerate(classes)
        ]

    def _choose(
        self,
        sentence: Sentence,
        i: int,
        tags: WordClass,
        vector: np.ndarray,
        settings: Settings,
        way: Way,
    ) -> list[str]:
        agree = way == "drawn"
        pool, rows = self._options(self._names(sentence, i), tags, agree=agree)
        if not len(rows):
            return []
        word, count = sentence.words[i], settings.n_samples
        generator = seeded(settings.seed, sentence.words, i)
        if way == "random":
            chosen = generator.permutation(rows)[:count]
        else:
            # Cosine ignores length, so it is taken once and `sum` cannot round apart from `mean`.
            similarity = np.einsum("cw,w->c", pool.directions, unit(vector))
            if settings.similarity == "cosine_module":
                norm, norms = np.linalg.norm(vector[None], axis=1), pool.norms
                if settings.pooling == "sum":
                    norm, norms = norm * self.encoder.count_pieces(word), norms * pool.pieces
                similarity = similarity * module(norm, norms)[0]
            ranked = rows[np.argsort(misfit(similarity[rows], settings.hypothesis), kind="stable")]
            if agree:
                best = ranked[: shortlist_size(count)]
                # What the encoder reads foretells a substitute's effect better than its output.
                inputs = self.encoder.embeddings([pool.words[row] for row in best])
                features = pool.directions[best] if inputs is None else unit(inputs)
                chosen = best[draw(features, count, generator)]
            else:
                chosen = ranked[:count]
        return [Drawn(match_case(pool.words[row], word)) for row in chosen]

    def _names(self, sentence: Sentence, i: int) -> set[str]:
        """A word, and the lemmas by which its other forms are known."""
        word = sentence.words[i].lower()
        lemma = sentence.doc[sentence.indices[i]].lemma_.lower()
        names = {word, lemma or word, self.table.lemmas.get(word, word)}
        return names | set(possible_lemmas(word)) if self.table.language == "en" else names

    def _options(self, names: set[str], tags: WordClass, *, agree: bool) -> tuple[Pool, np.ndarray]:
        """A pool, and its rows that are none of the names, nor a form of one."""
        own_class = word_class(tags[0])
        form = form_of(*tags) if agree and tags[1] else None
        kinds: list[tuple[str | None, str | None]] = [(own_class, form)]
        if form is not None and own_class in FUNCTION_CLASSES:
            # "not" and "are" are alone in their class and tag, but adverbs and verbs share the tag.
            kinds.append((None, form_of("", form)))
        if form == "NNP":
            kinds.append((own_class, "NN"))  # A small table may have no names.
        if form is not None and form not in self.table.forms:
            kinds.append((own_class, None))  # Another tagset, such as a morphologizer's.
        for kind in kinds:
            pool = self.table.pool(*kind)
            allowed = np.ones(len(pool.words), dtype=bool)
            allowed[[row for name in names for row in pool.rows.get(name, ())]] = False
            if allowed.any():
                break
        return pool, np.flatnonzero(allowed)
