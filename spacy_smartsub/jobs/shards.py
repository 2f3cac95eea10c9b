"""An output folder of JSON Lines shards that a later run can finish."""

import hashlib
import json
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from ..corpus.items import format_record
from ..errors import SmartsubError, SmartsubWarning, check_format
from ..storage.outputs import open_binary, write_bytes, write_text

FORMAT = 2
ERRORS = "errors.jsonl"
# Holds the number of shards, once a run has been through all its input.
_FINISHED = ".finished"


def digest_files(files: Sequence[Path]) -> str:
    digest = hashlib.sha256()
    for path in files:
        with path.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


def digest_package() -> str:
    """Any change to this package's code may change its results, whatever its version says."""
    return digest_files(sorted(Path(__file__).parents[1].rglob("*.py")))


def result_files(folder: Path) -> tuple[list[Path], list[str]]:
    """The shards of a corpus run, and why it may not be whole. Any other path has neither."""
    if not (folder / "manifest.json").is_file():
        return [], []
    return sorted(folder.glob("part-*.jsonl")), list(Shards(folder).problems())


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
        stored = self._manifest()
        if stored["format"] < FORMAT:
            raise SmartsubError(
                f"{self.folder}: was begun by an older release, whose results must not be mixed "
                "with these. `smartsub report` still reads it; to run again, name a new folder."
            )
        if changed := [key for key, value in manifest.items() if stored.get(key) != value]:
            raise SmartsubError(
                f"{self.folder}: holds results for other {' and '.join(changed)}, which must not "
                "be mixed with these. Repeat the first command, or name a new folder."
            )

    def _path(self, number: int) -> Path:
        return self.folder / f"part-{number:07d}.jsonl"

    def _manifest(self) -> dict[str, Any]:
        path = self.folder / "manifest.json"
        try:
            stored = dict(json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise SmartsubError(f"{path}: is damaged ({error}).") from error
        check_format(stored.get("format"), FORMAT, str(path))
        return stored

    def _checksum(self, number: int) -> Path:
        return self.folder / ".checksums" / self._path(number).stem

    def _is_whole(self, number: int) -> bool:
        path, checksum = self._path(number), self._checksum(number)
        return path.exists() and checksum.exists() and checksum.read_text() == digest_files([path])

    def is_done(self, number: int) -> bool:
        if not (is_whole := self._is_whole(number)) and self._path(number).exists():
            message = f"{self._path(number)}: was cut short or changed, and is made again."
            warnings.warn(message, SmartsubWarning, stacklevel=2)
        return is_whole

    def problems(self) -> Iterator[str]:
        """Why the shards may not hold all of the input."""
        if self._manifest()["format"] == 1:
            yield "is from a release that kept no record of whether a run finished."
        elif not (self.folder / _FINISHED).exists():
            yield "the run is unfinished. Repeat its command to finish it."
        else:
            count = int((self.folder / _FINISHED).read_text())
            if bad := [self._path(n).name for n in range(count) if not self._is_whole(n)]:
                yield f"{', '.join(bad[:5])}: missing or cut short. Repeat the run's command."
        if (self.folder / ERRORS).exists():
            yield f"some text was left out. {ERRORS} gives the reasons."

    def finish(self, count: int) -> None:
        write_text(self.folder / _FINISHED, str(count))

    def write(
        self, number: int, lines: Sequence[str] | None, errors: Sequence[dict[str, Any]]
    ) -> None:
        """lines: None if every document failed. That is not done: the machine may be at fault."""
        own_errors = self.folder / ".errors" / self._path(number).name
        if errors:
            write_text(own_errors, "".join(map(format_record, errors)))
        else:
            own_errors.unlink(missing_ok=True)
        if lines is not None:
            data = "".join(lines).encode()
            checksum = hashlib.sha256(hashlib.sha256(data).digest()).hexdigest()
            write_text(self._checksum(number), checksum)
            write_bytes(self._path(number), data)

    def collect_errors(self) -> int:
        """Write the errors file, if there are errors. RETURNS: how many."""
        files, count = sorted((self.folder / ".errors").glob("part-*.jsonl")), 0
        if not files:
            (self.folder / ERRORS).unlink(missing_ok=True)
            return 0
        with open_binary(self.folder / ERRORS) as stream:
            for file in files:
                data = file.read_bytes()
                count += data.count(b"\n")
                stream.write(data)
        return count
