import subprocess
from dataclasses import replace

import pytest

from spacy_smartsub import SmartsubError
from spacy_smartsub.recipe.data.fetch import Corpus, fetch_corpus


@pytest.fixture
def corpus(tmp_path):
    """Pinned to the first of two commits in a local repository."""
    repository = tmp_path / "repository"
    (repository / "toy").mkdir(parents=True)

    def git(*arguments):
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
        return subprocess.check_output(["git", "-C", repository, *identity, *arguments], text=True)

    git("init", "-q")
    pinned = None
    for text in ("first", "second"):
        (repository / "toy" / "a.txt").write_text(text)
        git("add", ".")
        git("commit", "-qm", text)
        found = Corpus(
            "toy", repository.as_uri(), git("rev-parse", "HEAD").strip(), "toy", ["*.txt"], ""
        )
        pinned = pinned or replace(found, sha256=found.digest(repository / "toy"))
    return pinned


def test_the_pinned_commit_is_fetched(corpus, tmp_path):
    fetch_corpus(corpus, tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").rglob("*.txt")] == ["first"]


def test_failures_are_named_and_leave_the_old_copy(corpus, tmp_path):
    (tmp_path / "out" / "toy").mkdir(parents=True)
    (tmp_path / "out" / "toy" / "a.txt").write_text("old")
    with pytest.raises(SmartsubError, match="SHA-256"):
        fetch_corpus(corpus, tmp_path / "out", local=tmp_path / "repository")
    with pytest.raises(SmartsubError, match="git could not fetch"):
        fetch_corpus(replace(corpus, commit="1" * 40), tmp_path / "out")
    assert [file.read_text() for file in (tmp_path / "out").rglob("*.txt")] == ["old"]
