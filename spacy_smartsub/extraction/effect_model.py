"""What was learned about effects: each word's sign, and linear models that judge a claim."""

import json
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import safetensors.numpy

from ..storage.files import read_bytes
from ..text.inflection import possible_lemmas

WEIGHTS = Path(__file__).with_name("effects.safetensors")
N_FEATURES = 1 << 16
# What the judge can say of a claim. NULL is a result that shows no effect, and NOTHING no claim.
VERDICTS = INCREASES, DECREASES, AFFECTS, NULL, NOTHING = range(5)
BY_SIGN = {1: INCREASES, -1: DECREASES, 0: AFFECTS}
# What a word can name: a rise, a fall, a change either way, a process such as "binding", or a
# process that one thing brings about in another, such as "phosphorylation".
UP, DOWN, CHANGE, PROCESS, MODIFYING = "+", "-", "~", "process", "modifying"
SIGNS = {UP: 1, DOWN: -1, CHANGE: 0}


@dataclass
class EffectModel:
    """kinds: a lower-case word -> what change it can name.
    sorts: a word -> where people used it: in an entity (e), an outcome (o) or a treatment (t).
    weights: (N_FEATURES, n_verdicts + 2), for the verdicts, and for a row's being worthless or not.
    """

    kinds: Mapping[str, str]
    sorts: Mapping[str, str]
    weights: np.ndarray

    def kind(self, word: str) -> str | None:
        """A hyphenated word, such as "down-regulates", is looked up without its hyphen."""
        forms = possible_lemmas(word.lower().replace("-", "") or word)
        return next((self.kinds[form] for form in forms if form in self.kinds), None) or None

    def sort(self, word: str) -> str:
        """ "-" for a word that was common in their texts, but in none of those."""
        return self.sorts.get(word.removesuffix("s"), "?")

    def judge(self, features: Sequence[str]) -> tuple[np.ndarray, float]:
        """RETURNS: the probability of each verdict, and that its row is right and worth having."""
        odds = np.exp(self.weights[hash_claim(features)].sum(axis=0))
        return odds[:-2] / odds[:-2].sum(), float(odds[-1] / odds[-2:].sum())

    def to_bytes(self) -> bytes:
        words = json.dumps([self.kinds, self.sorts], sort_keys=True).encode()
        return safetensors.numpy.save(
            {"words": np.frombuffer(words, np.uint8), "weights": self.weights.astype(np.float16)}
        )

    @classmethod
    def from_disk(cls, path: Path) -> "EffectModel":
        arrays = safetensors.numpy.load(read_bytes(path))
        kinds, sorts = json.loads(arrays["words"].tobytes())
        return cls(kinds, sorts, arrays["weights"].astype(np.float32))


def hash_claim(features: Sequence[str]) -> list[int]:
    return [zlib.crc32(feature.encode()) % N_FEATURES for feature in features]


@cache
def shipped_effects() -> EffectModel:
    return EffectModel.from_disk(WEIGHTS)
