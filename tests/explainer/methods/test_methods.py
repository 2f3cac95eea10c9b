import sys
from unittest import mock

import numpy as np
import pytest
from helpers import LABELS, river_tagger

from spacy_smartsub import SmartsubError, explain
from spacy_smartsub.explainer.scoring.engine import score_tasks
from spacy_smartsub.explainer.substitution.suiting import Suiter

WORDS = ["The", "river", "floods", "the", "bank"]


def test_the_worked_example():
    before = np.array([[0.1, 0.8, 0.1], [0.2, 0.1, 0.7], [0.6, 0.1, 0.3]])
    after = np.array([[0.3, 0.6, 0.1], [0.5, 0.1, 0.4], [0.9, 0.05, 0.05]])
    (e,) = explain(
        lambda batch: [after if words[0] == "[MASK]" else before for words in batch],
        ["a", "b", "c"],
        labels=LABELS,
        gold=["B-X", "I-X", "I-X"],
        method="mask",
        scope="all",
    )
    assert e.impact == pytest.approx([0.2667, 0, 0], abs=1e-4)
    assert e.usefulness == pytest.approx([0.2708, 0, 0], abs=1e-4)
    assert (e.key, e.gold.text, e.predicate) == ("function::0:2:X", "a b c", None)


@pytest.mark.parametrize("method", ["mask", "delete"])
def test_masking_and_deleting_every_word_load_no_model(method):
    with mock.patch(
        "spacy_smartsub.explainer.substitution.source.default_encoder", side_effect=AssertionError
    ):
        (e,) = explain(river_tagger, WORDS, labels=LABELS, method=method, scope="all")
    assert e.impact == pytest.approx([0, 0.7, 0, 0, 0.9])
    assert e.outcomes == [[None], [[]], [None], [None], [[]]]
    assert e.usefulness is None


@pytest.mark.parametrize("method", ["smart", "original", "random", "shapley", "shap"])
def test_every_method_finds_the_words_that_matter(method):
    gold = ["O", "O", "O", "O", "B-X"]
    (e,) = explain(river_tagger, WORDS, labels=LABELS, gold=gold, method=method, scope="content")
    assert np.isnan(e.impact[[0, 3]]).all()
    assert e.impact[4] > e.impact[1] > 0.2
    assert e.impact[2] == pytest.approx(0, abs=1e-6)
    np.testing.assert_allclose(e.usefulness, e.impact, atol=1e-6)


def test_lime_recovers_the_weights_of_a_linear_model():
    def classify(texts):
        chances = [0.6 + 0.3 * ("river" in text) - 0.08 * ("floods" in text) for text in texts]
        return [[1 - chance, chance] for chance in chances]

    text = "Each year the cold river floods the low green fields here"
    (e,) = explain(classify, text, labels=["NO", "YES"], method="lime", samples=1000)
    assert e.impact == pytest.approx([0, 0, 0, 0, 0.3, -0.08, 0, 0, 0, 0, 0], abs=0.005)


def test_gold_and_the_choice_of_spans_move_no_shap_score():
    words = [*WORDS, *"abcdefghijklmnopqrst", "bank"]
    options = {"labels": LABELS, "method": "shap", "samples": 60}
    plain = explain(river_tagger, words, **options)
    gold = explain(river_tagger, words, gold=["B-X", *"O" * 24, "B-X"], **options)
    for a, b in zip(plain, [e for e in gold if not e.missed], strict=True):
        np.testing.assert_allclose(a.impact, b.impact, atol=1e-6)


@pytest.mark.parametrize("method", ["smart", "shapley"])
def test_the_standard_error_matches_the_spread_between_seeds(explain_with, method):
    text = "The mutant protein is rapidly degraded by nuclear enzymes."
    if method == "smart":  # With three draws a word, one word can dominate a single sentence.
        text += " Old mice given insulin lost weight. Loss of the gene blocks cell growth in vitro."
    runs = [explain_with(text, method=method, seed=seed)._.explanations for seed in range(6)]
    impact, errors = (
        np.array([np.concatenate([getattr(e, k) for e in run]) for run in runs])
        for k in ("impact", "stderr")
    )
    ratio = np.sqrt(np.nansum(impact.var(axis=0, ddof=1)) / np.nansum((errors**2).mean(axis=0)))
    assert 0.5 < ratio < 2


def test_a_backdrop_finds_words_of_which_either_is_enough():
    words = ["The", "river", "floods", "the", "river", "bank"]
    (alone,) = explain(river_tagger, words, labels=LABELS, scope="content")
    (e,) = explain(river_tagger, words, labels=LABELS, scope="content", backdrop=0.5)
    assert alone.impact[[1, 2, 4]].tolist() == [0, 0, 0]
    # Each river matters in the half of the samples that replace the other.
    assert e.impact[[1, 2, 4, 5]] == pytest.approx([0.35, 0, 0.35, alone.impact[5]])
    assert e.stderr[1] > 0 and e.outcomes[1] == [] and e.outcomes[5] == [[]] * 4


def test_a_backdrop_leaves_words_that_are_idle_together_too():
    words, seen = ["Cold", "river", "water", "floods", "the", "bank"], []

    def tagger(batch):
        seen.extend(batch)
        return river_tagger(batch)

    (alone,) = explain(river_tagger, words, labels=LABELS, scope="content")
    (e,) = explain(tagger, words, labels=LABELS, scope="content", backdrop=0.5, max_changes=0)
    np.testing.assert_array_equal(e.impact, alone.impact)
    assert len(set(map(tuple, seen))) == 1 + sum(map(len, e.substitutes)) + 4


def test_shapley_shares_out_the_whole_effect():
    (e,) = explain(river_tagger, WORDS, labels=LABELS, method="shapley")
    assert e.impact[[1, 2, 4]] == pytest.approx([0.35, 0, 0.55])


@pytest.mark.parametrize("method", ["lime", "shap", "shapley", "delete"])
def test_a_sentence_of_one_word(method):
    def tagger(batch):
        return [
            np.array([[0, 1, 0] if w == "bank" else [1, 0, 0] for w in words]) for words in batch
        ]

    (e,) = explain(tagger, ["bank"], labels=LABELS, method=method, scope="all")
    assert e.impact == pytest.approx([1])


def test_attention_is_averaged_over_the_span_and_has_no_usefulness():
    weights = np.arange(25).reshape(5, 5)
    options = {"labels": LABELS, "method": "attention", "scope": "all", "gold": ["O"] * 5}
    (e,) = explain(river_tagger, WORDS, attention=lambda words: weights, **options)
    assert e.impact.tolist() == [20, 21, 22, 23, 24] and e.usefulness is None
    with pytest.raises(SmartsubError, match="attention="):
        explain(river_tagger, WORDS, **options)


def test_a_missed_span_has_usefulness_only():
    words, gold = ["a", "bank"], ["O", "B-X"]
    (e,) = explain(river_tagger, words, labels=LABELS, gold=gold, method="mask", scope="all")
    assert e.missed and e.span.text == e.gold.text == "bank" and np.isnan(e.impact).all()
    assert e.usefulness == pytest.approx([0, 0.2])


def test_words_replaced_by_themselves_score_zero():
    with mock.patch.object(Suiter, "substitutes", lambda _, s, i, *rest, alone: [s.words[i]]):
        (e,) = explain(river_tagger, WORDS, labels=LABELS, gold=["B-X", "O", "O", "O", "B-X"])[1:]
    assert e.impact.tolist() == e.usefulness.tolist() == [0] * 5


def test_substitutes_that_no_seed_changes_have_no_error():
    choices = [[], ["river", "sea"], [], [], []]
    with mock.patch.object(Suiter, "substitutes", lambda _, s, i, *rest, alone: choices[i]):
        (e,) = explain(river_tagger, WORDS, labels=LABELS)
    assert (e.impact[1], e.stderr[1]) == pytest.approx((0.35, 0))


def test_batch_size_changes_no_score(nlp, label):
    explainer, results = nlp.get_pipe("smartsub_explainer"), []
    doc = label("Zinc blocks the channel. Cold delays the assembly of the long fibres.")
    for size in (1, 1500):
        runner = explainer.runner()
        runner.batch_words = size
        results.append([s.impact for s in score_tasks(explainer.tasks(doc, runner), runner)])
    for a, b in zip(*results, strict=True):
        np.testing.assert_allclose(a, b, atol=1e-4)


@pytest.mark.parametrize(
    ("predict", "options", "message"),
    [
        (lambda batch: [np.ones((5, 3))], {}, "softmax"),
        (lambda batch: [np.ones((7, 3)) / 3], {}, "one row a word"),
        (lambda batch: [], {}, "0 arrays"),
        (river_tagger, {"gold": ["O"]}, "1 tags for 5 words"),
        (river_tagger, {"method": "magic"}, "Choose from smart"),
        (river_tagger, {"sample": 3}, "Unknown setting 'sample'"),
        (river_tagger, {"samples": 0}, "above 0"),
    ],
)
def test_mistakes_are_named(predict, options, message):
    with pytest.raises(SmartsubError, match=message):
        explain(predict, WORDS, labels=LABELS, **options)


@pytest.mark.parametrize(("method", "module"), [("lime", "lime.lime_text"), ("shap", "shap")])
def test_a_missing_library_names_its_extra(method, module, monkeypatch):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SmartsubError, match=r"\[peers\]"):
        explain(river_tagger, WORDS, labels=LABELS, method=method, scope="all")
