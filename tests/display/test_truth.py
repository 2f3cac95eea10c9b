"""Every sentence that a view prints follows from its record."""

import csv
import io
import json
import re

import pytest
from helpers import SAMPLE, smartsub
from lxml import html as parser
from rich.console import Console

from spacy_smartsub.annotation.edits import changing_edits
from spacy_smartsub.display.csv_rows import write_csv
from spacy_smartsub.display.evidence import gold_note, harmful_words, is_echo, is_error, lead
from spacy_smartsub.display.html import render_records
from spacy_smartsub.display.report_page import Report
from spacy_smartsub.display.terminal import show_record
from spacy_smartsub.display.text import Words

SENTENCE = (
    "Although the mice that received the inhibitor lost less weight than controls, treatment did "
    "not prevent the infiltration of macrophages or reduce the expression of collagen in the "
    "injured kidney."
)


@pytest.fixture(scope="module", params=["smart", "fluent", "delete"])
def records(request):
    flags = "--method", request.param, "--format", "jsonl"
    result = smartsub("explain", "--input", SAMPLE / "test.jsonl", *flags)
    return [json.loads(line) for line in result.out.splitlines()]


def explained(records):
    return [(e, Words(record), record) for record in records for e in record["explanations"]]


def test_a_headline_tells_of_an_edit_that_the_record_holds(records):
    for e, words, _ in explained(records):
        line, search = lead(e, words), e.get("minimal_edit")
        if "DOSE" in (e["label"], *(e["rival"] or ())):
            assert "no label DOSE, so no word is to blame" in line and not harmful_words(e)
        elif search and search["tokens"]:
            pairs = zip(search["tokens"], search["substitutes"], strict=True)
            assert line.startswith(", ".join(f"{words[i]} -> {new}" for i, new in pairs) + ": ")
            assert line.endswith("which is right") == is_error(e)
            assert ("vanishes" in line) == (search["outcome"] == [])
        elif search and search["tried"]:
            assert line.startswith(f"none of {search['tried']} edits")
        elif e["reproduced"] and not search:
            assert (line == "no one-word edit changed it") == (not changing_edits(e))


def test_gold_is_said_to_lack_a_span_only_if_it_does(records):
    for e, words, record in explained(records):
        frames = [frame for frame in record["gold"] if frame["start"] == e["predicate"]]
        places = [(a["start"], a["end"]) for frame in frames for a in frame["arguments"]]
        if gold_note(e, words) == "gold has no such span":
            assert not any(start < e["end"] and e["start"] < end for start, end in places)


def test_all_views_print_the_same_headlines(records):
    for record in records:
        words, terminal, table = Words(record), io.StringIO(), io.StringIO()
        shown = [e for e in record["explanations"] if not is_echo(e)]
        wanted = sorted(filter(None, (lead(e, words) for e in shown)))
        for part in show_record(record, auxiliaries=True, everything=True):
            Console(file=terminal, width=500).print(part)
        write_csv([record], table)
        cells = {
            row["summary"].lstrip("'") for row in csv.DictReader(io.StringIO(table.getvalue()))
        }
        page = parser.fromstring(render_records([record], auxiliaries=True))
        leads = [node.text_content().replace("→", "->") for node in page.find_class("ss-lead")]
        assert sorted(leads) == wanted and set(wanted) <= cells
        assert all(line in terminal.getvalue() for line in wanted)
        for box in page.xpath("//button[contains(@class, 'ss-missed')]"):
            assert not re.search(
                "sure|confidence",
                parser.tostring(box.getnext(), encoding="unicode").replace("data-measure", ""),
            )


def test_the_report_adds_up_and_each_example_shows_its_rows_edit(records):
    report = Report()
    for record in records * 2:
        report.add(record)
    page = parser.fromstring(report.render())
    total, right, wrong = map(
        int,
        re.search(
            r"(\d+) predicted.*?(\d+) are right and (\d+) wrong", page.text_content(), re.S
        ).groups(),
    )
    assert total == right + wrong + report.counts[""] == sum(report.roles.values())
    assert page.find_class("ss-edit")
    for row in page.find_class("ss-edit"):
        word = row.xpath("summary/b")[1].text
        for line in row.find_class("ss-lead"):
            assert line.text_content().lower().removeprefix("without ").startswith(word)


def test_a_long_sentence_fits_a_screen_and_all_gives_the_rest(monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    lines = smartsub("explain", SENTENCE).out.splitlines()
    assert 20 < len(lines) <= 50 and " ".join(lines).count("controls, treatment") == 1
    assert smartsub("explain", "Zinc blocks the pump in old cells.", "--all").out.count("[") >= 4


def test_errors_shows_only_what_is_wrong_beside_the_gold(tmp_path):
    gold = [
        {
            "text": "blocks",
            "arguments": [{"role": "ARG0", "text": "Zinc"}, {"role": "ARG2", "text": "the pump"}],
        }
    ]
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": "Zinc blocks the pump.", "gold": gold}))
    out = smartsub("explain", "-i", tmp_path / "a.jsonl", "--errors", "-m", "general").out
    assert "gold has ARG2, not ARG1" in out and "ARG0" not in out
    result = smartsub("explain", "Zinc blocks it.", "--errors")
    assert result.code == 1 and "needs gold" in result.err


def test_a_lemma_chooses_a_noun_and_a_filter_that_matches_nothing_says_so():
    text = "Inhibition of ERK was seen."
    assert "ARG1  of ERK" in smartsub("explain", text, "--predicate", "inhibit").out
    assert "no span matches" in smartsub("explain", text, "--predicate", "bind").err


@pytest.mark.parametrize(("ending", "mark"), [("svg", b"<svg"), ("pdf", b"%PDF"), ("png", b"PNG")])
def test_a_figure(tmp_path, ending, mark):
    result = smartsub("explain", "Zinc blocks $x^$ pumps.", "-o", tmp_path / f"a.{ending}")
    assert result.code == 0 and mark in (tmp_path / f"a.{ending}").read_bytes()[:400]
