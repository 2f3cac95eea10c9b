"""Ways in which a page could mislead its reader, tried in headless Chromium."""

import numpy as np
import pytest
from helpers import river_tagger

from spacy_smartsub import explain, render
from spacy_smartsub.display.html import display_record, render_records

PHONE, DESK = {"width": 340, "height": 640}, {"width": 1100, "height": 700}
LONG = "When the drug was removed, the cells that had stopped growing divided and formed colonies."
WORDS, TAGS = ["The", "river", "bank"], ["O", "B-X", "I-X", "B-Y", "I-Y"]
# The lowest contrast of any visible text with the colours painted under it.
CONTRAST = """() => {
  const parse = (colour) => [...colour.match(/[\\d.]+/g).map(Number), 1].slice(0, 4);
  const under = (node) => {
    if (!node) return [255, 255, 255];
    const [r, g, b, a] = parse(getComputedStyle(node).backgroundColor);
    const below = under(node.parentElement);
    return [r, g, b].map((c, i) => a * c + (1 - a) * below[i]);
  };
  const light = (rgb) => [0.2126, 0.7152, 0.0722].reduce(
    (sum, w, i) => sum + w * ((rgb[i] / 255 + 0.055) / 1.055) ** 2.4, 0.05);
  const texts = [...document.querySelectorAll(".smartsub *")].filter((node) =>
    node.checkVisibility() && [...node.childNodes].some((c) => c.nodeType === 3 && c.data.trim()));
  return Math.min(...texts.map((node) => {
    const ratio = light(parse(getComputedStyle(node).color)) / light(under(node));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


def tagger(batch):
    return [np.pad(p, ((0, 0), (0, 2))) for p in river_tagger(batch)]


@pytest.fixture(scope="module")
def long(nlp):
    return nlp(LONG)


@pytest.mark.parametrize("viewport", [PHONE, DESK])
def test_methods_share_columns(visit, explain_with, viewport):
    docs = [explain_with(LONG, method=method) for method in ("mask", "delete")]
    shown = visit(render(docs), viewport=viewport).locator(".ss-map:visible")
    lefts = [
        [cell.bounding_box()["x"] for cell in shown.locator(f"[data-method={name}]:visible").all()]
        for name in ("mask", "delete")
    ]
    assert lefts[0] == lefts[1] and len(lefts[0]) == len(docs[0])


def test_a_wrong_label_is_one_error_with_both_labels(visit):
    page = visit(
        render(explain(tagger, WORDS, labels=TAGS, gold=["O", "O", "B-Y"], method="delete"))
    )
    assert page.locator(".ss-mark").count() == 1
    assert "gold has Y, not X" in page.inner_text(".ss-mark")


@pytest.mark.parametrize(("error", "said"), [(0.01, "Did the harm: "), (0.6, "No word clearly")])
def test_only_clear_harm_is_blamed(visit, error, said):
    (e,) = explain(tagger, WORDS, labels=TAGS, gold=[*"OOO"], method="delete")
    e.record["usefulness_stderr"] = [error] * 3
    assert visit(render(e)).inner_text(".ss-harm").startswith(said)


def test_a_missed_span_says_that_it_shows_usefulness(visit):
    page = visit(
        render(explain(tagger, WORDS[::2], labels=TAGS, gold=["O", "B-X"], method="delete"))
    )
    assert page.inner_text(".ss-method").startswith("Usefulness of each word")
    assert page.locator(".ss-words .ss-cell:visible").all_inner_texts() == ["·", "+0.20"]
    assert page.locator(".ss-legend:visible").first.inner_text().split()[0] == "harms"


def test_every_number_says_what_it_is(visit):
    page = visit(render(explain(tagger, WORDS, labels=TAGS, gold=[*"OOO"], method="delete")))
    assert "river (Usefulness −0.70)" in page.inner_text(".ss-harm")
    assert page.inner_text(".ss-method").startswith("Impact of each word")


def test_a_first_reader_is_told_what_to_do_and_sees_the_evidence(visit):
    words = ["bank", "river", "bank"]
    page = visit(render(explain(tagger, words, labels=TAGS, gold=["B-X", "O", "O"], samples=2)))
    intro = page.inner_text(".ss-intro")
    assert "Choose a box" in intro and "choose a word" in intro and "confidence" in intro
    shown = page.locator(".ss-map:visible")
    assert "WRONG" in shown.locator(".ss-caption").inner_text()
    assert shown.locator(".ss-lead").inner_text().endswith("vanishes, which is right")
    shown.locator(".ss-word").nth(1).click()
    assert shown.locator(".ss-detail").inner_text().count("vanishes, confidence 90% → 20%") == 2


@pytest.mark.parametrize("viewport", [PHONE, DESK])
def test_a_chosen_span_stays_under_the_pointer_with_its_evidence_in_view(visit, long, viewport):
    page = visit(render(long), viewport=viewport)
    buttons = page.locator("button[data-map]").all()
    assert len(buttons) > 10
    for button in [*buttons[::2], *buttons[::-3]]:
        button.evaluate("node => scrollBy(0, node.getBoundingClientRect().top - 150)")
        before = button.bounding_box()["y"]
        button.click()
        detail, moved = page.locator(".ss-map:visible").bounding_box(), button.bounding_box()["y"]
        # The page moves only for evidence that would be cut off, and no further than that needs.
        is_cut_off = detail["y"] + detail["height"] >= viewport["height"] - 10
        assert abs(moved - before) <= 2 or (is_cut_off and 0 <= moved < before)
        assert (
            0 <= page.locator(".ss-caption:visible").bounding_box()["y"] < viewport["height"] - 30
        )


def test_the_browsers_own_keys_are_left_alone(visit, long):
    page = visit(render(long))
    page.evaluate("addEventListener('keydown', (e) => (window.taken = e.defaultPrevented))")
    page.locator("button[data-map]").nth(1).focus()
    for keys, taken in (("ArrowLeft", True), ("Alt+ArrowRight", False)):
        page.keyboard.press(keys)
        assert page.evaluate("window.taken") == taken


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_enough_contrast(visit, doc, scheme):
    page = visit(render_records([display_record(doc)]), color_scheme=scheme)
    page.locator(".ss-word:visible").first.click()
    assert page.evaluate(CONTRAST) >= 4.5


def test_on_a_phone_the_detail_opens_whole_and_covers_nothing(visit, long):
    page = visit(render(long), viewport={"width": 390, "height": 844}, has_touch=True)
    is_on_top = """node => { const box = node.getBoundingClientRect();
      return node.contains(document.elementFromPoint(box.x + box.width / 2, box.y + 4)); }"""
    for button in page.locator("button[data-map]").all():
        button.tap()
        detail = page.locator(".ss-map:visible")
        box = detail.bounding_box()
        assert box["y"] >= 0 and box["y"] + box["height"] <= 844
        assert detail.evaluate("node => node.scrollHeight <= node.clientHeight + 1")
        assert page.locator(":focus").evaluate(is_on_top)
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_switch_always_names_the_colours_that_are_shown(visit, doc):
    page = visit(render(doc))
    for name in ("missed", "kinase", "Impact", "missed", "Impact", "Usefulness", "The drug"):
        page.get_by_role("button", name=name).first.click()
        chosen = page.locator("button[data-measure][aria-pressed=true]").inner_text().lower()
        cells = page.locator(".ss-words .ss-cell:visible").all()
        assert {cell.get_attribute("data-for") for cell in cells} == {chosen}


def test_flat_impact_gives_way_to_log_odds_and_says_so(visit):
    def sure(texts):
        return [[chance := 1e-6 if "good" in text else 1e-3, 1 - chance] for text in texts]

    page = visit(render(explain(sure, "a good film", labels=["NO", "YES"], method="delete")))
    assert page.inner_text(".ss-method").startswith("log-odds of each word")
    assert page.locator(".ss-words .ss-cell:visible").all_inner_texts() == ["·", "+6.91", "·"]
