import pytest

from spacy_smartsub.annotation.roles import normalise_role
from spacy_smartsub.text.sentences import get_sentences


@pytest.mark.parametrize(
    "sentences",
    [
        ["As in Fig. 2, E. coli (Smith et al. 2004) given 2.5 mg i.v. lost the plasmid."],
        ["Heat alters it.", "p53 binds DNA.", "Does it?", "Yes!"],
        ['He said "stop."', "Then he left."],
        ["Mice lack vitamin D.", "They were fed by J. Smith."],
    ],
)
def test_sentence_boundaries(blank, sentences):
    assert [s.span.text for s in get_sentences(blank(" ".join(sentences)))] == sentences


def test_a_blank_line_ends_a_sentence_and_a_line_break_does_not(blank):
    found = get_sentences(blank("Results\r\n\r\nCold delays\nassembly"))
    assert [s.words for s in found] == [("Results",), ("Cold", "delays", "assembly")]


def test_words_are_cleaned_and_invisible_tokens_dropped(blank):
    (sentence,) = get_sentences(blank("“ef\ufb01cient” \u200b Sjo\u0308gren\xa0bind\xading"))
    assert sentence.words == ('"', "efficient", '"', "Sjögren", "binding")


@pytest.mark.parametrize(
    ("role", "spellings"),
    [
        ("ARG0", ["A0", "ARG0", "arg0", "ARG-0"]),
        ("ARGM-TMP", ["AM-TMP", "ARGM-TMP", "ARG-M-TMP"]),
        ("R-ARG1", ["R-A1"]),
        ("Dose", ["Dose"]),
    ],
)
def test_role_spellings(role, spellings):
    assert {normalise_role(spelling) for spelling in spellings} == {role}


@pytest.mark.parametrize(
    "sentences",
    [
        ["The patient had Hepatitis B. ", "Doctors prescribed tenofovir."],
        ["Smoking causes cancer.4,5 ", "Exercise protects the heart."],
        ["zinc blocks it. ", "copper does not."],
        ["Results\n", "Light bleaches the dye."],
        ["Patient No. 4 refused the drug."],
        ['"Stop the pump!" Anna shouted.'],
        ["It is our colleague J. Smith who found it."],
        ["Do these steps:\n", "1. Wash the cells\n", "2. Add the buffer\n", "3. Spin the tube"],
    ],
)
def test_sentences_as_papers_have_them(blank, sentences):
    found = get_sentences(blank("".join(sentences)))
    assert [s.span.text for s in found] == [text.strip() for text in sentences]
