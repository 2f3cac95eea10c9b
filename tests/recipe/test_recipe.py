"""The recipe's own choices. `.ci/run` runs all of its steps at a tiny size."""

import pytest
import torch
from helpers import frames_of

from spacy_smartsub.corpus.formats.docbin import write_docbin
from spacy_smartsub.pretrained import FOLDER
from spacy_smartsub.recipe.data.prepare import without_copies
from spacy_smartsub.recipe.data.tree_sentences import take_trees
from spacy_smartsub.recipe.labels.slots import Need, Slot
from spacy_smartsub.recipe.labels.usage import meant_sense, usual_roles
from spacy_smartsub.recipe.training.lessons import Stage
from spacy_smartsub.recipe.training.stages import train_stage
from spacy_smartsub.recipe.training.starts import load_packed

TEXTS = [
    "Yeast pumps were blocked, as copper blocks.",
    "Rain fills the northern rivers.",
    "Do it now.",
]
HELD_OUT = ["Copper blocks yeast pumps.", "Please do it now."]


def test_sentences_that_resemble_held_out_ones_are_kept_out_of_training(blank):
    docs, held_out, dropped = list(blank.pipe(TEXTS)), list(blank.pipe(HELD_OUT)), []
    assert [doc.text for doc in without_copies(docs, held_out, dropped.append)] == TEXTS[1:2]
    assert len(dropped) == 2 and "resembles a dev or test sentence" in str(dropped[0])
    taken = take_trees([(None, doc) for doc in docs], 100, HELD_OUT)
    assert [doc.text for _, doc in taken] == TEXTS[1:2]


@pytest.mark.parametrize(
    ("sense", "place", "words", "clausal", "wanted"),
    [
        ("express.03", "object", "the receptor", True, ["ARG2"]),
        ("express.03", "of", "of both genes", False, ["ARG1"]),
        ("express.03", "subject", "we", True, []),
        ("induce.01", "oblique", "tnf", False, ["ARG0"]),
        ("phosphorylate.01", "agent", "by erk", True, ["ARG2"]),
        ("phosphorylate.01", "subject", "tyrosine", False, ["ARGM-LOC"]),
        ("increase.01", "in", "in weight", False, ["ARG1"]),
        ("increase.01", "in", "in mice", True, []),
    ],
)
def test_biomedical_usage_follows_the_frame_files(sense, place, words, clausal, wanted):
    roles = {"ARG2": "instrument, an enzyme"} if sense == "phosphorylate.01" else {}
    assert usual_roles(sense, [place], words.split(), roles, clausal=clausal) == wanted


def test_a_sense_is_replaced_unless_the_sentence_shows_it_to_be_right():
    def meant(sense, place, text):
        return meant_sense(sense, "verb", [Slot((0, 1), place, Need.ANY)], text.split())

    assert meant("express.01", "in", "It is expressed in cells") == "express.03"
    assert meant("express.01", "as", "It is expressed as means") == "express.01"
    assert meant("treat.03", "with", "Cells were treated with it") == "treat.04"
    assert meant("treat.03", "with", "Patients were treated with it") == "treat.03"


def test_a_student_learns_a_teachers_frames_from_unlabelled_text(tmp_path):
    (nlp, student), (_, teacher) = (load_packed(FOLDER) for _ in range(2))
    texts = ["The drug blocks the kinase.", "Ann sold the old boat to a man from Leeds."]
    wanted = [frames_of(teacher(nlp.make_doc(text))) for text in texts]
    write_docbin(tmp_path / "text.spacy", map(nlp.make_doc, texts))
    torch.nn.init.zeros_(student.head.argument_tags.weight)
    assert [frames_of(doc) for doc in nlp.pipe(texts)] != wanted
    stage = Stage({}, 24, encoder_rate=0, head_rate=0.004, imitate={"text": 600})
    train_stage(nlp, student, stage, tmp_path, tmp_path / "checkpoint", teacher=teacher)
    assert [frames_of(doc) for doc in nlp.pipe(texts)] == wanted
