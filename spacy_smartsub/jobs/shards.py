"""An output folder of JSON Lines shards that a later run can finish."""

import hashlib
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..corpus.formats.jsonl import format_record
from ..errors import SmartsubError, check_format
from ..storage.files import atomic, write_text

FORMAT = 1
ERRORS = "errors.jsonl"


def digest_files(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def result_files(folder: Path) -> list[Path] | None:
    """The shards of a corpus run, without its errors file; None for any other path."""
    return sorted(folder.glob("part-*.jsonl")) if (folder / "manifest.json").is_file() else None


class Shards:
    """A shard's file exists only once it is whole, and after its errors are stored."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    @contextmanager
    def open(cls, folder: Path, manifest: dict[str, Any]) -> Iterator["Shards"]:
        if folder.exists() and not folder.is_dir():
            raise SmartsubError(f"{folder}: is a file. A corpus run writes a folder of shards.")
        folder.mkdir(parents=True, exist_ok=True)
        try:
            lock = FileLock(folder / ".lock", timeout=0).acquire()
        except Timeout:
            raise SmartsubError(f"{folder}: another run is writing to it.") from None
        with lock:
            shards = cls(folder)
            shards._check({"format": FORMAT, **json.loads(json.dumps(manifest))})
            for leftover in folder.rglob(".*.partial"):
                leftover.unlink()
            yield shards

    def _check(self, manifest: dict[str, Any]) -> None:
        path = self.folder / "manifest.json"
        if not path.exists():
            if any(not re.match(r"\.", file.name) for file in self.folder.iterdir()):
                raise SmartsubError(
                    f"{self.folder}: holds other files. Name a new or empty folder."
                )
            write_text(path, json.dumps(manifest, indent=1))
            return
        try:
            stored = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise SmartsubError(f"{path}: is damaged ({error}).") from error
        check_format(stored.get("format"), FORMAT, str(path))
        if changed := [key for key, value in manifest.items() if stored.get(key) != value]:
            raise SmartsubError(
                f"{self.folder}: holds results for other {' and '.join(changed)}, which must not "
                "be mixed with these. Repeat the first command, or name a new folder."
            )

    def _path(self, number: int) -> Path:
        return self.folder / f"part-{number:07d}.jsonl"

    def is_done(self, number: int) -> bool:
        return self._path(number).exists()

    def write(self, number: int, lines: Sequence[str], errors: Sequence[dict[str, Any]]) -> None:
        own_errors = self.folder / ".errors" / self._path(number).name
        if errors:
            write_text(own_errors, "".join(map(format_record, errors)))
        else:
            own_errors.unlink(missing_ok=True)
        write_text(self._path(number), "".join(lines))

    def collect_errors(self) -> int:
        """Write the errors file, if there are errors. RETURNS: how many."""
        files, count = sorted((self.folder / ".errors").glob("part-*.jsonl")), 0
        if not files:
            (self.folder / ERRORS).unlink(missing_ok=True)
            return 0
        with atomic(self.folder / ERRORS) as partial, partial.open("wb") as stream:
            for file in files:
                data = file.read_bytes()
                count += data.count(b"\n")
                stream.write(data)
        return count
