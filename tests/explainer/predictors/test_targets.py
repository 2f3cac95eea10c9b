import textwrap

import numpy as np
import pytest
import spacy
from helpers import CNN, assert_same_explanations, fit, needs_small_english, smartsub
from spacy.tokens import Doc, Span
from spacy.training import Example

from spacy_smartsub import SmartsubError
from spacy_smartsub.corpus.formats.docbin import write_docbin
from spacy_smartsub.corpus.gold import gold_record
from spacy_smartsub.explainer.predictors.kinds import gold_reader, make_predictor
from spacy_smartsub.explainer.predictors.variants import unchanged

ALL_WORDS = {"method": "delete", "scope": "all"}
NEWS = [
    "Maria Keller joined Siemens in Munich on 3 May 2019.",
    "The Bank of England lent $4 billion to two Irish firms last year",
    "Paris",
    "Nothing happened.",
]


@pytest.fixture(scope="module")
def english():
    return spacy.load("en_core_web_sm")


@needs_small_english
def test_stepping_the_entity_recogniser_equals_its_greedy_output(english):
    predictor = make_predictor(english, "ner")
    cases = [case for doc in english.pipe(NEWS) for case in predictor.cases(doc)]
    outputs = predictor.predict([(case, unchanged(case.sentence)) for case in cases])
    assert sum(len(case.tracks[0].spans) for case in cases) >= 8
    for case, [(probabilities, tags)] in zip(cases, outputs, strict=True):
        assert predictor.tagset.spans(tags) == case.tracks[0].spans
        np.testing.assert_allclose(probabilities.sum(axis=1), 1, atol=1e-5)


@needs_small_english
def test_an_entity_recogniser_is_explained_at_once_and_saved_whole(tmp_path):
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("smartsub_explainer", config={"target": "ner"})
    doc = nlp.make_doc(NEWS[0])
    doc.spans["ner_gold"] = [Span(doc, 0, 2, "PERSON"), Span(doc, 2, 3, "EVENT")]
    doc = nlp(doc)
    assert [e.span.text for e in doc._.explanations if not e.missed] == [e.text for e in doc.ents]
    assert [e.span.text for e in doc._.explanations if e.missed] == ["joined"]
    person = doc._.explanations[0]
    assert np.nanargmax(person.impact) in (0, 1) and person.gold.text == "Maria Keller"
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert loaded.get_pipe("smartsub_explainer").source.spare is not None
    assert_same_explanations(nlp(NEWS[0])._.explanations, loaded(NEWS[0])._.explanations)


@needs_small_english
@pytest.mark.parametrize(
    ("target", "cause"),
    [("srl", "no such component"), ("senter", "disabled"), ("tagger", "a tagger")],
)
def test_a_wrong_target_lists_what_can_be_explained(english, target, cause):
    with pytest.raises(SmartsubError, match=f"{cause}.*can be: ner"):
        make_predictor(english, target)


@pytest.mark.parametrize("factory", ["ner", "spancat", "textcat", "textcat_multilabel"])
def test_an_untrained_target(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory).add_label("A")
    with pytest.raises(SmartsubError, match="not trained"):
        make_predictor(nlp, factory)


def reviews(nlp):
    examples = []
    for noun in ("film", "book", "meal", "play"):
        for word in ("good", "bad", ""):
            doc = nlp.make_doc(" ".join(filter(None, ["a", word, noun, "today"])))
            doc.cats = {"POS": float(word == "good"), "NEG": float(word != "good")}
            doc.spans["sc"] = [Span(doc, 2, 3, "LIKED")] if word == "good" else []
            doc.ents = list(doc.spans["sc"])
            examples.append(Example(nlp.make_doc(doc.text), doc))
    return examples


@pytest.mark.parametrize("factory", ["textcat", "textcat_multilabel"])
def test_classifiers(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory)
    fit(nlp, reviews(nlp), 30, rate=0.003)
    nlp.add_pipe("smartsub_explainer", config={"target": factory, **ALL_WORDS})
    doc = nlp.make_doc("a good film today")
    doc._.cats_gold = {"POS": 0.0, "NEG": 1.0}
    e = next(e for e in nlp(doc)._.explanations if not e.missed)
    assert (e.label, e.tokens.text, e.span.text) == ("POS", doc.text, doc.text)
    assert e.impact[1] == pytest.approx(doc.cats["POS"] - nlp("a film today").cats["POS"], abs=1e-5)
    assert e.impact[1] > 0.5 and e.usefulness[1] == pytest.approx(-e.impact[1], abs=1e-5)
    assert nlp("")._.explanations == []


@pytest.mark.parametrize("factory", ["spancat", "spancat_singlelabel"])
def test_span_categorisers(factory):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, config={"model": {"tok2vec": CNN}})
    fit(nlp, reviews(nlp), 60)
    nlp.add_pipe("smartsub_explainer", config={"target": factory, **ALL_WORDS})
    doc = nlp("a good film today")
    (e,) = doc._.explanations
    assert (e.span.text, e.label, e.reproduced) == ("film", "LIKED", True)
    assert e.impact[2] == pytest.approx(doc.spans["sc"].attrs["scores"][0], abs=1e-5)
    assert e.impact[1] > 0.5 and e.outcomes[1] == [[]]


def test_an_entity_recogniser_on_a_shared_transformer():
    nlp = spacy.blank("en")
    nlp.add_pipe(
        "transformer", config={"model": {"name": "sentence-transformers/all-MiniLM-L6-v2"}}
    )
    listener = {
        "@architectures": "spacy-transformers.TransformerListener.v1",
        "pooling": {"@layers": "reduce_mean.v1"},
    }
    nlp.add_pipe("ner", config={"model": {"tok2vec": listener, "use_upper": False}})
    nlp.add_pipe("doc_cleaner")
    fit(nlp, reviews(nlp), 40, rate=0.0002)
    for method in ("mask", "attention"):
        nlp.add_pipe("smartsub_explainer", method, config={"target": "ner", "method": method})
    masked, attended = nlp("a good film today")._.explanations
    assert masked.reproduced and masked.impact[1] > 0.1 and attended.impact[1] > 0


def test_another_language_needs_and_can_build_its_own_table(tmp_path):
    nlp = spacy.blank("de")
    rows = [
        ("Hunde", "jagen", "Katzen"),
        ("Kinder", "mögen", "Äpfel"),
        ("Bären", "suchen", "Beeren"),
    ]
    docs = [
        Doc(nlp.vocab, row, pos=["NOUN", "VERB", "NOUN"], ents=["B-WER", "O", "O"]) for row in rows
    ]
    for name in ("tok2vec", "morphologizer", "ner"):
        nlp.add_pipe(name, config={"model": CNN} if name == "tok2vec" else {})
    fit(nlp, [Example(nlp.make_doc(doc.text), doc) for doc in docs], 30).to_disk(tmp_path / "de")
    write_docbin(tmp_path / "corpus.spacy", docs)
    model = ["--model", tmp_path / "de", "--target", "ner"]
    assert "smartsub candidates" in smartsub("explain", "Hunde jagen Katzen", *model).err
    outputs = ["--pipeline", tmp_path / "out", "-o", tmp_path / "table"]
    assert smartsub("candidates", tmp_path / "corpus.spacy", *model, *outputs).code == 0
    (e,) = spacy.load(tmp_path / "out")("Hunde jagen Katzen")._.explanations
    assert sorted(e.substitutes[1][:2]) == ["mögen", "suchen"]  # Then others, for a wrong tag.
    refused = smartsub("explain", "Zinc blocks it.", "--candidates", tmp_path / "table")
    assert refused.code == 1 and "built by the encoder 'tok2vec'" in refused.err
    result = smartsub(
        "evaluate",
        tmp_path / "corpus.spacy",
        "-m",
        tmp_path / "out",
        "--no-shortcuts",
        "--cache",
        tmp_path / "c",
    )
    assert result.code == 0 and "| nearest first |" in result.out


@needs_small_english
def test_entities_in_hard_wrapped_text_are_reproduced():
    nlp = spacy.load("en_core_web_sm")
    nlp.add_pipe("smartsub_explainer", config={"target": "ner", **ALL_WORDS})
    text = " ".join(NEWS[:2]) + ". They won't meet Mr. O'Neil of the U.S. Navy until next Friday."
    found = [e for width in (12, 17, 23) for e in nlp(textwrap.fill(text, width))._.explanations]
    assert len(found) > 20 and all(e.reproduced for e in found)


@pytest.mark.parametrize(("factory", "config"), [("spancat", {"spans_key": "drinks"}), ("ner", {})])
def test_the_predictor_says_where_its_gold_is(factory, config):
    nlp = spacy.blank("en")
    nlp.add_pipe(factory, "mine", config=config).add_label("A")
    nlp.initialize()
    doc = nlp.make_doc("tea for two")
    doc.spans["drinks"], doc.spans["sc"] = [Span(doc, 0, 1, "A")], [Span(doc, 1, 2, "A")]
    doc.ents = [Span(doc, 2, 3, "A")]
    (gold,) = gold_record(doc, target="mine", reader=gold_reader(nlp, "mine"))["gold_spans"]
    assert gold["text"] == {"spancat": "tea", "ner": "two"}[factory]


def test_parts_of_speech_without_fine_tags_get_substitutes(explain_with, nlp):
    morphs = ["Number=Sing", "Tense=Pres", "Number=Plur"]
    doc = Doc(nlp.vocab, ["Zinc", "inhibits", "pumps"], pos=["NOUN", "VERB", "NOUN"], morphs=morphs)
    assert np.isfinite(explain_with(doc, samples=2)._.explanations[0].impact).all()
