import json

import pytest
import spacy
from helpers import frames_of, sample_examples, smartsub

from spacy_smartsub import SmartsubError
from spacy_smartsub.corpus.items import Item
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.teaching.corrections import read_correction

DOSED, SOLD = "The lambs received zinc at 35 mg.", "Ann sold the boat and left."
ARGUMENTS = [("ARG0", "The lambs"), ("ARG1", "zinc"), ("DOSE", "at 35 mg")]
CORRECTIONS = [
    {
        "text": DOSED,
        "gold": [{"text": "received", "arguments": [{"role": r, "text": t} for r, t in ARGUMENTS]}],
    },
    {"text": "They bought a <b> washing machine and sang.", "not_predicates": ["sang"]},
]


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    folder = tmp_path_factory.mktemp("taught")
    (folder / "a.jsonl").write_text("\n".join(map(json.dumps, CORRECTIONS)))
    result = smartsub("teach", folder / "a.jsonl", "-o", folder / "nlp")
    assert result.code == 0, result.err
    return folder, result


@pytest.fixture(scope="module")
def labeller():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    return nlp


def test_teaching_writes_a_ready_pipeline_and_keeps_the_rest(taught, label):
    folder, result = taught
    assert "learned: 'received'" in result.out and "NOT" not in result.out
    nlp = spacy.load(folder / "nlp")
    doc = nlp(DOSED)
    assert frames_of(doc) == [("received", ARGUMENTS)]
    assert doc._.explanations[-1].label == "DOSE" and doc._.explanations[-1].substitutes[1]
    for text in (SOLD, "The kinase is activated by calcium at the membrane."):
        assert frames_of(nlp(text, disable=["smartsub_explainer"])) == frames_of(label(text))
    assert "exists already" in smartsub("teach", folder / "a.jsonl", "-o", folder / "nlp").err


def test_diff_shows_what_changed_and_which_is_right(taught):
    command = ["diff", "biomedical", taught[0] / "nlp", "-i", taught[0] / "a.jsonl"]
    changes = [json.loads(line) for line in smartsub(*command, "-f", "jsonl").out.splitlines()]
    found = {c["predicate"]: (c["change"], c["verdict"]) for c in changes}
    assert (found["received"], found["sang"]) == (("changed", "better"), ("lost", "better"))
    text = smartsub(*command).out
    assert "[+DOSE+]  at 35 mg" in text and "2 got better and 0 worse" in text
    page = smartsub(*command, "-f", "html").out
    assert "<ins>DOSE</ins>" in page and "a &lt;b&gt; washing" in page


@pytest.mark.parametrize(
    "edit", [{"text": "boat"}, {"start": 3}, {"start_char": 13}, {"text": "boat", "start": 3}]
)
def test_the_output_of_label_can_be_edited_in_place(labeller, edit):
    record = doc_to_record(labeller(SOLD))
    record["frames"][0]["arguments"][1] |= edit
    del record["frames"][1]
    correction = read_correction(Item("here", record), labeller)
    assert frames_of(correction.doc) == [("sold", [("ARG0", "Ann"), ("ARG1", "boat")])]
    assert [span.text for span in correction.not_predicates] == ["left"]


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({}, "holds no 'gold'"),
        ({"not_predicates": ["sank"]}, "no whole tokens"),
        ({"gold": [{"text": "sold"}], "not_predicates": ["sold"]}, "too"),
        (
            {"gold": [{"text": "sold", "arguments": [{"role": "A0", "text": "Ann sold"}]}]},
            "overlaps",
        ),
        ({"frames": [{"text": "sank", "start": 1, "end": 2}]}, "no whole tokens"),
    ],
)
def test_a_bad_correction_is_named(labeller, record, message):
    with pytest.raises(SmartsubError, match=f"here: .*{message}"):
        read_correction(Item("here", {"text": SOLD, **record}), labeller)


def test_rehearse_pulls_a_model_back_to_what_it_was(tiny_path):
    nlp = spacy.load(tiny_path)
    examples, optimizer = sample_examples(nlp), nlp.resume_training()
    optimizer.learn_rate = 0.01
    tags = nlp.get_pipe("srl").head.argument_tags
    tags.weight.data.zero_()
    tags.bias.data.zero_()[0] = 5
    assert nlp.evaluate(examples)["srl_arg_f"] == 0
    for _ in range(40):
        nlp.rehearse(examples, sgd=optimizer)
    assert nlp.evaluate(examples)["srl_arg_f"] > 0.9
