"""The candidate table: a corpus's words, each with its mean contextual vector."""

import json
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from ... import pretrained
from ...errors import SmartsubError, check_format
from ...migrations import upgrade_table
from ...storage.files import read_bytes
from ...storage.outputs import write_bytes
from .grammar import form_of, word_class
from .similarity import unit

FORMAT = 3


class Entry(NamedTuple):
    word: str
    lemma: str
    part_of_speech: str
    tag: str
    occurrences: int
    pieces: int


@dataclass(frozen=True)
class Pool:
    """The candidates for one kind of word."""

    words: list[str]
    # Each candidate's word and lemma -> its rows.
    rows: dict[str, list[int]]
    directions: np.ndarray  # (n, width), unit length
    norms: np.ndarray  # (n,), of the mean over word pieces
    pieces: np.ndarray  # (n,)


class CandidateTable:
    """entries: one for each (word, part of speech, tag)
    vectors: (n_entries, width), averaged over word pieces and occurrences
    encoder: the encoder's name, for messages
    fingerprint: the encoder's vectors for a fixed sentence, by which it is recognised
    shipped: whether it is the package's own, which a saved pipeline carries a copy of
    """

    def __init__(
        self,
        entries: list[Entry],
        vectors: np.ndarray,
        *,
        language: str,
        encoder: str,
        fingerprint: np.ndarray,
        shipped: bool = False,
    ) -> None:
        self.shipped = shipped
        self.entries = entries
        self.language = language
        self.encoder = encoder
        self.fingerprint = fingerprint
        # Kept in 8 bits from the start, so that a saved table chooses as the fresh one did.
        self._scales = (np.abs(vectors).max(axis=1, keepdims=True) / 127).astype(np.float32)
        self._codes = np.round(vectors / np.maximum(self._scales, 1e-12)).astype(np.int8)
        self._pools: dict[tuple[str | None, str | None], Pool] = {}

    def __len__(self) -> int:
        return len(self.entries)

    @cached_property
    def lemmas(self) -> dict[str, str]:
        return {entry.word: entry.lemma for entry in self.entries}

    @cached_property
    def forms(self) -> set[str]:
        return {form_of(entry.part_of_speech, entry.tag) for entry in self.entries}

    def pool(self, part_of_speech: str | None, form: str | None = None) -> Pool:
        """The distinct words of a class and a form; None allows any."""
        if (part_of_speech, form) not in self._pools:
            groups: dict[str, list[int]] = {}
            for i, entry in enumerate(self.entries):
                if part_of_speech in (None, word_class(entry.part_of_speech)) and form in (
                    None,
                    form_of(entry.part_of_speech, entry.tag),
                ):
                    groups.setdefault(entry.word, []).append(i)
            self._pools[part_of_speech, form] = self._make_pool(groups)
        return self._pools[part_of_speech, form]

    def _make_pool(self, groups: dict[str, list[int]]) -> Pool:
        vectors = np.zeros((len(groups), self._codes.shape[1]))
        rows: dict[str, list[int]] = {}
        for row, (word, members) in enumerate(groups.items()):
            counts = np.array([self.entries[i].occurrences for i in members])
            vectors[row] = counts @ (self._codes[members] * self._scales[members]) / counts.sum()
            for name in {word, *(self.entries[i].lemma for i in members)}:
                rows.setdefault(name, []).append(row)
        pieces = np.array([self.entries[members[0]].pieces for members in groups.values()])
        return Pool(list(groups), rows, unit(vectors), np.linalg.norm(vectors, axis=1), pieces)

    def to_bytes(self) -> bytes:
        info = {"format": FORMAT, "language": self.language, "encoder": self.encoder}
        info["shipped"] = self.shipped
        text = json.dumps({**info, "entries": self.entries}, separators=(",", ":"))
        return safetensors.numpy.save(
            {
                "info": np.frombuffer(text.encode(), dtype=np.uint8),
                "codes": self._codes,
                "scales": self._scales,
                "fingerprint": np.ascontiguousarray(self.fingerprint),
            }
        )

    @classmethod
    def from_bytes(cls, data: bytes, where: str = "candidate table") -> "CandidateTable":
        try:
            arrays = safetensors.numpy.load(data)
            info = json.loads(arrays["info"].tobytes())
            check_format(info.get("format"), FORMAT, where)
            table = cls(
                [Entry(*entry) for entry in info["entries"]],
                arrays["codes"][:0],  # They are in 8 bits already, and are put in below.
                language=info["language"],
                encoder=info["encoder"],
                fingerprint=arrays["fingerprint"],
                shipped=upgrade_table(info)["shipped"],
            )
            table._codes, table._scales = arrays["codes"], arrays["scales"]
        except SmartsubError:
            raise
        except Exception as error:
            raise SmartsubError(
                f"{where}: not a whole candidate table ({error}). `smartsub candidates` builds one."
            ) from error
        return table

    def to_disk(self, path: str | Path) -> None:
        write_bytes(Path(path), self.to_bytes())

    @classmethod
    def from_disk(cls, path: str | Path) -> "CandidateTable":
        return cls.from_bytes(read_bytes(Path(path)), str(path))


@cache
def default_table() -> CandidateTable:
    return CandidateTable.from_disk(pretrained.FOLDER / pretrained.CANDIDATES)
