"""spaCy's choice of device holds for a whole process, so each run here has its own."""

import json
import subprocess
import sys

import numpy as np
import pytest
import spacy
from helpers import ROOT, SAMPLE, needs_small_english, smartsub
from thinc.compat import has_cupy_gpu

from spacy_smartsub.corpus.formats.docbin import write_docbin

pytestmark = pytest.mark.skipif(not has_cupy_gpu, reason="needs a GPU and CuPy")

TEXT = "Most chloroplast proteins are encoded by nuclear genes. Zinc does not block the channel."
PREFER_GPU = """
import sys, spacy, spacy_smartsub
assert spacy.prefer_gpu()
nlp = spacy_smartsub.load()
assert next(nlp.get_pipe("srl").head.parameters()).is_cuda
nlp.to_disk(sys.argv[2])
print(*(e.span.text for e in nlp(sys.argv[1])._.explanations), sep="|")
"""


def python(*arguments):
    done = subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def assert_devices_agree(text, *options):
    command = ["explain", text, "--format", "jsonl", *options]
    outputs = smartsub(*command).out, python("-m", "spacy_smartsub", *command, "--gpu-id", 0)
    cpu, gpu = (json.loads(output)["explanations"] for output in outputs)
    assert cpu
    for a, b in zip(cpu, gpu, strict=True):
        for name in ("method", "label", "start", "end", "substitutes"):
            assert a[name] == b[name]
        impacts = (np.array(record["impact"], dtype=float) for record in (a, b))
        np.testing.assert_allclose(*impacts, atol=1e-4)
    return gpu


def train(config, data, output, *overrides):
    paths = ["--paths.train", data, "--paths.dev", data, "--output", output]
    python("-m", "spacy", "train", ROOT / "configs" / config, *paths, "--gpu-id", 0, *overrides)
    return output / "model-last"


def test_the_default_pipeline_explains_as_on_the_cpu():
    methods = ("smart", "original", "mask", "delete", "shapley", "attention")
    assert_devices_agree(TEXT, *(f"--method={method}" for method in methods))


def test_prefer_gpu_makes_a_pipeline_that_loads_on_the_cpu(tmp_path):
    spans = python("-c", PREFER_GPU, TEXT, tmp_path).strip().split("|")
    assert spans == [e.span.text for e in spacy.load(tmp_path)(TEXT)._.explanations]


@needs_small_english
def test_an_entity_recogniser_explains_as_on_the_cpu():
    assert_devices_agree("Maria Keller joined Siemens.", "--model=en_core_web_sm", "--target=ner")


def test_fine_tuning_learns_a_new_role(tmp_path):
    smartsub("convert", SAMPLE / "train.jsonl", tmp_path / "train.spacy")
    model = train("finetune.cfg", tmp_path / "train.spacy", tmp_path)
    records = assert_devices_agree("The lambs received zinc at 35 mg.", "--model", model)
    assert "DOSE" in [record["label"] for record in records]


@pytest.mark.parametrize("config", ["srl.cfg", "cnn.cfg", "shared_transformer.cfg"])
def test_training_from_the_start(tmp_path, config):
    smartsub("convert", SAMPLE / "train.jsonl", tmp_path / "train.spacy")
    steps = ["--training.max_steps", 400, "--training.eval_frequency", 200]
    model = train(config, tmp_path / "train.spacy", tmp_path, *steps)
    assert spacy.load(model).meta["performance"]["srl_arg_f"] > 0.8


@pytest.mark.parametrize("encoder", ["lstm", "transformer"])
def test_a_tasc_classifier_trains_and_explains(blank, tmp_path, encoder):
    docs = [blank(f"a {word} film") for word in ("good", "bad") * 160]
    for doc in docs:
        doc.cats = {"POS": float("good" in doc.text), "NEG": float("bad" in doc.text)}
    write_docbin(tmp_path / "train.spacy", docs)
    override = ["--components.textcat.model.encoder", encoder]
    model = train("tasc.cfg", tmp_path / "train.spacy", tmp_path, *override)
    options = ["--model", model, "--target=textcat", "--method=alpha_grad", "--method=smart"]
    assert {record["label"] for record in assert_devices_agree("a good film", *options)} == {"POS"}


def test_a_corpus_run_keeps_its_device_after_the_first_shard(tmp_path):
    options = ["-i", SAMPLE / "dev.jsonl", "-o", tmp_path, "--workers", 1, "--shard-size", 2]
    python("-m", "spacy_smartsub", "explain", *options, "--gpu-id", 0)
    assert [len(f.read_text().splitlines()) for f in tmp_path.glob("part-*")] == [2] * 4
