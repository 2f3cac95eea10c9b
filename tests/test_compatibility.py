"""What released programs call, and what released versions stored."""

import dataclasses
import inspect
import json
import shutil
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import safetensors.numpy
import spacy
import typer
from helpers import ROOT, frames_of, smartsub
from spacy.tokens import Doc, Token

import spacy_smartsub
from spacy_smartsub import SmartsubError
from spacy_smartsub.annotation.frames import STATUSES
from spacy_smartsub.cli import app
from spacy_smartsub.corpus.formats.docbin import read_docbin
from spacy_smartsub.explainer.methods import smart
from spacy_smartsub.explainer.substitution.table import CandidateTable, default_table

STORED = ROOT / "tests" / "fixtures" / "format1"


def public_surface():
    names = []
    for name in spacy_smartsub.__all__:
        value = getattr(spacy_smartsub, name)
        names.append(name)
        if dataclasses.is_dataclass(value):
            names += [f"{name}.{field.name}" for field in dataclasses.fields(value)]
        elif inspect.isfunction(value):
            names += [f"{name}({key})" for key in inspect.signature(value).parameters]
    nlp = spacy.blank("en")
    for factory in ("srl", "smartsub_explainer"):
        config = nlp.get_factory_meta(factory).default_config
        names += [
            f"{factory}.{key}={'...' if isinstance(v, dict) else v}" for key, v in config.items()
        ]
    for kind in ("architectures", "scorers", "readers", "misc"):
        for name, function in getattr(spacy.registry, kind).get_all().items():
            if name.startswith("spacy-smartsub."):
                names += [
                    f"@{name}",
                    *(f"@{name}({p})" for p in inspect.signature(function).parameters),
                ]
    for name, command in typer.main.get_command(app).commands.items():
        names += [
            f"smartsub {name} {flag}" for parameter in command.params for flag in parameter.opts
        ]
    return set(names)


def test_public_names_settings_and_flags_stay():
    assert set((STORED.parent / "public_names.txt").read_text().splitlines()) == public_surface()
    for name in (
        "frames",
        "predicates",
        "arguments",
        "explanations",
        "srl_complete",
        "cats_gold",
        "smartsub",
    ):
        assert Doc.has_extension(name)
    assert Token.has_extension("impact") and Token.has_extension("usefulness")


def test_spacy_blank_loads_nothing_heavy():
    code = "import spacy, sys; spacy.blank('en'); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "spacy_smartsub.factories" in loaded
    assert not loaded & {"spacy_smartsub.srl", "lemminflect", "shap", "distributed", "onnxruntime"}


def explain_as_stored(pipeline, text, substitutes):
    """Today's substitutes are others. With the stored ones, the stored scores must come back."""

    def pick(task, runner, words, n_likely, n_unrelated):
        return {i: substitutes[i] for i in words}

    with mock.patch.object(smart, "_pick", pick):
        return spacy.load(pipeline)(text)


def assert_same_confidences(new, old):
    """They show the weights alone. Impact depends on the decoder too, which gets mended."""
    new, old = (np.concatenate(record["confidences"]) for record in (new, old))
    assert len(old) > 20
    np.testing.assert_allclose(new, old, atol=1e-3)


def test_format_1_opens_whole(blank):
    record = json.loads((STORED / "explained.jsonl").read_text())
    (stored,) = read_docbin(STORED / "explained.spacy", blank.vocab)
    fresh = explain_as_stored(
        STORED / "pipeline", record["text"], record["explanations"][0]["substitutes"]
    )
    wanted = [
        (f["text"], [(a["role"], a["text"]) for a in f["arguments"]]) for f in record["frames"]
    ]
    assert frames_of(stored) == frames_of(fresh) == wanted != []
    for old, new, line in zip(
        stored._.explanations, fresh._.explanations, record["explanations"], strict=True
    ):
        assert old.substitutes == line["substitutes"]
        np.testing.assert_array_equal(old.impact, np.array(line["impact"], dtype=float))
        np.testing.assert_allclose(new.impact, old.impact, atol=1e-4)
    assert smartsub("report", STORED / "explained.jsonl").code == 0
    assert smartsub("label", "-i", STORED / "explained.jsonl", "-m", STORED / "pipeline").code == 0
    assert "aspirin" in CandidateTable.from_disk(STORED / "candidates.safetensors").lemmas
    assert spacy.load(STORED / "tasc")("a good film").cats["POS"] > 0.7


@pytest.mark.parametrize("component", ["srl", "smartsub_explainer"])
def test_a_newer_component_is_refused(component, tmp_path):
    cfg = shutil.copytree(STORED / "pipeline", tmp_path / "copy") / component / "cfg.json"
    cfg.write_text(json.dumps({**json.loads(cfg.read_text()), "format": 99}))
    with pytest.raises(SmartsubError, match="format 99 is newer"):
        spacy.load(tmp_path / "copy")


def test_newer_tables_and_docs_are_refused(blank):
    table = safetensors.numpy.save({"info": np.frombuffer(b'{"format": 99}', np.uint8)})
    (doc,) = read_docbin(STORED / "explained.spacy", blank.vocab)
    doc._.smartsub["format"] = doc.spans["srl"].attrs["format"] = 99
    for read in (
        lambda: CandidateTable.from_bytes(table),
        lambda: doc._.explanations,
        lambda: doc._.frames,
    ):
        with pytest.raises(SmartsubError, match="format 99 is newer"):
            read()


def test_format_2_opens_whole():
    folder = STORED.with_name("format2")
    record = json.loads((folder / "explained.jsonl").read_text())
    fresh = explain_as_stored(
        folder / "pipeline", record["text"], record["explanations"][0]["substitutes"]
    )
    fresh = [e for e in fresh._.explanations if e.label not in STATUSES]
    assert fresh and smartsub("report", folder / "explained.jsonl").code == 0
    for new, stored in zip(fresh, record["explanations"], strict=True):
        assert (new.label, new.substitutes) == (stored["label"], stored["substitutes"])
        assert_same_confidences(new.record, stored)


def test_the_rest_of_format_2_opens_whole(blank, tmp_path):
    folder = STORED.with_name("format2")
    pipeline = shutil.copytree(folder / "pipeline", tmp_path / "pipeline")
    shutil.copytree(folder / "explainer", pipeline / "smartsub_explainer", dirs_exist_ok=True)
    (stored,) = read_docbin(folder / "explained.spacy", blank.vocab)
    fresh = explain_as_stored(pipeline, stored.text, stored._.explanations[0].substitutes)
    assert frames_of(fresh) == frames_of(stored) != []
    for new, old in zip(fresh._.explanations, stored._.explanations, strict=True):
        assert new.substitutes == old.substitutes and old.settings["samples"] == 6
        assert_same_confidences(new.record, old.record)
    report = smartsub("report", folder / "shards")
    assert "of 1 documents" in report.out and (report.code, report.err) == (0, "")
    assert spacy.load(folder / "tasc")("a good film").cats["POS"] > 0.7


def test_a_table_of_an_earlier_default_keeps_its_words_and_gets_new_vectors(nlp, label, tmp_path):
    today, path = default_table(), tmp_path / "old.safetensors"
    entries, about = today.entries[::10], {"language": "en", "encoder": today.encoder}
    vectors = np.random.default_rng(0).normal(size=(len(entries), 384)).astype("f")
    CandidateTable(entries, vectors, fingerprint=today.fingerprint[::-1], **about).to_disk(path)
    config = {"method": "original", "candidates": str(path)}
    explainer, old = (
        nlp.create_pipe("smartsub_explainer", "other", config=config),
        CandidateTable.from_disk(path),
    )
    encoder = explainer.source.get_spare()
    assert not encoder.matches(old.fingerprint)
    (used,) = explainer(label("Zinc blocks the channel."))._.explanations[0].substitutes[3]
    assert explainer.table.entries == old.entries and used in old.lemmas
    assert encoder.matches(explainer.table.fingerprint)
