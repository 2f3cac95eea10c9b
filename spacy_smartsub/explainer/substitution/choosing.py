"""Which words of a sentence are scored, and what stands in for each."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...neural.encoding import one_thread
from ...text.inflection import possible_lemmas
from ...text.sentences import Sentence
from ..settings import Settings
from .drawing import draw, shortlist_size
from .encoders import WordClass, WordEncoder, stored_classes
from .grammar import CONTENT_CLASSES, FUNCTION_CLASSES, form_of, match_case, word_class
from .similarity import misfit, module, unit
from .table import CandidateTable, Pool


@dataclass
class Chooser:
    """The table, encoder and tagger come as functions, since many calls need none of them."""

    get_table: Callable[[], CandidateTable]
    get_encoder: Callable[[], WordEncoder]
    get_tagger: Callable[[], WordEncoder]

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

    def substitutes(self, sentence: Sentence, settings: Settings) -> list[list[str]]:
        """For each word, its substitutes; none for a word that is not scored."""
        classes = self.word_classes(sentence)
        vectors = self._vectors(sentence, self.encoder).astype(np.float64)
        wanted = CONTENT_CLASSES + (FUNCTION_CLASSES if settings.scope == "all" else ())
        return [
            self._choose(sentence, i, classes[i], vectors[i], settings)
            if word_class(classes[i][0]) in wanted
            else []
            for i in range(len(sentence))
        ]

    def _choose(
        self, sentence: Sentence, i: int, found: WordClass, vector: np.ndarray, settings: Settings
    ) -> list[str]:
        agree = settings.method in ("smart", "shapley")
        pool, rows = self._options(sentence, i, found, agree=agree)
        if not len(rows):
            return []
        word, count = sentence.words[i], settings.n_samples
        seed = hashlib.sha256(json.dumps([settings.seed, sentence.words, i]).encode()).digest()
        generator = np.random.default_rng(list(seed))
        if settings.method == "random":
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
        return [match_case(pool.words[row], word) for row in chosen]

    def _options(
        self, sentence: Sentence, i: int, found: WordClass, *, agree: bool
    ) -> tuple[Pool, np.ndarray]:
        """A pool, and its rows that are not the word itself or another form of it."""
        word, own_class = sentence.words[i].lower(), word_class(found[0])
        names = {
            word,
            sentence.doc[sentence.indices[i]].lemma_.lower(),
            self.table.lemmas.get(word),
        }
        if self.table.language == "en":
            names.update(possible_lemmas(word))
        form = form_of(*found) if agree and found[1] else None
        kinds: list[tuple[str | None, str | None]] = [(own_class, form)]
        if form is not None and own_class in FUNCTION_CLASSES:
            # "not" and "are" are alone in their class and tag, but adverbs and verbs share the tag.
            kinds.append((None, form_of("", form)))
        if form == "NNP":
            kinds.append((own_class, "NN"))  # A small table may have no names.
        for kind in kinds:
            pool = self.table.pool(*kind)
            allowed = np.ones(len(pool.words), dtype=bool)
            allowed[[row for name in names if name for row in pool.rows.get(name, ())]] = False
            if allowed.any():
                break
        return pool, np.flatnonzero(allowed)
