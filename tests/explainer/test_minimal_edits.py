import numpy as np
import pytest
from helpers import smartsub
from spacy.tokens import Span
from transformers import pipeline

from spacy_smartsub import SmartsubError, SmartsubWarning, explain
from spacy_smartsub.display.evidence import lead
from spacy_smartsub.explainer.substitution import suiting

SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def needing(*words):
    def classify(texts):
        return [
            [0.1, 0.9] if any(w in text.split() for w in words) else [0.9, 0.1] for text in texts
        ]

    return classify


def test_a_sure_model_still_gets_its_top_words_and_an_edit():
    pipe = pipeline("text-classification", SENTIMENT)
    (e,) = explain(pipe, "a very well-made, funny and entertaining picture")
    assert e.tokens[int(np.nanargmax(e.log_odds))].text in ("well", "funny", "entertaining")
    assert pipe(e.minimal_edit.text)[0]["label"] == e.minimal_edit.spans[0].label_ == "NEGATIVE"
    assert len(e.minimal_edit.changes) <= 3
    assert "well(+" in smartsub("explain", e.tokens.text, "--model", f"hf:{SENTIMENT}").out


def test_capital_letters_mend_a_missed_name():
    pipe = pipeline("ner", "dslim/bert-base-NER", aggregation_strategy="first")
    gold = [{"text": "john smith", "label": "PER"}, {"text": "london", "label": "LOC"}]
    errors = [e for e in explain(pipe, "we met john smith in london", gold=gold) if e.missed]
    assert errors
    for e in errors:
        assert e.minimal_edit.fixes and e.minimal_edit.text.lower() == "we met john smith in london"
        assert e.label in [row["entity_group"] for row in pipe(e.minimal_edit.text)]


def test_no_change_is_kept_that_is_not_needed():
    def classify(texts):
        chances = [(0.3, 0.6, 0.9)[("good" in t.split()) + ("funny" in t.split())] for t in texts]
        return [[1 - chance, chance] for chance in chances]

    (e,) = explain(classify, "it was a good film with a funny cast", labels=["NO", "YES"])
    assert [token.text for token, _ in e.minimal_edit.changes] == ["good", "funny"]
    assert np.argmax(classify([e.minimal_edit.text])) == 0


def test_a_search_that_fails_says_how_far_it_went():
    (e,) = explain(lambda texts: [[0.1, 0.9]] * len(texts), "a good film", labels=["NO", "YES"])
    search = e.record["minimal_edit"]
    assert e.minimal_edit is None and search["tried"] > 10
    assert lead(e.record, ["a", "good", "film"]).startswith(f"none of {search['tried']} edits")


def test_a_long_text_costs_few_calls_and_its_scores_are_real():
    calls = []

    def classify(texts):
        calls.extend(map(len, texts))
        return needing("superb")(texts)

    text = "The plot goes on for a while . " * 30 + "The cast is superb ."
    (e,) = explain(classify, text, labels=["NO", "YES"])
    assert e.impact[-2] == pytest.approx(0.8) and np.isnan(e.impact).mean() > 0.8
    assert [token.text for token, _ in e.minimal_edit.changes] == ["superb"]
    assert sum(calls) < 60 * len(text)


def test_each_edit_of_a_frame_gives_its_spans_when_the_text_is_read_again(nlp, label):
    doc = nlp("The cells were washed by the technician in the morning.")
    edited = [e for e in doc._.explanations if e.minimal_edit and e.label != "V"]
    assert {"ARG0", "ARGM-TMP"} <= {e.label for e in edited}
    for e in edited:
        frames = [
            f for f in label(e.minimal_edit.text)._.frames if f.predicate.start == e.predicate.start
        ]
        spans = {(a.role, a.span.start, a.span.end) for f in frames for a in f.arguments}
        assert (e.label, e.span.start, e.span.end) not in spans
        assert {(s.label_, s.start, s.end) for s in e.minimal_edit.spans} <= spans


def test_with_gold_the_edit_mends(nlp):
    doc = nlp.make_doc("The cells were washed by the technician.")
    gold = [(3, 4, "V"), (0, 2, "ARG1"), (4, 7, "ARGM-LOC")]
    doc.spans["srl_gold"] = [Span(doc, *place) for place in gold]
    (e,) = (e for e in nlp(doc)._.explanations if e.label == "ARG0")
    assert e.minimal_edit.fixes and e.minimal_edit.spans[0].label_ == "ARGM-LOC"


def test_a_missing_language_model_is_said_once_with_the_way_out(monkeypatch):
    def fail(name):
        raise SmartsubError("No model.")

    monkeypatch.setattr(suiting, "load_language_model", fail)
    suiting._default_model.cache_clear()
    try:
        with pytest.warns(SmartsubWarning, match="language_model='none'") as said:
            for _ in range(2):
                (e,) = explain(needing("good"), "a good film", labels=["NO", "YES"])
    finally:
        suiting._default_model.cache_clear()
    assert len(said) == 1 and e.minimal_edit.changes[0][0].text == "good"


def test_a_class_ranks_its_words_as_masking_does_and_its_leaders_get_real_words():
    pipe, text = pipeline("text-classification", SENTIMENT), "the acting was truly terrible"
    (e,), (masked,) = explain(pipe, text), explain(pipe, text, method="mask")
    np.testing.assert_allclose(e.impact, masked.impact, atol=1e-5)
    assert len(set(e.substitutes[int(np.argmax(e.impact))]) - {"[MASK]"}) == 2


def test_a_list_of_texts_gives_what_each_gives_alone():
    texts, options = ["a good film", "", "the cast is good and funny"], {"labels": ["NO", "YES"]}
    together = explain(needing("good"), texts, **options)
    alone = [e for text in texts for e in explain(needing("good"), text, **options)]
    assert [e.record for e in together] == [e.record for e in alone] and len(alone) == 2
