import json
import pickle
import shutil

import numpy as np
import pytest
import spacy
from helpers import ROOT, SAMPLE, TINY_SRL, fit, frames_of, sample_examples
from spacy.cli.train import train
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_smartsub import SmartsubError
from spacy_smartsub.annotation.frames import make_frame, write_frames
from spacy_smartsub.corpus.annotated import read_annotated
from spacy_smartsub.corpus.examples import join_hyphens, mark_negation
from spacy_smartsub.corpus.formats.docbin import write_docbin
from spacy_smartsub.srl.labels import Labels
from spacy_smartsub.srl.renumbering import renumber
from spacy_smartsub.srl.scorer import score_srl
from spacy_smartsub.srl.targets import UNKNOWN, make_targets

TEXT = "Patients received aspirin at 75 mg for six weeks."


def annotate(blank, text, *frames, complete=False):
    doc = blank(text)
    write_frames(doc, [make_frame(doc, *frame) for frame in frames])
    doc._.srl_complete = complete
    return doc


def test_it_overfits(tiny):
    scores = tiny.evaluate(sample_examples(tiny))
    assert scores["srl_arg_f"] == scores["srl_pred_f"] == scores["srl_sense_acc"] == 1
    assert "DOSE" in tiny.get_pipe("srl").labels


def test_saving_and_loading(tiny, tiny_path):
    from_bytes = spacy.util.load_model_from_config(tiny.config).from_bytes(tiny.to_bytes())
    for copy in (spacy.load(tiny_path), from_bytes, pickle.loads(pickle.dumps(tiny))):
        assert copy(TEXT).spans["srl"].attrs == tiny(TEXT).spans["srl"].attrs


@pytest.mark.parametrize("name", ["cfg.json", "head.safetensors", "encoder.bin"])
@pytest.mark.parametrize("cut", [True, False])
def test_a_broken_file_is_named(tiny_path, tmp_path, name, cut):
    file = shutil.copytree(tiny_path, tmp_path / "copy") / "srl" / name
    file.write_bytes(file.read_bytes()[:100]) if cut else file.unlink()
    with pytest.raises(SmartsubError, match=name):
        spacy.load(tmp_path / "copy")


def test_an_untrained_component_and_data_without_frames_say_so():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config=TINY_SRL)
    with pytest.raises(SmartsubError, match="never trained"):
        nlp(TEXT)
    with pytest.raises(SmartsubError, match="has no frames"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc(TEXT), {})])


def test_label_data_initialises_another_component(tiny):
    data, nlp = json.loads(json.dumps(tiny.get_pipe("srl").label_data)), spacy.blank("en")
    srl = nlp.add_pipe("srl", config=TINY_SRL)
    srl.initialize(lambda: sample_examples(nlp, 1), nlp=nlp, labels=data)
    assert srl.label_data == data
    assert (srl.add_label("A4"), srl.add_label("ARG4"), srl.labels[-1]) == (1, 0, "ARG4")


@pytest.mark.parametrize(("complete", "other"), [(False, UNKNOWN), (True, 0)])
def test_unannotated_predicates_are_unknown_not_negative(tiny, blank, complete, other):
    doc = annotate(blank, "Rats ran and ate", ((1, 2), [("ARG0", 0, 1)]), complete=complete)
    (targets,) = make_targets(Example(blank(doc.text), doc), tiny.get_pipe("srl").schema)
    assert targets.predicate_tags.tolist() == [other, 1, other, other]


def test_only_words_that_can_be_no_predicate_are_negatives_in_partial_data(nlp, blank):
    srl = nlp.get_pipe("srl")
    doc = annotate(blank, "Parkin binds the receptor florbicates growth", ((1, 2), []))
    (targets,) = make_targets(Example(blank(doc.text), doc), Labels.from_dict(srl.label_data))
    assert targets.predicate_tags.tolist() == [0, 1, 0, 0, UNKNOWN, UNKNOWN]


def test_gold_is_carried_over_to_other_tokens(tiny, blank):
    doc, labels = (
        annotate(blank, "Wild-type rats ran", ((4, 5), [("ARG0", 0, 4)])),
        tiny.get_pipe("srl").schema,
    )
    (targets,) = make_targets(Example(join_hyphens(doc), doc), labels)
    assert targets.sentence.words == ("Wild-type", "rats", "ran")
    assert labels.argument_tags.spans(targets.frames[0].tags[:2]) == [("ARG0", 0, 2)]


def test_pasbio_roles_take_the_columns_of_the_propbank_roles_that_they_resemble():
    roles = ["ARG0", "ARG1", "ARG2", "ARGM-NEG"]
    columns, bias = renumber("pasbio:result.01", roles)
    assert columns.tolist() == [0, 3, 4, 5, 6, 1, 2, 7, 8]
    assert (bias < 0).tolist() == [False] * 5 + [True] * 2 + [False] * 2
    assert renumber("propbank:result.01", roles)[0].tolist() == list(range(9))


def test_the_scorer_ties_arguments_to_predicates_and_skips_unknown_frames(blank):
    text, rats = "Rats ran and ate", [("ARG0", 0, 1)]
    predicted = annotate(blank, text, ((1, 2), []), ((3, 4), rats))
    wrong_owner = score_srl(
        [Example(predicted, annotate(blank, text, ((1, 2), rats), ((3, 4), [])))]
    )
    assert wrong_owner["srl_arg_f"] == 0
    for complete, precision in ((False, 1), (True, 0.5)):
        gold = annotate(blank, text, ((1, 2), rats), complete=complete)
        both = annotate(blank, text, ((1, 2), rats), ((3, 4), rats))
        assert score_srl([Example(both, gold)])["srl_arg_p"] == precision


@pytest.mark.parametrize(
    ("text", "added"),
    [("It is not fully lost", 1), ("It is not only lost", 0), ("Not all were soon lost", 0)],
)
def test_negation_is_added_to_training_frames(blank, text, added):
    assert len(mark_negation(make_frame(blank(text), (4, 5), [])).arguments) == added


def test_a_listener_trains_and_refuses_to_run_without_its_encoder():
    nlp = spacy.blank("en")
    nlp.add_pipe("tok2vec", config={"model": TINY_SRL["model"]["tok2vec"]})
    listener = {"@architectures": "spacy.Tok2VecListener.v1", "width": 32}
    nlp.add_pipe("srl", config={**TINY_SRL, "model": {**TINY_SRL["model"], "tok2vec": listener}})
    examples = sample_examples(nlp)
    fit(nlp, [*examples, Example(Doc(nlp.vocab), Doc(nlp.vocab))], 80)
    assert nlp.evaluate(examples)["srl_arg_f"] == 1
    with pytest.raises(SmartsubError, match="has not run"):
        nlp(TEXT, disable=["tok2vec"])
    nlp.add_pipe("smartsub_explainer", config={"method": "delete", "scope": "all"})
    assert all(e.reproduced for e in nlp(TEXT)._.explanations) and frames_of(nlp(TEXT))


@pytest.mark.parametrize("config", ["srl", "cnn", "biobert", "shared_transformer"])
def test_each_config_trains_with_spacy_train(config, blank, tmp_path):
    docs = list(read_annotated(SAMPLE / "dev.jsonl", blank))
    for doc in docs:
        doc.ents = [Span(doc, 0, 1, "THING")]
    write_docbin(tmp_path / "data.spacy", docs)
    overrides = {f"paths.{name}": str(tmp_path / "data.spacy") for name in ("train", "dev")}
    overrides |= {"training.max_steps": 3, "training.optimizer.learn_rate.warmup_steps": 1}
    if config == "biobert":  # Same architecture and vocabulary.
        overrides["components.srl.model.tok2vec.name"] = "google-bert/bert-base-cased"
    train(ROOT / "configs" / f"{config}.cfg", tmp_path / "out", overrides=overrides)
    first, last = (spacy.load(tmp_path / "out" / name) for name in ("model-best", "model-last"))
    weights = [nlp.get_pipe("srl").head.word.weight.detach() for nlp in (first, last)]
    assert not np.allclose(*weights)
    last.add_pipe("smartsub_explainer", config={"method": "delete", "scope": "all"})
    doc = last.make_doc("Rats ran.")
    doc.spans["srl_predicates"] = [doc[1:2]]
    assert np.isfinite(last(doc)._.explanations[0].impact).all()
    shutil.rmtree(tmp_path / "out")


def test_the_scorer_joins_the_parts_of_one_argument(blank):
    text, first = "Rats , Ann said , ran", ("ARG1", 0, 1)
    gold = annotate(blank, text, ((3, 4), [first, ("C-ARG1", 5, 6)]))
    assert score_srl([Example(gold, gold)])["srl_arg_f"] == 1
    assert score_srl([Example(annotate(blank, text, ((3, 4), [first])), gold)])["srl_arg_f"] == 0
