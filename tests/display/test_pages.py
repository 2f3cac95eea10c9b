"""The HTML, clicked through in headless Chromium, and the other displays."""

import csv
import io
from unittest import mock

import numpy as np
import pytest
from helpers import smartsub
from rich.console import Console
from spacy import displacy

import spacy_smartsub
from spacy_smartsub.corpus.items import format_record
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.display.csv_rows import write_csv
from spacy_smartsub.display.evidence import outcome
from spacy_smartsub.display.html import render_records
from spacy_smartsub.display.terminal import show_record

HOSTILE = ["<img src=x onerror=alert(1)>", "</script>", '"&amp;', "[bold]", "\x1b[31m", "=SUM(A1)"]


@pytest.fixture(scope="module")
def hostile():
    text = "".join(HOSTILE)

    def tagger(batch):
        return [
            np.array([[0, 1] if w == HOSTILE[5] and len(words) == 6 else [1, 0] for w in words])
            for words in batch
        ]

    options = {"method": "mask", "scope": "all", "mask_token": f"={text}", "gold": ["O"] * 6}
    (e,) = spacy_smartsub.explain(tagger, HOSTILE, labels=["O", f"B-={text}"], **options)
    return {**doc_to_record(e.span.doc), "id": f"@{text}"}


def test_choosing_by_mouse_and_keyboard(visit, doc):
    page = visit(spacy_smartsub.render(doc))
    shown = page.locator(".ss-map:visible")
    page.get_by_role("button", name="The drug").click()
    assert "gold: ARG0 “drug”" in shown.inner_text() and "WRONG" in shown.inner_text()
    page.get_by_role("button", name="kinase").click()
    assert shown.locator(".ss-caption").inner_text().startswith("ARG1")
    page.keyboard.press("ArrowLeft")
    assert shown.locator(".ss-caption").inner_text().startswith("V")
    shown.locator(".ss-word").nth(1).click()
    detail = shown.locator(".ss-detail").inner_text()
    assert "±" in detail and f"{doc._.explanations[0].substitutes[1][0]} → " in detail
    page.keyboard.press("ArrowLeft")
    assert shown.locator(".ss-detail").inner_text().startswith("The\n")
    assert f"{doc._.explanations[0].substitutes[0][0]} → " in shown.inner_text()
    for measure in ("Usefulness", "Impact"):
        page.get_by_role("button", name=measure, exact=True).click()
        assert shown.locator(f".ss-cell[data-for={measure.lower()}]:visible").count() == len(doc)
        assert shown.locator(".ss-cell:visible").count() == len(doc)
    page.get_by_role("button", name="missed").click()
    assert shown.locator(".ss-cell[data-for=usefulness]:visible").count() == len(doc)


def test_without_scripts_on_a_phone_in_the_dark_and_in_print(visit, doc):
    options = {"viewport": {"width": 340, "height": 700}, "color_scheme": "dark"}
    page = visit(spacy_smartsub.render(doc), java_script_enabled=False, **options)
    assert page.locator(".ss-map:visible").count() == 1
    assert page.evaluate("document.documentElement.scrollWidth") <= 340
    background = "getComputedStyle(document.querySelector('.smartsub')).backgroundColor"
    assert page.evaluate(background) == "rgb(18, 18, 18)"
    page.emulate_media(media="print")
    assert page.evaluate(background) == "rgb(255, 255, 255)"
    assert page.locator(".ss-map:visible").count() == len(doc._.explanations)


def test_text_stays_text_in_pages(visit, hostile, tmp_path):
    (tmp_path / "a.jsonl").write_text(format_record(hostile))
    for html in (render_records([hostile]), smartsub("report", tmp_path / "a.jsonl").out):
        page = visit(html)
        for summary in page.locator("summary").all():
            summary.click()
        page.locator(".ss-word").first.click()
        assert page.locator("img").count() == 0 and page.locator("script").count() == 1
        assert page.locator(".ss-detail").first.inner_text().startswith(HOSTILE[0])
        assert '</script>"&amp;[bold]\\x1b[31m' in page.locator(".ss-caption").first.inner_text()


def test_text_stays_text_in_the_terminal_and_in_csv(hostile):
    stream = io.StringIO()
    for part in show_record(hostile):
        Console(file=stream, width=500).print(part)
    assert "\x1b" not in stream.getvalue() and "[bold] \\x1b[31m =SUM(A1)" in stream.getvalue()
    write_csv([hostile], stream := io.StringIO())
    rows = list(csv.DictReader(io.StringIO(stream.getvalue())))
    assert [row["word"] for row in rows] == [*HOSTILE[:4], "\\x1b[31m", "'=SUM(A1)"]
    assert not any(cell.startswith(("=", "@")) for row in rows for cell in row.values())
    assert float(rows[-1]["usefulness"]) == -1


def test_a_notebook_shows_the_page(doc):
    modules = {"IPython": mock.Mock(), "IPython.display": mock.Mock()}
    with mock.patch.dict("sys.modules", modules):
        assert spacy_smartsub.render(doc, jupyter=True).startswith("<!DOCTYPE")
    assert "ss-passage" in modules["IPython.display"].HTML.call_args.args[0]
    modules["IPython.display"].display.assert_called_once()


def test_displacy_shows_one_frame(label):
    frame = label("It rains. Zinc kills <b> cells.")._.frames[-1]
    html = displacy.render(spacy_smartsub.to_displacy(frame), style="span", manual=True)
    assert "ARG0" in html and "Zinc" in html and "rains" not in html and "<b>" not in html


@pytest.mark.parametrize("kind", ["text", "csv", "html"])
def test_a_span_is_spelled_as_in_the_text(kind):
    out = smartsub("label", "Wild-type mice (old ones) ate it.", "--format", kind).out
    assert "Wild-type mice (old ones)" in out and "Wild - type" not in out


def test_a_changed_span_is_quoted_with_its_substitute():
    e = {"label": "ARG0", "start": 0, "end": 1, "missed": False}
    said = outcome(e, [["ARG1", 0, 2]], ["Zinc", "is", "blocked"], {1: "oxide"})
    assert said == "becomes ARG1 “Zinc oxide”"
