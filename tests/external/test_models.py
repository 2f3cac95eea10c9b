import json

import numpy as np
import pytest
import torch
from helpers import river_tagger, smartsub
from transformers import pipeline

import spacy_smartsub
from spacy_smartsub import SmartsubError, explain, render

NER = "dslim/bert-base-NER"
SENTIMENT = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


@pytest.fixture(scope="module")
def ner():
    return pipeline("token-classification", NER, aggregation_strategy="first")


@pytest.fixture(scope="module")
def sentiment():
    return pipeline("text-classification", SENTIMENT)


def test_a_tagger_in_one_line(ner):
    text, gold = "Maria Keller moved to Munich.", [{"text": "Munich", "label": "LOC"}]
    found = explain(ner, text, gold=gold, samples=2)
    assert [(e.span.text, e.label) for e in found] == [
        (entity["word"], entity["entity_group"]) for entity in ner(text)
    ]
    assert found[1].gold.text == "Munich" and np.nanargmax(found[1].impact) == 4
    assert "gold has no such span" in render(found)


def test_a_classifier_on_several_texts(sentiment):
    texts = ["A wonderful film.", "A dull film."]
    good, dull = explain(sentiment, texts, gold=["POSITIVE"] * 2, method="mask")
    chance = {r["label"]: r["score"] for r in sentiment("A [MASK] film.", top_k=None)}["NEGATIVE"]
    assert (good.label, dull.label) == ("POSITIVE", "NEGATIVE")
    assert dull.impact[1] == pytest.approx(sentiment(texts[1])[0]["score"] - chance, abs=1e-4)
    assert dull.usefulness[1] < 0 and render([good, dull]).count('class="ss-passage"') == 2


def test_a_negation_is_named(sentiment):
    (e,) = explain(sentiment, "The treatment was not effective and did not improve survival")
    assert e.tokens[int(e.impact.argmax())].text == e.counterfactuals[0].token.text == "not"


def test_text_past_the_limit_is_refused(sentiment):
    with pytest.raises(SmartsubError, match="the model reads 512"):
        explain(sentiment, "good " * 600)


def test_a_classifier_function():
    def classify(texts):
        return [[0.1, 0.9] if "good" in text else [0.8, 0.2] for text in texts]

    (e,) = explain(classify, "a good film", labels=["NO", "YES"], method="delete")
    assert e.label == "YES" and e.impact == pytest.approx([0, 0.7, 0])


def test_a_map_of_labels_an_opening_inside_tag_and_bfloat16():
    def tagger(batch):
        return [torch.tensor(p[:, [0, 2, 1]]).bfloat16() for p in river_tagger(batch)]

    for labels in ({"B-X": 1, "I-X": 2, "O": 0}, {2: "I-X", 0: "O", 1: "B-X"}):
        (e,) = explain(tagger, ["river", "bank"], labels=labels, method="delete")
        assert e.span.text == "bank" and e.impact[0] == pytest.approx(0.7, abs=0.01)


def test_the_command_line_corpus_runs_the_report_and_evaluate(sentiment, tmp_path):
    sentiment.save_pretrained(tmp_path / "model")
    source, options = tmp_path / "a.jsonl", ["-m", f"hf:{tmp_path / 'model'}", "--method", "mask"]
    records = [{"text": f"A {w} film.", "gold_cats": {"POSITIVE": 1}} for w in ("fine", "dull")]
    source.write_text("\n".join(map(json.dumps, records)))
    run = smartsub("explain", "-i", source, "-o", tmp_path / "run", "--workers", 1, *options)
    assert run.code == 0, run.err
    assert "1 are right and 1 wrong" in smartsub("report", tmp_path / "run").out
    result = smartsub("evaluate", source, *options, "--no-shortcuts", "--cache", tmp_path / "cache")
    assert "Smart and Honesty, on 2 sentences" in result.out, result.err


def test_remote_code_is_never_run(tmp_path):
    (tmp_path / "code.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = {"model_type": "own", "auto_map": {"AutoConfig": "code.Config"}}
    (tmp_path / "config.json").write_text(json.dumps(config))
    with pytest.raises(SmartsubError):
        spacy_smartsub.load(f"hf:{tmp_path}")("Hi.")
    assert not (tmp_path / "ran").exists()
