import json

import numpy as np
import pytest
from helpers import SAMPLE, smartsub

import spacy_smartsub
from spacy_smartsub.corpus.items import format_record
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.display.report_page import Report
from spacy_smartsub.evaluation.planted import LABELS, plant, train_tagger


def test_the_report_does_not_grow_with_the_corpus(doc):
    record, sizes = doc_to_record(doc), []
    for count in (100, 10_000):
        report = Report()
        for _ in range(count):
            report.add(record)
        sizes.append(len(report.render()))
    assert sizes[1] < 1.05 * sizes[0] < 500_000


@pytest.fixture(scope="module")
def explained():
    """With or without the word that makes the tagger say ARG0, where the gold has ARG1."""
    lines = (SAMPLE / "train.jsonl").read_text().splitlines()
    carriers = [[(word, "", "") for word in json.loads(line)["text"].split()] for line in lines]
    tagger, _ = train_tagger(carriers, carriers, "one")

    def write(path, planted_in):
        generator = np.random.default_rng(0)
        with path.open("w") as stream:
            for i, carrier in enumerate(carriers * 3):
                planted = plant(carrier, "one", (i in planted_in, True), generator)
                gold = ["B-ARG1" if k == planted.anchor else "O" for k in range(len(planted.words))]
                options = {"labels": LABELS, "gold": gold, "method": "mask", "mask_token": "?"}
                found = spacy_smartsub.explain(tagger.predict, planted.words, **options)
                stream.write(format_record(doc_to_record(found[0].span.doc)))
        return path

    return write


def test_a_planted_shortcut_comes_first_with_what_to_act_on(visit, explained, tmp_path):
    path = explained(tmp_path / "a.jsonl", range(0, 96, 3))
    page = visit(smartsub("report", path).out)
    assert page.locator(".ss-shortcut summary b").first.inner_text() == "lantern"
    assert "64 are right and 32 wrong" in page.inner_text("body")
    assert "Showing 20 of 32; 12 left out" in page.inner_text("body")
    for kind, words in (
        ("confusion", "ARG1 taken for ARG0 in 32 spans"),
        ("edit", "ARG0 becomes ARG1 when lantern is replaced"),
    ):
        line = page.locator(f".ss-{kind}", has_text=words)
        line.locator("summary").click()
        assert line.locator(".ss-marked bdi:visible").all_inner_texts() == ["lantern"] * 3
    page.locator(".ss-error summary").first.click()
    assert "lantern" in page.locator(".ss-error .ss-harm:visible").inner_text()
    page.emulate_media(media="print")
    assert page.locator(".ss-map:visible").count() == page.locator(".ss-map").count() > 20
    assert len(smartsub("report", path, "--format", "csv").out.splitlines()) > 96 * 5


def test_the_same_model_without_the_word_has_no_shortcut(explained, tmp_path):
    page = smartsub("report", explained(tmp_path / "a.jsonl", ())).out
    assert "none stood out" in page and 'class="ss-shortcut"' not in page


def test_too_little_data_is_said_and_top_words_say_what_was_cut(doc):
    record, report = doc_to_record(doc), Report()
    e = {**record["explanations"][0], "label": "X", "impact": [0.1 + i / 20 for i in range(10)]}
    e |= {"usefulness": None, "stderr": None, "outcomes": [[]] * 10, "substitutes": [[]] * 10}
    report.add({"words": list("abcdefghij"), "explanations": [{**e, "has_gold": False}]})
    assert report.top_words("X", "supports") == ([(word, 1) for word in "jihgfedc"], 2)
    assert "too little data" in report.render() and "and 2 more" in report.render()


def test_a_report_without_gold_names_its_words_and_fits_a_phone(visit, nlp, tmp_path):
    record = format_record(doc_to_record(nlp("Zinc blocks the pump in the old cells of mice.")))
    (tmp_path / "a.jsonl").write_text(record * 6)
    page = visit(
        smartsub("report", tmp_path / "a.jsonl").out, viewport={"width": 390, "height": 800}
    )
    page.get_by_text("The words that were tested").click()
    text = page.inner_text("body")
    assert "Without gold" in text and "wrong" not in text.lower() and "mice" in text
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
