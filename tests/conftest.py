import shutil

import pytest
import spacy
from helpers import TINY_SRL, fit, sample_examples
from hypothesis import HealthCheck, settings

import spacy_smartsub

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def nlp():
    return spacy_smartsub.load(config={"components.smartsub_explainer.samples": 2})


@pytest.fixture(scope="session")
def label(nlp):
    """The default pipeline without its explainer."""
    return lambda text: nlp(text, disable=["smartsub_explainer"])


@pytest.fixture
def explain_with(nlp):
    """Runs the default srl and an explainer with the given settings."""

    def run(text, **config):
        doc = nlp(text, disable=["smartsub_explainer"])
        # Under its usual name, it would replace the shared pipeline's stored config.
        return nlp.create_pipe("smartsub_explainer", "other", config=config)(doc)

    return run


@pytest.fixture(scope="session")
def blank():
    return spacy.blank("en")


@pytest.fixture(scope="session")
def tiny():
    """A CNN srl that knows six sample sentences by heart."""
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config=TINY_SRL)
    return fit(nlp, sample_examples(nlp), 80)


@pytest.fixture(scope="session")
def tiny_path(tiny, tmp_path_factory):
    path = tmp_path_factory.mktemp("tiny")
    tiny.to_disk(path)
    return path


@pytest.fixture(scope="module")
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
            page.on(event, lambda what: trouble.append(what))
        page.set_content(html)
        return page

    yield open_page
    assert trouble == []
