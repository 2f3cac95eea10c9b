"""Each kind of model, against what its own pipeline answers. The tiny models are random."""

import json
import pickle

import numpy as np
import pytest
import torch
import transformers
from helpers import smartsub
from transformers import AutoTokenizer, BertConfig, GPT2Config, pipeline

from spacy_smartsub import SmartsubError, explain, render, to_rows, to_shap
from spacy_smartsub.pretrained import LANGUAGE_MODEL

ANSWERER = "distilbert/distilbert-base-cased-distilled-squad"
INFERENCE = ["contradiction", "neutral", "entailment"]
PAIR = {"text": "A dog runs.", "text_pair": "An animal moves."}
SIZES = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def tiny():
    tokenizer = AutoTokenizer.from_pretrained(LANGUAGE_MODEL)

    def make(task, labels, *, family=BertConfig, config=None, **options):
        torch.manual_seed(0)
        names = {
            "id2label": dict(enumerate(labels)),
            "label2id": {n: i for i, n in enumerate(labels)},
        }
        sizes = {**SIZES, "vocab_size": len(tokenizer), "initializer_range": 0.5}
        head = "Token" if task == "ner" else "Sequence"
        auto = getattr(transformers, f"AutoModelFor{head}Classification")
        model = auto.from_config(family(**sizes, **names, **config or {})).eval()
        return pipeline(task, model, tokenizer=tokenizer, **options)

    return make


@pytest.mark.parametrize("text", ["great film [SEP] terrible plot", "@Microsoft won!", PAIR])
@pytest.mark.parametrize("function", ["softmax", "sigmoid"])
def test_the_pipelines_own_score_is_explained(tiny, text, function):
    pipe = tiny("text-classification", INFERENCE, function_to_apply=function)
    scores = {row["label"]: row["score"] for row in pipe([text], top_k=None)[0]}
    explanations = explain(pipe, text, method="mask")
    assert max(scores, key=scores.get) in [e.label for e in explanations]
    for e in explanations:
        assert e.record["score"] == pytest.approx(scores[e.label], abs=1e-5)


def test_both_texts_of_a_pair_are_scored(tiny):
    pipe = tiny("text-classification", INFERENCE)
    (e,) = explain(pipe, PAIR, method="mask", gold="neutral")
    words = [token.text for token in e.tokens]
    for word, key in (("dog", "text"), ("animal", "text_pair")):
        masked = pipe([{**PAIR, key: PAIR[key].replace(word, "[MASK]")}], top_k=None)[0]
        after = next(row["score"] for row in masked if row["label"] == e.label)
        odds = [np.log(p / (1 - p)) for p in (e.record["score"], after)]
        assert e.log_odds[words.index(word)] == pytest.approx(odds[0] - odds[1], abs=1e-3)
    assert e.usefulness is not None and "animal" in render(e)


def test_a_reranker_that_scores_low_is_explained(tiny):
    pipe = tiny("text-classification", ["relevance"])
    pipe.model.classifier.bias.data -= 6
    (e,) = explain(pipe, PAIR)
    assert e.record["score"] == pytest.approx(pipe([PAIR])[0]["score"], abs=1e-5)
    assert e.record["score"] < 0.5 and np.nanmax(abs(e.impact)) > 0


def test_zero_shot_is_explained_on_the_users_labels(tiny):
    pipe, labels = tiny("zero-shot-classification", INFERENCE), ["sport", "politics"]
    answer = pipe("The team won.", labels)
    (e,) = explain(pipe, "The team won.", labels=labels, method="delete")
    assert (e.label, e.record["score"]) == (
        answer["labels"][0],
        pytest.approx(answer["scores"][0], abs=1e-5),
    )
    with pytest.raises(SmartsubError, match="needs distinct `labels`"):
        explain(pipe, "The team won.")


def test_a_model_that_pools_its_last_piece_scores_as_when_run_alone(tiny):
    pipe = tiny("text-classification", ["A", "B"], family=GPT2Config, config={"pad_token_id": 0})
    texts = ["It rains.", "It rains on the long grey road."]
    for e, text in zip(explain(pipe, texts, method="attention"), texts, strict=True):
        assert e.record["score"] == pytest.approx(pipe(text)[0]["score"], abs=1e-5)
        assert np.nansum(e.impact[1:]) > 0


@pytest.mark.parametrize("tags", [["O", "B-X", "I-X", "B-Y"], ["O", "X-B", "M-X", "b-y"]])
def test_a_taggers_spans_are_the_pipelines(tiny, tags):
    text, options = "ann met bob in old rome", {"aggregation_strategy": "first"}
    plain = tiny("ner", ["O", "B-X", "I-X", "B-Y"], **options)
    pipe = plain if tags[1] == "B-X" else tiny("ner", tags)
    spans = [(e.label.upper(), e.span.text) for e in explain(pipe, text, method="mask")]
    assert spans == [(row["entity_group"], row["word"]) for row in plain(text)] != []
    ignoring = tiny("ner", ["O", "B-X", "I-X", "B-Y"], ignore_labels=["O", spans[0][0]], **options)
    assert spans[0][0] not in [e.label for e in explain(ignoring, text, method="mask")]


def test_a_text_past_the_limit_is_cut_as_the_pipeline_cuts_it(tiny):
    pipe = tiny("text-classification", ["A", "B"], truncation=True, max_length=8)
    (e,) = explain(pipe, text := "one two three four five six seven eight nine", method="mask")
    assert e.record["score"] == pytest.approx(pipe(text)[0]["score"], abs=1e-5)
    assert not np.nan_to_num(e.impact[6:]).any() and np.nan_to_num(e.impact[:6]).any()


def test_a_word_of_the_question_moves_the_answer():
    context = "Ann lives in Rome and works in Milan."
    (e,) = explain(f"hf:{ANSWERER}", {"question": "Where does Ann work?", "context": context})
    assert (e.label, e.span.text) == ("ANSWER", "Milan")
    assert e.impact[3] > 0.3 and [token.text for token, _ in e.minimal_edit.changes] == ["work"]
    assert "Rome" in e.minimal_edit.spans[0].text


def score(texts):
    return [3.0 * ("good" in text) + ("!" in text) + 5 * ("🙂" in text) for text in texts]


def test_a_number_a_text_and_its_symbols():
    (e,) = explain(score, "a good film ! 🙂", method="delete")
    assert e.impact == pytest.approx([0, 3, 0, 1, 5])
    (e,) = explain(score, "a fine film 🙂")
    assert e.tokens[int(np.nanargmax(e.impact))].text == "🙂"


def test_classes_that_do_not_compete_are_each_explained():
    def topics(texts):
        return [[0.9 if "goal" in text else 0.1, 0.8 if "vote" in text else 0.1] for text in texts]

    sport, politics = explain(topics, "a goal and a vote", labels=["S", "P"], method="delete")
    assert (np.argmax(sport.impact), np.argmax(politics.impact)) == (1, 4)


@pytest.mark.parametrize(
    ("predict", "said"),
    [
        (lambda texts: [[1, 2]] * len(texts), "shape"),
        (lambda texts: ["yes"] * len(texts), "must return numbers"),
        ("gpt2", "write 'hf:gpt2'"),
        (f"hf:{LANGUAGE_MODEL}", "not a token or text classifier"),
        (7, "Cannot explain"),
    ],
)
def test_what_cannot_be_explained_gets_one_message(predict, said):
    with pytest.raises(SmartsubError, match=said):
        explain(predict, "a film", method="delete")


def test_results_travel():
    (e,) = explain(score, "a good film", method="delete")
    copy = pickle.loads(pickle.dumps(e))
    assert (copy.span.text, copy.record, repr(copy)) == (e.span.text, e.record, repr(e))
    assert "'good' +3.00" in repr(e) and "ss-words" in e._repr_html_()
    assert [(row["word"], row["impact"]) for row in to_rows([e])] == [
        ("a", 0),
        ("good", 3),
        ("film", 0),
    ]
    values = to_shap(e)
    assert list(values.values) == [0, 3, 0] and "".join(values.data) == "a good film"
    assert "good" in pytest.importorskip("shap").plots.text(values, display=False)


@pytest.mark.parametrize(
    ("labels", "flags", "shown"),
    [
        (INFERENCE, ["--text-pair", "An animal moves."], "animal"),
        (INFERENCE, ["--class", "sport", "--class", "pets"], "pets|sport"),
        (["relevance"], ["--text-pair", "An animal moves."], "relevance"),
    ],
)
def test_each_kind_from_the_command_line_to_a_report(tiny, tmp_path, labels, flags, shown):
    tiny("text-classification", labels).save_pretrained(tmp_path / "model")
    output = tmp_path / "a.jsonl"
    result = smartsub(
        "explain", "A dog runs.", "-m", f"hf:{tmp_path / 'model'}", *flags, "-o", output
    )
    assert result.code == 0, result.err
    assert any(word in output.read_text() for word in shown.split("|"))
    assert json.loads(output.read_text())["explanations"][0]["model"] == str(tmp_path / "model")
    assert "1 predicted spans" in smartsub("report", output).out


def test_a_function_from_the_command_line(tmp_path, monkeypatch):
    (tmp_path / "own_scorer.py").write_text("def score(texts): return [len(t) for t in texts]")
    monkeypatch.chdir(tmp_path)
    result = smartsub("explain", "a good film", "-m", "py:own_scorer:score", "--method", "delete")
    assert "good(+5.00)" in result.out, result.err
