import json
import shutil

import spacy
from helpers import ROOT, SAMPLE, smartsub
from spacy.util import load_config, load_model_from_config

TEXT = "Patients received aspirin at 75 mg for six weeks."
STORED = ROOT / "tests" / "fixtures" / "format1"


def methods(*arguments):
    result = smartsub("explain", TEXT, "-f", "jsonl", *arguments)
    assert result.code == 0, result.err
    return {e["method"] for e in json.loads(result.out)["explanations"]}


def test_each_saved_explainer_runs_even_if_it_was_on_demand(tiny_path, tmp_path):
    nlp = spacy.load(tiny_path)
    nlp.add_pipe("smartsub_explainer", "a", config={"method": "delete", "on_demand": True})
    nlp.add_pipe("smartsub_explainer", "b", config={"method": "mask", "mask_token": "?"})
    nlp.to_disk(tmp_path)
    assert methods("-m", tmp_path, "--seed", 1) == {"delete", "mask"}


def test_a_saved_pipeline_needs_its_candidates_file_no_more(tmp_path):
    nlp = spacy.load(STORED / "pipeline")
    nlp.remove_pipe("smartsub_explainer")
    table = shutil.copy(STORED / "candidates.safetensors", tmp_path / "table")
    nlp.add_pipe("smartsub_explainer", config={"candidates": str(table)})
    nlp.to_disk(tmp_path / "nlp")
    table.unlink()
    assert methods("-m", tmp_path / "nlp", "--seed", 1) == {"smart"}


def test_scoring_a_small_model_loads_no_other(tiny_path, monkeypatch):
    monkeypatch.setattr("spacy_smartsub.srl.state.load_pretrained", None)
    assert "Argument F1" in smartsub("evaluate", SAMPLE / "dev.jsonl", "-m", tiny_path).out


def test_a_sourced_explainer_never_explains_its_old_pipeline(tiny_path, tmp_path):
    old = spacy.load(STORED / "pipeline")
    old.get_pipe("srl").head.argument_tags.weight.data.zero_()
    old.remove_pipe("smartsub_explainer")
    old.add_pipe("smartsub_explainer", config={"method": "delete"})
    old.to_disk(tmp_path)
    config = load_config(tmp_path / "config.cfg")
    sources = {"srl": tiny_path, "smartsub_explainer": tmp_path}
    config["components"] = {name: {"source": str(path)} for name, path in sources.items()}
    nlp = load_model_from_config(config)
    found = nlp(TEXT)._.explanations
    assert "DOSE" in [e.label for e in found] and all(e.reproduced for e in found)
