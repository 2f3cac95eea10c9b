"""Fetching corpora by commit, or from a local folder, and verifying them.

Weasel's own assets cannot pin a commit, and exit 0 on a wrong checksum.
"""

import hashlib
import json
import os
import shutil
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

from ...errors import SmartsubError
from ...storage.files import read_bytes


@dataclass(frozen=True)
class Corpus:
    name: str
    repository: str
    commit: str
    path: str
    patterns: list[str]
    sha256: str

    def files(self, folder: Path) -> list[str]:
        matches = {file for pattern in self.patterns for file in folder.glob(pattern)}
        return sorted(file.relative_to(folder).as_posix() for file in matches if file.is_file())

    def digest(self, folder: Path) -> str:
        """SHA-256 over each matching file's SHA-256 and relative path."""
        lines = (
            f"{hashlib.sha256(read_bytes(folder / name)).hexdigest()}  {name}\n"
            for name in self.files(folder)
        )
        return hashlib.sha256("".join(lines).encode()).hexdigest()


def read_sources(path: Path) -> list[Corpus]:
    data = read_bytes(path)
    try:
        return [Corpus(name, **fields) for name, fields in json.loads(data).items()]
    except (ValueError, TypeError, AttributeError) as error:
        raise SmartsubError(f"{path}: not a list of corpora ({error}).") from error


def fetch_corpus(corpus: Corpus, output: Path, *, local: Path | None = None) -> None:
    """Put a verified copy in `output / corpus.name`. A failure leaves what was there."""
    destination = output / corpus.name
    if destination.is_dir() and corpus.digest(destination) == corpus.sha256:
        return
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=output, prefix=".fetch-") as scratch:
        source = local / corpus.name if local else _check_out(corpus, Path(scratch) / "clone")
        if not source.is_dir():
            raise SmartsubError(f"{corpus.name}: {source} is not a folder.")
        if (digest := corpus.digest(source)) != corpus.sha256:
            raise SmartsubError(
                f"{corpus.name}: the files in {source if local else corpus.repository} have the "
                f"SHA-256 {digest}, not {corpus.sha256}. Some are changed, missing or extra."
            )
        copy = Path(scratch) / "copy"
        for name in corpus.files(source):
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, copy / name)
        if destination.exists():
            destination.rename(Path(scratch) / "old")
        copy.rename(destination)


def _check_out(corpus: Corpus, clone: Path) -> Path:
    clone.mkdir()
    for arguments in (
        ["init"],
        ["fetch", "--depth=1", "--", corpus.repository, corpus.commit],
        ["-c", "core.autocrlf=false", "checkout", "FETCH_HEAD", "--", corpus.path],
    ):
        try:
            environment = {**os.environ, "GIT_TERMINAL_PROMPT": "0"}
            command = ["git", "-C", str(clone), *arguments]
            subprocess.run(command, check=True, capture_output=True, text=True, env=environment)
        except (OSError, subprocess.CalledProcessError) as error:
            cause = str(getattr(error, "stderr", error)).strip()
            raise SmartsubError(
                f"{corpus.name}: git could not fetch {corpus.commit} from {corpus.repository} "
                f"({cause}). If you have a copy, name its folder with --local."
            ) from error
    return clone / corpus.path
