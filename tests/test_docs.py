"""The `python` and `bash` blocks of the manual run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys

import pytest
import spacy
from helpers import ROOT, smartsub

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page):
    return re.findall(r"^```(python|bash)\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.mark.parametrize("page", list(filter(blocks, PAGES)), ids=lambda page: page.name)
def test_examples_run(page, tmp_path, monkeypatch):
    if "en_core_web_sm" in str(blocks(page)) and not spacy.util.is_package("en_core_web_sm"):
        pytest.skip("en_core_web_sm is not installed")
    for name in ("assets", "configs"):
        (tmp_path / name).symlink_to(ROOT / name)
    monkeypatch.chdir(tmp_path)
    names = {}
    for language, code in blocks(page):
        if language == "python":
            exec(code, names)
            continue
        for program, *arguments in map(shlex.split, code.splitlines()):
            if program == "smartsub":
                result = smartsub(*arguments)
                assert result.code == 0, result.err
            else:
                subprocess.run([sys.executable, "-m", program, *arguments], check=True)
    if page.name == "training.md":
        assert "supporting: lost, better" in result.out


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall("^#+ (.*)", target.read_text("utf-8"), re.M)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
