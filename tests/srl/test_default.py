"""The default pipeline on hard inputs."""

import textwrap

import numpy as np
import pytest
import spacy
from helpers import frames_of, needs_small_english
from spacy.tokens import Doc, Span

import spacy_smartsub
from spacy_smartsub import SmartsubError, SmartsubWarning
from spacy_smartsub.annotation.frames import find_overlap
from spacy_smartsub.text.sentences import get_sentences


def frame_of(doc, word):
    return next(frame for frame in doc._.frames if frame.predicate.text == word)


def roles(frame):
    return {argument.role: argument.span.text for argument in frame.arguments}


def test_two_add_pipe_calls_label_and_explain():
    nlp = spacy.blank("en")
    nlp.add_pipe("srl")
    nlp.add_pipe("smartsub_explainer")
    doc = nlp("Most chloroplast proteins are encoded by nuclear genes.")
    frame = frame_of(doc, "encoded")
    assert (frame.sense, frame.inventory) == ("encode.01", "pasbio")
    assert roles(frame) == {"ARG1": "Most chloroplast proteins", "ARG0": "nuclear genes"}
    assert all(a.description and 0 < a.score <= 1 for a in frame.arguments)
    assert len(doc._.explanations) == len(doc._.predicates) + len(doc._.arguments)
    assert [span.label_ for span in doc._.predicates] == ["V", "V"]


def test_the_general_pipeline_keeps_to_propbank():
    nlp = spacy_smartsub.load("general", exclude=["smartsub_explainer"])
    assert nlp.pipe_names == ["srl"]
    assert frame_of(nlp("The gene encodes a kinase."), "encodes").inventory == "propbank"


@pytest.mark.parametrize(
    ("text", "predicate"),
    [
        ("The deletion is harmless.", "is"),
        ("The mutant has two introns.", "has"),
        ("Statin use blocks tumour spread; survival increases", "blocks"),
        ("The phosphorylation of tau by GSK3 is rapid.", "phosphorylation"),
        ("Parkin ubiquitinates the receptor.", "ubiquitinates"),
    ],
)
def test_predicates_are_not_chosen_by_part_of_speech(label, text, predicate):
    assert len(frame_of(label(text), predicate).arguments) >= 2


def test_a_sense_is_the_words_own_or_none(label):
    assert (
        frame_of(label("Parkin ubiquitinates the receptor."), "ubiquitinates").sense
        == "ubiquitinate.01"
    )
    assert frame_of(label("The enzyme florbicates the receptor."), "florbicates").sense is None


@pytest.mark.parametrize(
    "text", ["Zinc does not inhibit the kinase.", "The exon is never skipped."]
)
def test_pasbio_frames_keep_their_negation(label, text):
    (frame,) = [frame for frame in label(text)._.frames if frame.inventory == "pasbio"]
    assert roles(frame)["ARGM-NEG"] in ("not", "never")


def test_empty_texts(nlp):
    texts = ["Supplementary Table 4", "", "Zinc blocks the channel."]
    docs = list(nlp.pipe(texts))
    assert [doc.text for doc in docs] == texts
    assert frames_of(docs[2]) == frames_of(nlp(texts[2])) != []
    assert [doc._.explanations for doc in nlp.pipe(["", "", " \n"])] == [[], [], []]
    assert nlp("")._.frames == []


def test_any_token_can_be_named_as_a_predicate(nlp):
    doc = nlp.make_doc("Statin use blocks the spread.")
    doc.spans["srl_predicates"] = [doc[3:4], Span(doc, 2, 3, kb_id="propbank:block.02")]
    doc = nlp(doc)
    assert [(f.predicate.text, f.sense) for f in doc._.frames] == [
        ("blocks", "block.02"),
        ("the", None),
    ]
    assert {e.predicate.text for e in doc._.explanations} == {"blocks", "the"}


def test_frames_go_by_position(nlp):
    doc = nlp("The protein binds the protein that binds actin.")
    assert [span.start for span in doc._.predicates] == [2, 6]
    assert not any(map(find_overlap, doc._.frames))
    key = next(e.key for e in doc._.explanations if e.key.startswith("srl:2:0:"))
    assert doc[1]._.impact[key] != doc[4]._.impact[key]


CLEAN = (
    'Heat alters the efficient fold. The "café" strain doesn\'t delay assembly in Sjögren cells.'
)


@pytest.mark.parametrize(
    "messy",
    [
        CLEAN.replace(". ", ".\r\n\r\n    ").replace(" delay ", "  delay\t"),
        textwrap.fill(CLEAN, 24),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.replace("fi", "\ufb01").replace("'", "’").replace('"café"', "“café”"),
        CLEAN.replace("é", "e\u0301").replace("ö", "o\u0308"),
        CLEAN.replace("assembly", "assem\xadbly").replace("Heat ", "Heat \u200b "),
    ],
)
def test_text_from_pdfs_gives_the_clean_texts_frames(label, messy):
    def summary(doc):
        words = {
            i: (n, k) for n, s in enumerate(get_sentences(doc)) for k, i in enumerate(s.indices)
        }
        return [(s.label_, s.kb_id_, words[s.start], words[s.end - 1]) for s in doc.spans["srl"]]

    doc = label(messy)
    assert doc.text == messy and summary(doc) == summary(label(CLEAN)) != []


def test_whitespace_is_never_scored(explain_with):
    doc = explain_with("Cold  delays\tassembly.", method="mask", scope="all")
    e = doc._.explanations[0]
    assert np.isnan(e.impact).tolist() == [token.is_space for token in e.tokens]


@pytest.mark.parametrize("pieces", [509, 510, 511, 1200])
def test_no_word_is_cut_off_at_the_encoders_limit(nlp, label, pieces):
    doc = label(Doc(nlp.vocab, ["The", "panel", "detects", *(["x", ","] * 600)[: pieces - 3]]))
    encoder = nlp.get_pipe("smartsub_explainer").source.get_encoder()
    assert np.abs(encoder.vectors(get_sentences(doc))).sum(axis=1).min() > 0
    assert frame_of(doc, "detects").arguments


def test_a_sentence_past_the_limit_is_named_and_the_rest_labelled(label):
    with pytest.warns(SmartsubWarning, match="characters 0 to 4202"):
        doc = label("x " * 2100 + "y.\n\nZinc blocks it.")
    assert [span.text for span in doc._.predicates] == ["blocks"]


def test_a_giant_token_leaves_the_next_sentence_alone(label):
    second = "The drug blocks the kinase."
    assert frames_of(label(f"The primer reads {'GATC' * 600}. {second}"))[-1:] == frames_of(
        label(second)
    )


@pytest.mark.parametrize(
    "text",
    [
        "± ≥ → †",
        "\u200b",
        "\xad",
        "It binds [SEP] and [MASK].",
        "Kẽm chặn kênh này.",
        "锌阻断通道。",
    ],
)
def test_odd_text_gives_finite_scores(nlp, text):
    doc = nlp(f"Zinc blocks {text} here.")
    assert doc._.frames and nlp(text).text == text
    assert all(0 <= part.score <= 1 for f in doc._.frames for part in (f, *f.arguments))
    assert doc._.explanations and all(np.isfinite(e.impact[:2]).all() for e in doc._.explanations)


def test_frame_files_describe_roles(tmp_path):
    (tmp_path / "sell.xml").write_text(
        '<frameset><predicate><roleset id="sell.01"><roles><role n="0" descr="Vendor"/>'
        "</roles></roleset></predicate></frameset>"
    )
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"frame_files": str(tmp_path)})
    arguments = frame_of(nlp("Ann sold the boat."), "sold").arguments
    assert [a.description for a in arguments] == ["Vendor", "patient or theme"]


def test_bad_settings_are_named(blank, tmp_path):
    with pytest.raises(SmartsubError, match="biomedical"):
        blank.create_pipe("srl", config={"pretrained": "legal"})
    with pytest.raises(SmartsubError, match="base encoder"):
        blank.create_pipe("srl", config={"base_encoder": str(tmp_path)})(blank("Hi."))


@needs_small_english
@pytest.mark.parametrize("first", [True, False])
def test_an_existing_pipeline_keeps_its_annotations(first):
    def annotations(doc):
        return [(t.text, t.is_sent_start, t.tag_, t.pos_, t.dep_, t.ent_type_) for t in doc]

    nlp, text = (
        spacy.load("en_core_web_sm"),
        "Dr. Ames sold wild-type mice in Oslo. see Fig. 2 Here",
    )
    before = annotations(nlp(text))
    nlp.add_pipe("srl", first=first or None)
    nlp.add_pipe("smartsub_explainer", config={"method": "original"})
    doc = nlp(text)
    assert annotations(doc) == before and roles(frame_of(doc, "sold"))["ARG1"] == "wild-type mice"
    assert doc._.explanations
