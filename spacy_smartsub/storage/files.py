"""Reading files as people save them."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from .. import limits
from ..errors import SmartsubError

UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
STANDARD_STREAM = Path("-")
# For each ending: what unpacks a binary stream, and what packs one.
COMPRESSED: dict[str, tuple[Any, Any]] = {
    # Without a name and a time, the same data gives the same file.
    ".gz": (gzip.open, lambda stream: gzip.GzipFile("", "wb", fileobj=stream, mtime=0)),
    ".bz2": (bz2.open, partial(bz2.open, mode="wb")),
    ".xz": (lzma.open, partial(lzma.open, mode="wb")),
}
# With errors="surrogateescape" a byte that is not UTF-8 becomes a lone surrogate.
_NOT_TEXT = re.compile("[\x00\ud800-\udfff]")
NOT_TEXT = (
    "this is not UTF-8 text. The file may be Windows-1252, UTF-16 without a byte-order mark, or "
    "binary. Save it as UTF-8, or name its --encoding."
)


@contextmanager
def open_bytes(path: Path) -> Iterator[Any]:
    """A stream with `peek`, unpacked if the name ends as a compressed file's does."""
    try:
        with nullcontext(sys.stdin.buffer) if path == STANDARD_STREAM else path.open("rb") as raw:
            unpack, _ = COMPRESSED.get(path.suffix.lower(), (nullcontext, None))
            with unpack(raw) as stream:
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


def is_text(text: str) -> bool:
    """False if it holds bytes that its encoding could not read."""
    return not _NOT_TEXT.search(text)


@contextmanager
def decoding(stream: Any, encoding: str | None = None) -> Iterator[TextIO]:
    """By default from UTF-8 or UTF-16. Bad bytes are kept, so that `is_text` can find them."""
    text = io.TextIOWrapper(stream, encoding or default_encoding(stream), errors="surrogateescape")
    try:
        yield text
    except UnicodeError as error:
        raise SmartsubError(f"broken {text.encoding.upper()} ({error}).") from error
    finally:
        if not text.closed:
            text.detach()  # Or it would close the stream, which may be standard input.


def numbered_lines(text: TextIO, limit: int) -> Iterator[tuple[int, str]]:
    """Lines end in "\\n"."""
    for number, line in enumerate(iter(lambda: text.readline(limit + 1), ""), 1):
        if len(line) > limit:
            raise SmartsubError(f"line {number}: longer than the limit of {limit:,} characters.")
        # Files joined with `cat` keep a byte-order mark at each seam.
        yield number, line.removeprefix("\ufeff")


def read_lines(path: Path, encoding: str | None = None) -> Iterator[tuple[str, str]]:
    """Yield ("path, line N", line), from a file in which every line must be sound."""
    with open_bytes(path) as stream:
        try:
            with decoding(stream, encoding) as text:
                for number, line in numbered_lines(text, limits.MAX_LINE_CHARACTERS):
                    if not is_text(line):
                        raise SmartsubError(f"line {number}: {NOT_TEXT}")
                    yield f"{path}, line {number}", line
        except SmartsubError as error:
            raise SmartsubError(f"{path}, {error}") from error


def read_bytes(path: Path) -> bytes:
    """Unpacked, if the name ends as a compressed file's does."""
    limit = limits.MAX_UNPACKED_BYTES if path.suffix.lower() in COMPRESSED else None
    with open_bytes(path) as stream:
        data = stream.read(limit)
        if stream.read(1):
            raise SmartsubError(f"{path}: unpacks to more than {limit:,} bytes. Unpack it first.")
    return data


def list_files(path: Path, *patterns: str) -> list[Path]:
    """`path` itself, or the matching files under it in a fixed order, hidden ones aside."""
    if not path.exists():
        raise SmartsubError(f"{path}: no such file or folder.")
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if file.is_file()
        and any(Path(file.name.lower()).match(pattern) for pattern in patterns)
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        raise SmartsubError(f"{path}: the folder has no {' or '.join(patterns)} file.")
    return files
