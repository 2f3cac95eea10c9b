"""Past 100 words, a sentence is read and explained in overlapping parts."""

import pytest
from helpers import smartsub
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc

from spacy_smartsub import SmartsubError
from spacy_smartsub.explainer.predictors.protocol import Case, Track
from spacy_smartsub.explainer.scoring.engine import count_variants, count_work
from spacy_smartsub.explainer.scoring.task import Task
from spacy_smartsub.text.parts import PART_WORDS, cut_sentence
from spacy_smartsub.text.sentences import Sentence

CLAUSE = "the drug inhibited the kinase , and".split()


def one_sentence(nlp, words):
    return Doc(nlp.vocab, words, sent_starts=[True] + [False] * (len(words) - 1))


@given(length=st.integers(1, 700))
def test_each_word_is_in_one_core_with_its_neighbours_in_view(blank, length):
    doc = one_sentence(blank, ["word"] * length)
    parts = cut_sentence(Sentence.from_range(doc, 0, length))
    assert [i for part in parts for i in part.core] == list(range(length))
    for part in parts:
        seen = part.sentence.indices
        assert len(seen) == min(length, PART_WORDS)
        assert seen[0] <= max(0, part.core.start - 24)
        assert seen[-1] >= min(length, part.core.stop + 24) - 1


def test_each_predicate_is_labelled_and_explained_once(nlp, explain_with):
    doc = explain_with(one_sentence(nlp, CLAUSE * 30), method="mask", labels=["V"])
    verbs = [token.i for token in doc if token.text == "inhibited"]
    assert [frame.predicate.start for frame in doc._.frames] == verbs
    assert all(token.pos_ for token in doc) and len(list(doc.sents)) == 1
    assert [e.span.start for e in doc._.explanations] == verbs
    for e in doc._.explanations:
        assert e.reproduced and len(e.tokens) == len(e.impact) == PART_WORDS
        assert e.tokens.start <= e.span.start < e.tokens.end


def test_the_limit_counts_a_long_sentences_variants_several_times(nlp, label):
    explainer = nlp.create_pipe("smartsub_explainer", "other", config={"method": "mask"})
    runner, doc = explainer.runner(), label(one_sentence(nlp, CLAUSE * 14))
    (task,) = explainer.tasks(doc, runner)
    explainer.max_variants = 2 * count_variants(task, runner)
    with pytest.raises(SmartsubError, match="count several times"):
        explainer(doc)
    short = Sentence.from_range(doc, 0, 30)
    ordinary = Task(Case(short, [Track(task.case.tracks[0].tagset, [("V", 2, 3)])]))
    assert count_work([(ordinary, count_variants(ordinary, runner))]) == 31


def test_a_dry_run_says_that_a_run_would_be_refused():
    text = " ".join(CLAUSE * 14)
    options = ["explain", text, "--method", "mask", "--dry-run"]
    assert "refused" not in smartsub(*options).out
    assert "refused: 1" in smartsub(*options, "--max-variants", 200).out
