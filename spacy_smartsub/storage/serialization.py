"""Saving a component as named parts, with errors that name the broken file."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Self

import srsly

from ..errors import SmartsubError
from .files import read_bytes
from .outputs import write_bytes


class Parts:
    """The parts of a saved component, from a folder or from bytes."""

    def __init__(
        self, where: str, names: Collection[str], read: Callable[[str], bytes], prefix: str = ""
    ) -> None:
        self.where = where
        self._names = names
        self._read = read
        self._prefix = prefix

    @classmethod
    def from_disk(cls, path: str | Path) -> "Parts":
        folder = Path(path)
        names = {file.name for file in folder.iterdir()} if folder.is_dir() else set()
        return cls(str(folder), names, lambda name: read_bytes(folder / name))

    @classmethod
    def from_bytes(cls, data: bytes, where: str) -> "Parts":
        try:
            parts = dict(srsly.msgpack_loads(data))
        except Exception as error:
            raise SmartsubError(f"{where}: the bytes are damaged ({error}).") from error
        return cls(where, parts, parts.__getitem__)

    def within(self, prefix: str) -> "Parts":
        """The parts whose names start with `prefix`, by the rest of their names."""
        return Parts(self.where, self._names, self._read, prefix)

    @contextmanager
    def open(self, name: str) -> Iterator[bytes]:
        """Yield a part's bytes. Any failure in the block is put down to that part."""
        name = self._prefix + name
        where = f"{self.where}/{name}"
        if name not in self._names:
            raise SmartsubError(f"{where}: is missing. Copy or save the pipeline again.")
        try:
            yield self._read(name)
        except SmartsubError:
            raise
        except Exception as error:
            raise SmartsubError(
                f"{where}: is damaged or cut short ({error}). Copy or save the pipeline again."
            ) from error


def write_parts(path: str | Path, parts: Mapping[str, bytes]) -> None:
    for name, data in parts.items():
        write_bytes(Path(path) / name, data)


class SavedAsParts:
    """spaCy's four serialisation methods, for a component with `to_parts` and `from_parts`."""

    name: str

    def to_parts(self) -> dict[str, bytes]:
        raise NotImplementedError

    def from_parts(self, parts: Parts) -> Self:
        raise NotImplementedError

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self.to_parts())

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_parts(Parts.from_bytes(data, self.name))

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        write_parts(path, self.to_parts())

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> Self:
        return self.from_parts(Parts.from_disk(path))
