"""The larger model must work wherever the default does."""

import json

import numpy as np
import pytest
import spacy
from helpers import SAMPLE, assert_same_explanations, frames_of, sample_examples, smartsub
from spacy.tokens import Doc

import spacy_smartsub
from spacy_smartsub import SmartsubError
from spacy_smartsub.neural.encoding import find_transformer
from spacy_smartsub.pretrained import BASE_ENCODER
from spacy_smartsub.pretrained.hub import fetch_encoder

TEXT = "The protein was degraded by nuclear enzymes."
FRAMES = [("was", []), ("degraded", [("ARG1", "The protein"), ("ARG0", "by nuclear enzymes")])]
EXPLAINER = ["smartsub_explainer"]


@pytest.fixture(scope="module")
def accurate():
    return spacy_smartsub.load("accurate", config={"components.smartsub_explainer.samples": 2})


def labeller(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"pretrained": "accurate", **config})
    return nlp


def test_it_labels_and_names_the_deciding_word(accurate):
    doc = accurate(TEXT)
    assert find_transformer(accurate.get_pipe("srl").model).transformer.config.hidden_size == 768
    assert frames_of(doc) == FRAMES
    (agent,) = [e for e in doc._.explanations if e.label == "ARG0"]
    assert doc[int(np.nanargmax(agent.impact))].text == "by"


def test_the_domain_chooses_the_inventory(accurate):
    text = "Zinc blocks the channel."
    assert accurate(text, disable=EXPLAINER)._.frames[0].inventory == "pasbio"
    assert labeller(domain="general")(text)._.frames[0].inventory == "propbank"


@pytest.mark.parametrize("spell", [str.lower, str.upper, str.title, lambda text: f"  {text}\n"])
def test_letter_case_and_outer_space_change_no_role(accurate, spell):
    found = frames_of(accurate(spell(TEXT), disable=EXPLAINER))
    assert json.dumps(found).lower() == json.dumps(FRAMES).lower()


def test_words_of_many_pieces_leave_the_rest_of_the_sentence_readable(accurate):
    words = [*["细胞" * 6, ","] * 30, "and", "enzymes", "degrade", "proteins", "."]
    doc = Doc(accurate.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))
    assert ("ARG1", "proteins") in dict(frames_of(accurate(doc, disable=EXPLAINER)))["degrade"]


def test_a_saved_pipeline_needs_no_download(accurate, tmp_path, monkeypatch):
    text = "Enzymes degrade <s> and <mask> proteins."
    wanted = accurate(text)
    accurate.to_disk(tmp_path)
    monkeypatch.delattr("spacy_smartsub.pretrained.hub.fetch_model")
    assert_same_explanations(spacy.load(tmp_path)(text)._.explanations, wanted._.explanations)


def test_it_can_be_fine_tuned_whole():
    nlp = labeller()
    examples = sample_examples(nlp, 2)
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 3e-5
    weight = find_transformer(nlp.get_pipe("srl").model).transformer.encoder.layer[0].output.dense
    before = weight.weight.detach().clone()
    losses = [nlp.update(examples, sgd=optimizer)["srl"] for _ in range(5)]
    assert losses[-1] < 0.8 * losses[0] and not weight.weight.equal(before)
    assert "DOSE" in nlp.get_pipe("srl").labels and frames_of(nlp(TEXT)) == FRAMES


def test_a_corpus_run_gives_what_one_process_does(tmp_path):
    options = ["explain", "-i", SAMPLE / "test.jsonl", "-m", "accurate", "--method", "mask"]
    assert smartsub(*options, "-o", tmp_path / "alone.jsonl").code == 0
    assert smartsub(*options, "-o", tmp_path / "shards", "--workers", "1").code == 0
    alone, shard = (
        [json.loads(line)["frames"] for line in file.read_text().splitlines()]
        for file in (tmp_path / "alone.jsonl", tmp_path / "shards" / "part-0000000.jsonl")
    )
    assert len(alone) == 8 and alone == shard


def test_base_encoder_names_a_copy_of_its_own_base(tmp_path):
    for part in fetch_encoder("FacebookAI/roberta-base"):
        part.save_pretrained(tmp_path)
    result = smartsub("explain", TEXT, "-m", "accurate", "--base-encoder", tmp_path, "--samples", 1)
    assert result.code == 0 and "ARG0  by nuclear enzymes" in result.out
    with pytest.raises(SmartsubError, match="FacebookAI/roberta-base"):
        labeller(base_encoder=BASE_ENCODER)(TEXT)
