import json
from unittest import mock

import numpy as np
import pytest
from helpers import LABELS, SAMPLE, river_tagger, smartsub

from spacy_smartsub.evaluation.bootstrap import estimate_mean
from spacy_smartsub.evaluation.controls import control_scores
from spacy_smartsub.evaluation.correlation import (
    Judged,
    honesty,
    score_honesty,
    score_stability,
    subset_points,
)
from spacy_smartsub.evaluation.craft import tree_probe
from spacy_smartsub.evaluation.removal_tests import Remover, rank
from spacy_smartsub.evaluation.rewording import judge, summarise
from spacy_smartsub.evaluation.shortcuts import precision_and_rank
from spacy_smartsub.explainer.predictors.function import FunctionPredictor
from spacy_smartsub.explainer.scoring.runner import Runner
from spacy_smartsub.explainer.scoring.task import Task
from spacy_smartsub.explainer.settings import Settings
from spacy_smartsub.text.bio import TagSet
from spacy_smartsub.text.trees import parse_trees


@pytest.fixture
def remover(blank):
    predictor = FunctionPredictor(river_tagger, TagSet(LABELS))
    (case,) = predictor.cases(blank("The river floods the bank"))
    return Remover(Task(case), Runner(predictor, None, Settings(scope="all")), "delete")


def test_flips(remover):
    # Deleting "bank", the span's only word, would flip it by definition.
    assert remover.flips([[4, 1, 0, 2, 3]]) == [{"flip": 1, "fraction": 0.25}]
    assert remover.flips([[4, 0, 2, 1, 3]]) == [{"flip": 0, "fraction": 0.75}]
    assert remover.flips([[0, 2]]) == [{"flip": 0, "fraction": 1}]


def test_comprehensiveness_and_sufficiency(remover):
    # The shares of five words take the top 1, 1, 1, 1 and 3.
    (found,) = remover.erasure([[1, 4, 0, 2, 3]])
    assert found == pytest.approx({"comprehensiveness": 0.7, "sufficiency": 0})
    (found,) = remover.erasure([[0, 2, 1, 3, 4]])
    assert found == pytest.approx({"comprehensiveness": 0.7 / 5, "sufficiency": 4 * 0.7 / 5})


def test_rankings(remover):
    assert rank(np.array([0.1, np.nan, -0.5, 0.3]), [0, 1, 2, 3]) == [3, 0, 2, 1]
    assert rank(control_scores("nearest first", remover.task)[0], range(5)) == [4, 3, 2, 1, 0]


def test_ties_earn_what_chance_would():
    assert precision_and_rank(np.array([0.9, 0.1, 0.8, 0.0]), [0, 1]) == (0.5, 2)
    assert precision_and_rank(np.zeros(4), [0, 1]) == (0.5, 2.5)


def test_honesty_drops_small_and_constant_subsets():
    impact = np.array([-3.0, 1, 2, np.nan])

    def subset(name, brier, usefulness, size=5):
        return [Judged("f", name, brier, impact, np.array([*usefulness, 0.0]))] * size

    good = subset("a", 0.1, [1, 2, 3]) + subset("b", 0.3, [1, 3, 2]) + subset("c", 0.6, [3, 2, 1])
    everything = good + subset("small", 0, [3, 2, 1], 4) + subset("constant", 0, [1, 1, 1])
    np.testing.assert_allclose(subset_points(everything), [(1, 0.9), (0.5, 0.7), (-1, 0.4)])
    assert honesty(everything) == pytest.approx(1)
    assert honesty(everything, signed=False) == pytest.approx(-0.5)


def test_the_interval_of_honesty_is_centred_on_its_value():
    generator, predictions = np.random.default_rng(0), []
    for family in range(36):
        brier, impact = generator.random(), generator.normal(size=8)
        usefulness = impact + generator.normal(size=8) * 2 * brier
        predictions += [Judged(str(family), str(family // 3), brier, impact, usefulness)] * 5
    found = score_honesty(predictions)["honesty"]
    low, value, high = np.arctanh([found[key] for key in ("low", "value", "high")])
    assert high - value == pytest.approx(value - low) and high - low > 0.3


def test_stability():
    a, b = np.array([1.0, 2, 3]), np.array([3.0, 2, 1])
    found = score_stability(["f", "g"], [a, a], [a, b])
    assert (found["spearman"]["value"], found["same_top"]["value"]) == (0, 0.5)


def test_intervals_resample_families_not_sentences():
    values = [0.0] * 50 + [1.0] * 50
    two = estimate_mean(["a"] * 50 + ["b"] * 50, values)
    many = estimate_mean([str(i) for i in range(100)], values)
    assert (two["low"], two["high"]) == (0, 1) and 0.35 < many["low"] < 0.5 < many["high"] < 0.65


def test_evaluate_runs_everything_and_resumes_from_its_cache(tmp_path):
    command = ["evaluate", SAMPLE / "train.jsonl", "--method", "original", "--method", "mask"]
    command += ["--removal-sentences", 4, "--cache", tmp_path / "cache", "-o", tmp_path / "a.json"]
    first = smartsub(*command)
    assert first.code == 0, first.err
    result = json.loads((tmp_path / "a.json").read_text())
    assert result["accuracy"]["predicates_given"]["roles"]["ARG0"]["value"] > 0.8
    assert result["methods"]["honesty"]["mask"]["calls"] > 3
    planted = result["shortcuts"]["one"]
    assert planted["obedience"] >= 0.95 and planted["methods"]["original"]["rank"]["value"] == 1
    with (
        mock.patch.object(Runner, "measure", side_effect=AssertionError),
        mock.patch("spacy_smartsub.evaluation.shortcuts.train_tagger", side_effect=AssertionError),
    ):
        again = smartsub(*command, "--no-accuracy").out
    assert "Planted shortcuts" in again and again in first.out


def test_a_shortcut_planted_in_srl_is_obeyed_and_found(tmp_path):
    options = ["--sentences=0", "--removal-sentences=0", "--planted-sentences=4", "--no-accuracy"]
    command = ["evaluate", SAMPLE / "train.jsonl", "--method=smart", *options, "--cache", tmp_path]
    with mock.patch("spacy_smartsub.evaluation.shortcuts.RULES", ["either"]):
        assert smartsub(*command, "--output", tmp_path / "result.json").code == 0
    planted = json.loads((tmp_path / "result.json").read_text())["srl_shortcuts"]["either"]
    precision = {name: m["precision"]["value"] for name, m in planted["methods"].items()}
    assert planted["obedience"] >= 0.95 and precision.pop("smart") > max(precision.values())


def test_fluent_edits_credit_the_top_word_that_has_edits():
    edits = {"words": [0, 2, 3], "changed": [[0, 0.75, 0.25]], "impact": [[0, 0.5, 0.1]]}
    assert judge(np.array([[0.0, 0.9, 0.5, 0.1]]), edits) == [(0.75, pytest.approx(1))]
    found = summarise(["f"], {"a": [(0.75, 1)], "b": [(0.25, 0)]})
    assert found["b"]["lead"]["value"] == 0.5


def test_a_tree_asks_for_moved_and_unspoken_arguments():
    (tree,) = parse_trees(
        "(S (NP-SBJ-1 (NNS Rats)) (VP (VBD were) (VP (VBN trained) (NP (-NONE- *-1)) "
        "(S (NP-SBJ (-NONE- *PRO*-1)) (VP (TO to) (VP (VB push) (NP (DT a) (NN bar))))))) (. .))"
    )
    tests = tree_probe(tree, "f").tests
    spans = [(a, b) for a in range(7) for b in range(a + 1, 8)]
    met = {i: [s for t in own for s in spans if t("ARG0", *s)] for i, own in tests.items()}
    assert met == {2: [(0, 1)], 4: [(0, 1), (5, 7)]}
    assert not tests[2][0]("ARGM-TMP", 0, 1)
