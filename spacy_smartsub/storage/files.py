"""Reading text files as people save them, and writing files all at once or not at all."""

import bz2
import codecs
import errno
import gzip
import io
import lzma
import os
import re
import shutil
import sys
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from .. import limits
from ..errors import SmartsubError

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
COMPRESSED: dict[str, Any] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
# With errors="surrogateescape" a byte that is not UTF-8 becomes a lone surrogate.
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """A stream with `peek`, unpacked if the name ends as a compressed file's does."""
    try:
        with COMPRESSED.get(path.suffix.lower(), open)(path, "rb") as stream:
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise SmartsubError(f"{path}: cannot be read ({cause}).") from error


def kind_of(path: Path) -> str:
    """The ending that tells what a file holds: ".xml" for "a.xml.gz"."""
    return (Path(path.stem) if path.suffix.lower() in COMPRESSED else path).suffix.lower()


def default_encoding(stream: Any) -> str:
    # peek() leaves the bytes in place, so a pipe can be read too.
    return "utf-16" if stream.peek(2)[:2] in UTF16_MARKS else "utf-8-sig"


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    with open_bytes(path) as stream:
        yield from decode_lines(stream, str(path), encoding)


def decode_lines(stream: Any, name: str, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Yield ("name, line N", line), by default from UTF-8 or UTF-16. Lines end in "\\n"."""
    number, encoding = 0, encoding or default_encoding(stream)
    text = io.TextIOWrapper(stream, encoding, errors="surrogateescape")
    try:
        while line := text.readline(limits.MAX_LINE_CHARACTERS + 1):
            number += 1
            where = f"{name}, line {number}"
            _check_line(line, where)
            # Files joined with `cat` keep a byte-order mark at each seam.
            yield where, line.removeprefix("\ufeff")
    except UnicodeError as error:
        raise SmartsubError(
            f"{name}, after line {number}: broken {encoding.upper()} ({error})."
        ) from error


def _check_line(line: str, where: str) -> None:
    if len(line) > limits.MAX_LINE_CHARACTERS:
        raise SmartsubError(
            f"{where}: longer than the limit of {limits.MAX_LINE_CHARACTERS:,} characters."
        )
    if _NOT_TEXT.search(line):
        raise SmartsubError(
            f"{where}: this is not UTF-8 text. The file may be Windows-1252, UTF-16 without a "
            "byte-order mark, or binary. Save it as UTF-8, or name its --encoding."
        )


def read_bytes(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except OSError as error:
        raise SmartsubError(f"{path}: cannot be read ({error.strerror}).") from error


def list_files(path: Path, *patterns: str) -> list[Path]:
    """`path` itself, or the matching files under it in a fixed order, hidden ones aside."""
    if not path.exists():
        raise SmartsubError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and any(Path(file.name.lower()).match(pattern) for pattern in patterns)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not found:
        raise SmartsubError(f"{path}: the folder has no {' or '.join(patterns)} file.")
    return found


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a path to write to, which replaces `path` only if the block succeeds."""
    if path.is_dir():
        raise SmartsubError(f"{path}: is a folder. Name a file to write.")
    if path.exists() and not path.is_file():
        yield path  # /dev/stdout or a pipe must not be replaced.
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        partial.touch()
    except OSError as error:
        raise SmartsubError(f"{path}: cannot be written ({error.strerror}).") from error
    try:
        yield partial
        with partial.open("rb+") as written:
            os.fsync(written.fileno())
        if path.exists():
            shutil.copymode(path, partial)
        partial.replace(path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SmartsubError(f"{path}: cannot be written ({error.strerror}).") from error
    finally:
        partial.unlink(missing_ok=True)


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    if path is None or str(path) == "-":
        yield sys.stdout
        return
    with atomic(path) as partial, partial.open("w", encoding="utf-8", newline="") as stream:
        yield stream


def write_bytes(path: Path, data: bytes) -> None:
    with atomic(path) as partial:
        partial.write_bytes(data)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode("utf-8"))


def refuse_overwrite(output: Path | None, *inputs: Path | None) -> None:
    """Stop a command whose output would replace one of its inputs."""
    if output is None or not output.is_file():
        return
    for source in inputs:
        if source is None or not source.exists():
            continue
        if output.samefile(source) or source.resolve() in output.resolve().parents:
            raise SmartsubError(f"{output}: is part of the input. Choose another output.")
