import numpy as np
import pytest
from helpers import LABELS, river_tagger

from spacy_smartsub import explain

WORDS = ["The", "river", "floods", "the", "bank"]


def test_counterfactuals_are_the_edits_that_changed_the_span():
    (e,) = explain(river_tagger, WORDS, labels=LABELS, samples=2)
    found = [(c.token.text, c.spans, c.fixes) for c in e.counterfactuals]
    assert found == [("bank", [], None)] * 2 + [("river", [], None)] * 2
    assert [c.substitute for c in e.counterfactuals[2:]] == e.substitutes[1]


@pytest.mark.parametrize(("last", "fixes"), [("O", True), ("B-X", False)])
def test_with_gold_they_say_whether_they_mend(last, fixes):
    (e,) = explain(river_tagger, WORDS, labels=LABELS, gold=[*"OOOO", last], method="delete")
    assert {c.fixes for c in e.counterfactuals} == {fixes}


def test_each_is_a_fact_about_the_model(nlp):
    doc = nlp("The mutant protein is rapidly degraded by nuclear enzymes.")
    e = next(e for e in doc._.explanations if e.label == "ARG0")
    edit = e.counterfactuals[0]
    assert edit.token.text == doc[int(np.nanargmax(e.impact))].text == "by"
    edited = nlp(doc.text.replace(" by ", f" {edit.substitute} "), disable=["smartsub_explainer"])
    spans = {(a.role, a.span.start, a.span.end) for f in edited._.frames for a in f.arguments}
    assert {(s.label_, s.start, s.end) for s in edit.spans} <= spans
    assert ("ARG0", e.span.start, e.span.end) not in spans


def test_words_that_back_each_other_up_are_found_unasked():
    (e,) = explain(river_tagger, ["The", "river", "floods", "the", "river", "bank"], labels=LABELS)
    assert e.impact[:5] == pytest.approx([0, 0.35, 0, 0, 0.35])
    assert e.record["joint"]["tokens"] == [1, 4]


def test_fluent_takes_a_language_models_words():
    (e,) = explain(river_tagger, [*WORDS, "."], labels=LABELS, method="fluent")
    assert [len(words) for words in e.substitutes] == [4] * 5 + [0]
    assert not {"river", "rivers"} & set(e.substitutes[1]) and e.impact[1] == pytest.approx(0.7)
