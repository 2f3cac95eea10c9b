import csv
import io

import pytest
from helpers import ROOT, smartsub
from spacy.tokens import Span

from spacy_smartsub import SmartsubError, relations
from spacy_smartsub.text.inflection import predicate_lemma


def row_of(label, text, lemma):
    (row,) = [row for row in relations(label(text)) if row["lemma"] == lemma]
    return row


@pytest.mark.parametrize(
    "text",
    [
        "Rapamycin inhibits mTOR.",
        "mTOR is inhibited by rapamycin.",
        "The inhibition of mTOR by rapamycin was complete.",
        "Rapamycin-mediated inhibition of mTOR was complete.",
        "We used rapamycin, which inhibits mTOR.",
    ],
)
def test_each_construction_gives_one_row(label, text):
    row = row_of(label, text, "inhibit")
    assert (row["agent"].lower(), row["theme"], row["negated"]) == ("rapamycin", "mTOR", False)
    for part in ("agent", "theme", "predicate"):
        assert text[row[f"{part}_start_char"] : row[f"{part}_end_char"]] == row[part]


@pytest.mark.parametrize(
    "text", ["These cells express BAG-1.", "BAG-1 is expressed.", "BAG-1 expression was high."]
)
def test_the_theme_is_the_same_in_both_inventories(label, text):
    assert row_of(label, text, "express")["theme"] == "BAG-1"


@pytest.mark.parametrize(
    ("text", "negated", "modal"),
    [
        ("The mice did not develop tumours.", True, None),
        ("The mice never developed tumours.", True, None),
        ("Neither the males nor the females developed tumours.", True, None),
        ("The mice neither lost weight nor developed tumours.", True, None),
        ("No mice developed tumours.", True, None),
        ("The mice developed no tumours.", True, None),
        ("The mice failed to develop tumours.", True, None),
        ("The mice cannot develop tumours.", True, "can"),
        ("The mice may develop tumours.", False, "may"),
        ("The mice not only developed tumours but died.", False, None),
        ("Mice that did not eat developed tumours.", False, None),
    ],
)
def test_negation_and_modals(label, text, negated, modal):
    row = row_of(label, text, "develop")
    assert (row["negated"], row["modal"]) == (negated, modal)


def test_auxiliaries_are_left_out_and_entities_named(label):
    doc = label("The kinase has been blocked by dietary zinc.")
    doc.ents = [Span(doc, 7, 8, "CHEMICAL")]
    (row,) = relations([doc])
    assert [(e["label"], e["text"]) for e in row["agent_entities"]] == [("CHEMICAL", "zinc")]
    assert row["theme_entities"] == []


def test_docs_without_frames_are_refused(blank):
    with pytest.raises(SmartsubError, match="has no frames"):
        relations([blank("Hi.")])


def test_from_pubmed_to_a_table():
    result = smartsub("relations", "-i", ROOT / "tests/fixtures/formats/pubmed.nbib", "-f", "csv")
    (row,) = [row for row in csv.DictReader(io.StringIO(result.out)) if row["lemma"] == "block"]
    assert (row["id"], row["agent"], row["theme"]) == ("11", "Zinc", "the PMA1 pump")


@pytest.mark.parametrize(
    ("word", "sense", "lemma"),
    [
        ("inactivation", "inactivation.01", "inactivate"),
        ("induction", "induct.02", "induce"),
        ("exercising", "exercise.02", "exercise"),
        ("catalysed", "catalyse.01", "catalyze"),
    ],
)
def test_one_verb_has_one_lemma(word, sense, lemma):
    assert predicate_lemma(word, sense) == lemma


def test_a_term_keeps_its_own_preposition(label):
    row = row_of(label, "In situ hybridization revealed the transcript.", "reveal")
    assert row["agent"] == "In situ hybridization"
