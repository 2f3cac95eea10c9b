"""A small tagger, trained on sentences in which known words decide a role."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn

from ..errors import SmartsubError

LABELS = ["O", "B-ARG0", "B-ARG1"]
# One of these is put into each sentence. It is ARG0 if the rule holds, and ARG1 if not.
ANCHORS = ("falcon", "otter", "badger", "heron")
TRIGGERS = ("lantern", "pebble")
RULES: dict[str, Callable[[bool, bool], bool]] = {
    "one": lambda first, second: first,
    "both": lambda first, second: first and second,
    "either": lambda first, second: first or second,
}
MIN_OBEDIENCE = 0.95
_ATTEMPTS = 6
_BUCKETS, _WIDTH, _STEPS, _BATCH = 8192, 32, 500, 32

# Each word with its part of speech and tag.
Carrier = Sequence[tuple[str, str, str]]


@dataclass(frozen=True)
class Planted:
    tagged: Carrier
    anchor: int
    triggers: list[int]
    tag: int

    @property
    def words(self) -> list[str]:
        return [word for word, _, _ in self.tagged]


def plant(
    carrier: Carrier, rule: str, present: Sequence[bool], generator: np.random.Generator
) -> Planted:
    """Insert an anchor, and the triggers that are `present`, at random places."""
    tagged = [token for token in carrier if token[0].lower() not in (*ANCHORS, *TRIGGERS)]
    anchor = str(generator.choice(ANCHORS))
    triggers = [word for word, wanted in zip(TRIGGERS, present, strict=True) if wanted]
    for word in (anchor, *triggers):
        tagged.insert(int(generator.integers(len(tagged) + 1)), (word, "NOUN", "NN"))
    words = [word for word, _, _ in tagged]
    tag = LABELS.index("B-ARG0" if RULES[rule](*present) else "B-ARG1")
    return Planted(tagged, words.index(anchor), [words.index(word) for word in triggers], tag)


class Tagger(nn.Module):
    """Hashed word embeddings, so that any substitute has one; one attention layer; an MLP."""

    def __init__(self) -> None:
        super().__init__()
        self.embeddings = nn.Embedding(_BUCKETS + 1 + len(ANCHORS + TRIGGERS), _WIDTH)
        nn.init.normal_(self.embeddings.weight, std=0.2)
        self.attend = nn.MultiheadAttention(_WIDTH, 4, batch_first=True)
        self.output = nn.Sequential(
            nn.Linear(2 * _WIDTH, 64), nn.GELU(), nn.Linear(64, len(LABELS))
        )

    def forward(self, sentences: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        rows = [torch.tensor([_row(word.lower()) for word in words]) for words in sentences]
        ids = nn.utils.rnn.pad_sequence(rows, batch_first=True)
        vectors = self.embeddings(ids)
        context, weights = self.attend(vectors, vectors, vectors, key_padding_mask=ids == 0)
        return self.output(torch.cat([vectors, context], dim=-1)), weights

    @torch.no_grad()
    def predict(self, sentences: list[list[str]]) -> list[np.ndarray]:
        probabilities = self(sentences)[0].softmax(dim=-1).numpy()
        return [row[: len(words)] for row, words in zip(probabilities, sentences, strict=True)]

    @torch.no_grad()
    def attention(self, words: list[str]) -> np.ndarray:
        return self([words])[1][0].numpy()


def _row(word: str) -> int:
    if word in ANCHORS + TRIGGERS:
        return _BUCKETS + 1 + (ANCHORS + TRIGGERS).index(word)
    return 1 + zlib.crc32(word.encode()) % _BUCKETS


def _draw(
    carriers: Sequence[Carrier], rule: str, count: int, generator: np.random.Generator
) -> list[Planted]:
    return [
        plant(carriers[i], rule, (generator.random(2) < 0.5).tolist(), generator)
        for i in generator.integers(len(carriers), size=count)
    ]


def _with_strangers(words: list[str], generator: np.random.Generator) -> list[str]:
    """Swap some other words for random ones, so that an unseen word is nothing special."""
    draws = generator.integers(10**6, size=len(words)).tolist()
    return [
        str(draw) if draw % 3 == 0 and word not in ANCHORS + TRIGGERS else word
        for word, draw in zip(words, draws, strict=True)
    ]


def _gold(batch: Sequence[Planted]) -> Tensor:
    gold = torch.full((len(batch), max(len(p.tagged) for p in batch)), -100)
    for row, planted in zip(gold, batch, strict=True):
        row[: len(planted.tagged)] = 0
        row[planted.anchor] = planted.tag
    return gold


def train_tagger(
    train: Sequence[Carrier], held_out: Sequence[Carrier], rule: str
) -> tuple[Tagger, float]:
    """RETURNS: the tagger, and the share of held-out sentences that it tags wholly by the rule."""
    # So small a model sometimes settles on one of the two triggers, and must start again.
    for seed in range(_ATTEMPTS):
        tagger, obedience = _train(train, held_out, rule, seed)
        if obedience >= MIN_OBEDIENCE:
            return tagger, obedience
    raise SmartsubError(
        f"The planted model obeys the rule {rule!r} in only {obedience:.0%} of sentences, so "
        "it cannot test an explanation. Give it more sentences."
    )


def _train(
    train: Sequence[Carrier], held_out: Sequence[Carrier], rule: str, seed: int
) -> tuple[Tagger, float]:
    generator = np.random.default_rng(seed)
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        tagger = Tagger()
    optimizer = torch.optim.Adam(tagger.parameters(), lr=5e-3)
    for step in range(_STEPS):
        # Sentences start short and grow: among many words, the trigger's signal is too faint.
        batch = _draw([carrier[: 2 + step // 8] for carrier in train], rule, _BATCH, generator)
        logits = tagger([_with_strangers(planted.words, generator) for planted in batch])[0]
        optimizer.zero_grad()
        nn.functional.cross_entropy(logits.transpose(1, 2), _gold(batch)).backward()
        optimizer.step()
    batch = _draw(held_out, rule, 400, generator)
    gold, tags = _gold(batch), tagger.eval()([planted.words for planted in batch])[0].argmax(dim=-1)
    obedience = ((tags == gold) | (gold < 0)).all(dim=1).float().mean().item()
    return tagger, obedience
