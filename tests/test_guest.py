"""The package inside other people's programs: threads, extensions and process settings."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import spacy
from helpers import assert_same_explanations, needs_small_english
from spacy.tokens import DocBin

import spacy_smartsub
from spacy_smartsub import SmartsubWarning

TEXTS = [f"{who} blocks the channel." for who in "Zinc Lead Heat Salt Acid Cold".split()]


def assert_threads_change_nothing(nlp, texts):
    with ThreadPoolExecutor(3) as pool:
        rounds = [list(pool.map(nlp, texts)) for _ in ("first use", "later")]
    for docs in rounds:
        for doc, text in zip(docs, texts, strict=True):
            assert_same_explanations(doc._.explanations, nlp(text)._.explanations)


@pytest.mark.parametrize("precision", ["float32", "int8"])
def test_threads_get_the_serial_results(precision):
    config = {"srl": {"precision": precision}, "smartsub_explainer": {"samples": 2}}
    assert_threads_change_nothing(spacy_smartsub.load(config={"components": config}), TEXTS)


@needs_small_english
def test_threads_on_another_target():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("smartsub_explainer", config={"target": "ner", "samples": 2})
    assert_threads_change_nothing(nlp, [f"Maria flew to {c}." for c in ("Oslo", "Peru", "Rome")])


def test_a_host_keeps_its_extensions_environment_and_threads():
    code = """
import os, spacy, torch
from spacy.tokens import Doc
torch.set_num_threads(2)
Doc.set_extension("arguments", default="mine")
before = dict(os.environ)
nlp = spacy.blank("en")
assert nlp("Hi")._.arguments == "mine" and nlp("Hi")._.frames == []
try:
    nlp.add_pipe("srl")
except ValueError as error:
    assert "Doc._.arguments" in str(error)
assert nlp.pipe_names == []
Doc.remove_extension("arguments")
nlp.add_pipe("srl")
assert nlp("Zinc blocks it.")._.arguments
assert dict(os.environ) == before, set(os.environ) - set(before)
if (child := os.fork()) == 0:
    os._exit(torch.get_num_threads())
assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == torch.get_num_threads() == 2
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_two_explainers_on_one_target_can_both_be_read(nlp, label):
    doc = label("Zinc blocks it.")
    for method in ("mask", "delete"):
        doc = nlp.create_pipe("smartsub_explainer", method, config={"method": method})(doc)
    masked, deleted = (e for e in doc._.explanations if e.label == "ARG0")
    scores = doc[0]._.impact
    assert scores[masked.key] == scores[f"{masked.key}@delete"] == deleted.impact[0]
    assert scores[f"{masked.key}@mask"] == masked.impact[0] != deleted.impact[0]


def test_words_that_keep_their_stop_get_a_warning(nlp, label):
    with pytest.warns(SmartsubWarning, match="ends in punctuation"):
        label(spacy.tokens.Doc(nlp.vocab, ["The", "bridge", "collapsed."]))


@needs_small_english
def test_frames_round_trip_when_entities_are_merged_first():
    nlp = spacy.load("en_core_web_sm")
    for name in ("merge_entities", "srl"):
        nlp.add_pipe(name)
    doc = nlp("Maria Keller sold the boat in New York.")
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert [span.text for span in copy._.arguments][:2] == ["Maria Keller", "the boat"]
