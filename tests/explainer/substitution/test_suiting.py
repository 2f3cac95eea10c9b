"""The default method's substitutes, which a language model suggests."""

import pytest

from spacy_smartsub.text.inflection import dictionary_lemmas


def substitutes(explain_with, text, word):
    e = explain_with(text, max_changes=0, samples=4)._.explanations[0]
    return {new.lower() for new in e.substitutes[[t.text for t in e.tokens].index(word)]}


@pytest.mark.parametrize(
    ("text", "word", "wanted", "unwanted"),
    [
        ("We cloned the gene, which encodes a kinase.", "which", {"that"}, {"what"}),
        ("We used mice to test the drug.", "to", {"for"}, {"not"}),
        ("Zinc and copper block the channel.", "and", {"or"}, {"both", "either", "nor"}),
        ("The cells die.", "The", set(), {"a", "an", "each"}),
    ],
)
def test_a_function_word_gets_words_that_could_stand_there(
    explain_with, text, word, wanted, unwanted
):
    words = substitutes(explain_with, text, word)
    assert words and wanted <= words and not unwanted & words


def test_no_main_verb_stands_for_an_auxiliary(explain_with):
    words = substitutes(explain_with, "DNA was amplified for 35 cycles.", "was")
    assert {"has", "can"} <= words
    assert not any(set(dictionary_lemmas(word)) == {"VERB"} for word in words)


def test_a_substitute_agrees_with_its_sentence(explain_with):
    text = "The enzyme blocks two channels in the cell."
    assert all(word.endswith("s") for word in substitutes(explain_with, text, "blocks"))
    assert all(word.endswith("s") for word in substitutes(explain_with, text, "channels"))
