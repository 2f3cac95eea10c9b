"""Outputs that appear whole or not at all. Every command writes through `atomic`."""

import errno
import io
import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, TextIO

from ..errors import SmartsubError
from .files import COMPRESSED, STANDARD_STREAM


@contextmanager
def atomic(path: Path, *, folder: bool = False) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only if the block succeeds."""
    if path.exists() and path.is_dir() != folder:
        kinds = ("folder", "file") if path.is_dir() else ("file", "folder")
        raise SmartsubError(f"{path}: is a {kinds[0]}. Name a {kinds[1]} to write.")
    if path.exists() and not (folder or path.is_file()):
        yield path  # /dev/stdout or a pipe must not be replaced.
        return
    path = path.resolve()
    partial = path.with_name(f".{path.name}.{uuid.uuid4().hex}.partial")
    try:
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            partial.mkdir() if folder else partial.touch()
        except OSError as error:
            raise SmartsubError(f"{path}: cannot be written ({error.strerror}).") from error
        yield partial
        (_move_folder if folder else _move_file)(partial, path)
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise SmartsubError(f"{path}: cannot be written ({error.strerror}).") from error
    finally:
        if partial.exists():
            shutil.rmtree(partial) if folder else partial.unlink()


def _move_file(partial: Path, path: Path) -> None:
    with partial.open("rb+") as written:
        os.fsync(written.fileno())
    if path.exists():
        shutil.copymode(path, partial)
    partial.replace(path)


def _move_folder(partial: Path, path: Path) -> None:
    """What else the old folder holds is the user's, and stays."""
    if not path.exists():
        partial.rename(path)
        return
    for entry in list(partial.iterdir()):
        if (path / entry.name).is_dir():
            (path / entry.name).rename(partial / f".old.{entry.name}")
        entry.replace(path / entry.name)


@contextmanager
def open_binary(path: Path) -> Iterator[BinaryIO]:
    """Compressed, if the name ends as a compressed file's does."""
    _, pack = COMPRESSED.get(path.suffix.lower(), (None, nullcontext))
    with atomic(path) as partial, partial.open("wb") as raw, pack(raw) as stream:
        yield stream


@contextmanager
def open_output(path: Path | None) -> Iterator[TextIO]:
    """None is standard output."""
    if path is None or path == STANDARD_STREAM:
        yield sys.stdout
        return
    with open_binary(path) as stream, io.TextIOWrapper(stream, "utf-8", newline="") as text:
        yield text


def write_bytes(path: Path, data: bytes) -> None:
    with open_binary(path) as stream:
        stream.write(data)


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
