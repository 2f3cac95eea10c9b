import shutil

import pytest

from spacy_smartsub.annotation.frames import make_frame, write_frames


@pytest.fixture(scope="package")
def browser():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def visit(browser):
    trouble = []

    def open_page(html, **options):
        page = browser.new_context(offline=True, **options).new_page()
        for event in ("request", "pageerror", "dialog"):
            page.on(event, lambda found: trouble.append(found))
        page.set_content(html)
        return page

    yield open_page
    assert trouble == []


@pytest.fixture(scope="package")
def doc(nlp):
    doc = nlp.make_doc("The drug blocks the kinase in cells.")
    gold = make_frame(doc, (2, 3), [("ARG0", 1, 2), ("ARG1", 3, 5), ("ARG4", 6, 7)])
    write_frames(doc, [gold], key="srl_gold")
    return nlp(doc)
