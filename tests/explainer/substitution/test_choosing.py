import subprocess
import sys
from itertools import combinations, product

import numpy as np
import pytest
from spacy.tokens import Doc

from spacy_smartsub import SmartsubError
from spacy_smartsub.explainer.predictors.variants import delete, substitute
from spacy_smartsub.explainer.settings import Settings
from spacy_smartsub.explainer.substitution.building import build_table
from spacy_smartsub.explainer.substitution.drawing import draw
from spacy_smartsub.explainer.substitution.similarity import module, unit
from spacy_smartsub.explainer.substitution.table import CandidateTable, default_table
from spacy_smartsub.text.inflection import is_form, possible_lemmas
from spacy_smartsub.text.sentences import get_sentences

TEXT = "Larger proteins were quickly degraded by an enzyme."


@pytest.fixture(scope="module")
def chooser(nlp):
    return nlp.get_pipe("smartsub_explainer").source.chooser()


def choose(chooser, doc, **settings):
    way = {"original": "best", "random": "random"}.get(settings.get("method"), "drawn")
    return chooser.substitutes(get_sentences(doc)[0], Settings(**settings), way)


def test_similarities():
    assert unit(np.array([[3.0, 4], [0, 0]])).tolist() == [[0.6, 0.8], [0, 0]]
    assert module(np.array([3.0]), np.array([1.0, 3.0])).tolist() == [[0.5, 1]]


@pytest.mark.parametrize(
    ("pooling", "similarity", "hypothesis"),
    list(product(["sum", "mean"], ["cosine", "cosine_module"], ["opposite", "unrelated"])),
)
def test_each_variant_takes_the_best_candidate(chooser, label, pooling, similarity, hypothesis):
    doc = label("The ubiquitination stops.")
    found = choose(
        chooser,
        doc,
        method="original",
        pooling=pooling,
        similarity=similarity,
        hypothesis=hypothesis,
    )
    pool, word = chooser.table.pool("NOUN"), chooser.encoder.vectors(get_sentences(doc))[1]
    candidates = pool.directions * pool.norms[:, None]
    if pooling == "sum":
        word = word * chooser.encoder.count_pieces("ubiquitination")
        candidates = candidates * pool.pieces[:, None]
    a, b = np.linalg.norm(word), np.linalg.norm(candidates, axis=1)
    values = candidates @ word / a / b * (1 if similarity == "cosine" else 1 - abs(a - b) / (a + b))
    assert found[1] == [pool.words[np.abs(values + (hypothesis == "opposite")).argmin()]]


def test_smart_substitutes_agree_and_keep_capitals(chooser, label):
    found = choose(chooser, label(TEXT), scope="content", samples=8)
    assert [len(words) for words in found] == [8, 8, 0, 8, 8, 0, 0, 8, 0]
    assert all(word.istitle() for word in found[0])
    for i, part, tag in [
        (0, "ADJ", "JJR"),
        (1, "NOUN", "NNS"),
        (4, "VERB", "VBN"),
        (7, "NOUN", "NN"),
    ]:
        assert all(is_form(word.lower(), part_of_speech=part, tag=tag) for word in found[i])


def test_every_word_gets_substitutes_that_are_grammatical_there(chooser, label):
    found = choose(chooser, label(TEXT))
    assert all(0 < len(words) <= 8 for words in found[:8]) and found[8] == []
    assert set(found[5]) < set(chooser.table.pool("ADP").words) - {"by"} and "was" not in found[2]


def test_a_name_gets_ordinary_words(chooser, label):
    found = choose(chooser, label("Mice came from the Jackson Laboratory."), samples=6)[4]
    assert len(found) == 6 and not any(e.part_of_speech == "PROPN" for e in chooser.table.entries)


def test_a_function_word_alone_in_its_class_borrows_words_of_its_tag(chooser, label):
    found = choose(chooser, label("Genes are not lost."), scope="all")
    assert found[1] and found[2] and "is" not in found[1]


def test_never_another_form_of_the_word(chooser, label):
    found = choose(chooser, label("She went home."), method="random", samples=10**5)[1]
    assert len(found) > 500 and not any("go" in possible_lemmas(word) for word in found)


def test_seeds_share_at_most_a_quarter_of_their_substitutes(chooser, label):
    doc = label(TEXT)
    draws = [choose(chooser, doc, scope="content", samples=8, seed=seed)[1] for seed in range(20)]
    shared = [len(set(a) & set(b)) / 8 for a, b in combinations(draws, 2)]
    assert draws[0] == choose(chooser, doc, scope="content", samples=8)[1]
    assert np.mean(shared) <= 0.25


def test_a_draw_leaves_out_outliers_and_is_steadier_than_chance():
    generator = np.random.default_rng(0)
    vectors = unit(generator.normal(size=(64, 6)) + np.repeat([[3], [-3]], [50, 14], axis=0))
    drawn = np.array([draw(vectors, 8, generator) for _ in range(50)])
    chance = np.array([generator.choice(np.unique(drawn), 8, replace=False) for _ in range(50)])
    spread = [vectors[rows].mean(axis=1).var(axis=0).sum() for rows in (drawn, chance)]
    assert drawn.max() < 50 and all(len(set(rows)) == 8 for rows in drawn)
    assert spread[0] < spread[1] / 2
    assert max(draw(vectors, 1, generator)[0] for _ in range(50)) >= 50


def test_the_default_table_holds_whole_words():
    words = [entry.word for entry in default_table().entries]
    assert all((word.isalpha() or word.isdecimal()) and word.isascii() for word in words)


def test_articles_clitics_and_hyphens(blank):
    (sentence,) = get_sentences(blank("A dog and an eel don't co-exist."))

    def text(variant):
        return Doc(blank.vocab, list(variant.words), list(variant.spaces)).text

    edited = substitute(sentence, {1: "hour", 4: "unicorn", 5: "see", 9: "sing"}, articles=True)
    assert text(edited) == "An hour and a unicorn see n't co-sing."
    assert text(substitute(sentence, {1: "owl"})).startswith("A owl")
    assert text(delete(sentence, [1, 5, 8])) == "A and an eel n't co exist."


def test_building_drops_fragments_and_mistakes_and_survives_saving(chooser, blank):
    words = ["dogs", "pre", "-", "heat", "qzx", "runs", "cat", "ovens"]
    doc = Doc(
        blank.vocab,
        words,
        [True, False, False, True, True, True, True, False],
        pos=["NOUN", "ADJ", "PUNCT", "NOUN", "NOUN", "VERB", "ADJ", "NOUN"],
        tags=["NNS", "JJ", "HYPH", "NN", "NN", "VBZ", "JJ", "NN"],
    )
    table = build_table([doc], chooser.encoder, language="en")
    assert [entry.word for entry in table.entries] == ["dogs", "runs"]
    again = CandidateTable.from_bytes(table.to_bytes())
    assert again.to_bytes() == table.to_bytes() and chooser.encoder.matches(again.fingerprint)
    with pytest.raises(SmartsubError, match="not a whole candidate table"):
        CandidateTable.from_bytes(table.to_bytes()[:-9])


def test_lemminflect_leaves_the_users_extensions_alone():
    code = """
from spacy.tokens import Token
from spacy_smartsub.text.inflection import possible_lemmas
Token.set_extension("lemma", default="mine")
assert "go" in possible_lemmas("went")
assert Token.get_extension("lemma")[0] == "mine" and not Token.has_extension("inflect")
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
