import json
import os
import pickle
import subprocess
import sys
from unittest import mock

import numpy as np
import pytest
import spacy
from helpers import assert_same_explanations
from spacy.tokens import Doc, DocBin

from spacy_smartsub import SmartsubError
from spacy_smartsub.annotation.frames import make_frame, write_frames
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.explainer.predictors.variants import mask, unchanged
from spacy_smartsub.neural.modes import one_thread
from spacy_smartsub.srl.reader import Reader

TEXT = "Zinc blocks the channel."
TWO_FRAMES = "The protein binds the enzyme that cuts actin."


@pytest.fixture(scope="module")
def doc(nlp):
    return nlp(TEXT)


def test_arrays_line_up_with_tokens(nlp):
    doc = nlp("It rains. Hsp90β inhibits NF-κB in Sjögren's syndrome.")
    e = doc._.explanations[-1]
    assert e.tokens.text == "Hsp90β inhibits NF-κB in Sjögren's syndrome." and e.reproduced
    assert len(e.impact) == len(e.stderr) == len(e.substitutes) == len(e.tokens)
    assert [bool(words) for words in e.substitutes] == np.isfinite(e.impact).tolist()
    assert doc[3]._.impact[e.key] == e.impact[0] and e.key not in doc[0]._.impact
    assert e.usefulness is None and doc[3]._.usefulness == {}


@pytest.mark.parametrize("text", ["Incubate.", "Incubate"])
def test_a_sentence_of_one_word(nlp, text):
    doc = nlp.make_doc(text)
    doc.spans["srl_predicates"] = [doc[:1]]
    (e,) = nlp(doc)._.explanations
    assert np.isfinite(e.impact).tolist() == [True, False][: len(doc)]


def test_gold_that_disagrees_shows_both_spans(nlp):
    doc = nlp.make_doc("Exon 7 is skipped in patients.")
    gold = make_frame(doc, (3, 4), [("ARG1", 0, 1), ("ARGR", 5, 6)])
    write_frames(doc, [gold], key="srl_gold")
    found = {(e.predicate.text, e.label): e for e in nlp(doc)._.explanations}
    wrong, missed = found["skipped", "ARG1"], found["skipped", "ARGR"]
    assert (wrong.span.text, wrong.gold.text, wrong.missed) == ("Exon 7", "Exon", False)
    assert not np.allclose(wrong.usefulness, wrong.impact, equal_nan=True)
    assert missed.missed and np.isnan(missed.impact).all() and np.isfinite(missed.usefulness).any()
    assert found["is", "V"].usefulness is None
    doc._.srl_complete = True
    assert all(e.usefulness is not None for e in nlp(doc)._.explanations)


def test_the_same_in_any_company(nlp, doc):
    docs = list(nlp.pipe([TWO_FRAMES, TEXT, TEXT]))
    for other in (*docs[1:], nlp(TEXT)):
        assert_same_explanations(doc._.explanations, other._.explanations)


def test_results_survive_storage(nlp, doc):
    binned = DocBin().from_bytes(DocBin(docs=[doc], store_user_data=True).to_bytes())
    for copy in (
        next(binned.get_docs(spacy.blank("en").vocab)),
        Doc(nlp.vocab).from_bytes(doc.to_bytes()),
        pickle.loads(pickle.dumps(doc)),
    ):
        assert json.dumps(doc_to_record(copy)) == json.dumps(doc_to_record(doc))
    copy = Doc(nlp.vocab).from_json(doc.to_json(underscore=["smartsub"]))
    assert_same_explanations(doc._.explanations, copy._.explanations)


def test_two_processes(nlp, doc):
    for other in nlp.pipe([TEXT, TEXT], n_process=2, batch_size=1):
        assert_same_explanations(doc._.explanations, other._.explanations)


def test_a_saved_pipeline_works_offline_in_a_fresh_process(nlp, explain_with, tmp_path):
    nlp.to_disk(tmp_path / "nlp")
    code = "import spacy, sys; spacy.load(sys.argv[1])(sys.argv[2]).to_disk(sys.argv[3])"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty"), "OMP_NUM_THREADS": "1"}
    command = [sys.executable, "-c", code, tmp_path / "nlp", TEXT, tmp_path / "doc"]
    run = subprocess.run(command, check=True, env=os.environ | offline, capture_output=True)
    assert run.stderr.count(b"Could not load the masked language model") == 1
    doc = explain_with(TEXT, samples=2, language_model="none")
    assert_same_explanations(
        doc._.explanations, Doc(nlp.vocab).from_disk(tmp_path / "doc")._.explanations
    )
    (tmp_path / "nlp" / "smartsub_explainer" / "candidates.safetensors").unlink()
    with pytest.raises(SmartsubError, match="candidates.safetensors: is missing"):
        spacy.load(tmp_path / "nlp")


def encoded_by(run):
    spying = mock.patch.object(Reader, "read", autospec=True, side_effect=Reader.read)
    with one_thread(), spying as spy:
        run()
    return [[variant.words for variant in call.args[1]] for call in spy.call_args_list[1:]]


def test_variants_are_batched_across_sentences_and_encoded_once_for_all_frames(explain_with):
    batches = encoded_by(lambda: explain_with(f"{TEXT} {TWO_FRAMES}", method="mask", scope="all"))
    assert [len(batch) for batch in batches] == [2, 5 + 9]
    assert max(len(words) for batch in batches for words in batch) == 9


def test_choosing_spans_moves_no_score(nlp, explain_with, label):
    full = nlp(TWO_FRAMES)._.explanations
    chosen = explain_with(TWO_FRAMES, samples=2, labels=["A1"], predicates=["cut"])._.explanations
    assert [e.span.text for e in chosen] == ["actin"]
    assert_same_explanations(full[-1:], chosen)
    doc = explain_with(TWO_FRAMES, on_demand=True)
    assert doc._.explanations == []
    explainer = nlp.get_pipe("smartsub_explainer")
    assert_same_explanations(full[-1:], explainer.explain_span(doc[7:8]))
    doc.spans["smartsub_spans"] = [doc[7:8]]
    assert_same_explanations(full[-1:], explainer(doc)._.explanations)
    with pytest.raises(SmartsubError, match="no span"):
        explainer.explain_span(doc[1:4])


def test_deleting_a_predicate_empties_its_frame(explain_with):
    doc = explain_with(TEXT, method="delete")
    e, argument = doc._.explanations[-1], doc._.frames[0].arguments[-1]
    assert e.outcomes[1] == [[]] and e.impact[1] >= argument.score - 0.1


@pytest.mark.parametrize("precision", ["float32", "auto"])
def test_our_mask_is_special_and_a_typed_one_is_text(nlp, label, precision, monkeypatch):
    monkeypatch.setattr(nlp.get_pipe("srl"), "precision", precision)
    runner = nlp.get_pipe("smartsub_explainer").runner()
    (case,) = runner.predictor.cases(label("Zinc blocks [MASK] and [SEP]."))
    module, seen = runner.predictor.transformer.transformer, []
    words = module.get_input_embeddings()
    with words.register_forward_pre_hook(lambda _, inputs: seen.extend(inputs)):
        for variant in (unchanged(case.sentence), mask(case.sentence, [0], "[MASK]")):
            runner.predictor.predict([(case, variant)])
    plain, masked = (ids[0].tolist() for ids in seen)
    assert (plain.count(103), plain.count(102)) == (0, 1) and masked == [101, 103, *plain[2:]]


def test_attention_through_the_component(explain_with):
    e = explain_with(TEXT, method="attention", scope="all")._.explanations[0]
    assert (e.impact >= 0).all() and 0 < e.impact.sum() <= 1


def test_limits_and_misuse_are_named(nlp, explain_with):
    with pytest.raises(SmartsubError, match="13 variants, past the limit of 10"):
        explain_with(TEXT, scope="content", max_changes=0, max_variants=10)
    other = spacy.blank("en")
    for name in nlp.pipe_names:
        other.add_pipe(name, source=nlp)
    with pytest.raises(SmartsubError, match="another pipeline"):
        other(TEXT)


def test_retokenising_keeps_frames_and_refuses_stale_scores(nlp):
    doc = nlp("The old drug blocks the channel.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:3])
    assert [span.text for span in doc._.predicates] == ["blocks"]
    with pytest.raises(SmartsubError, match="Explain it again"):
        _ = doc._.explanations


def test_the_error_handler_is_called(nlp):
    explainer, seen = nlp.create_pipe("smartsub_explainer", "other"), []
    explainer.set_error_handler(lambda name, pipe, docs, error: seen.append(str(error)))
    assert list(explainer.pipe([nlp.make_doc(TEXT)])) == [] and "no frames" in seen[0]
