"""Training the sentence splitter on people's sentences, laid out in the ways that text comes."""

import random
import re
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
import safetensors.numpy
from scipy import optimize, sparse, special

from ...storage.outputs import write_bytes
from ...text.splitting import N_WEIGHTS, find_gaps, hash_features

_PENALTY = 0.1
_REPORTING_VERBS = "said asked shouted replied cried called wrote whispered added".split()


def _lay_out(sentences: Sequence[str], generator: random.Random) -> tuple[str, list[str]]:
    """RETURNS: a text, and its sentences as they stand there, whitespace aside."""
    style, parts = generator.random(), list(sentences)
    if style < 0.08:
        marker = generator.choice(["{}. ", "{}. ", "{}) ", "({}) ", "- ", "• ", "* "])
        items = [" ".join(part.rstrip(".").split()[: generator.randint(2, 12)]) for part in parts]
        parts = [f"{items[0]}:", *(marker.format(i) + item for i, item in enumerate(items[1:], 1))]
        return "\n".join(parts), parts
    if style < 0.16:
        numbers = ("{}", "{},{}", "{}-{}", "{}–{}", "[{}]", "[{},{}]")
        marks = [
            generator.choice(numbers).format(*generator.sample(range(1, 25), 2)) for _ in parts
        ]
        parts = [p + mark * p.endswith(".") for p, mark in zip(parts, marks, strict=True)]
    elif style < 0.19 and (names := re.findall(r"(?<=[a-z] )[A-Z][a-z]+", " ".join(parts))):
        speaker = f"{generator.choice(names)} {generator.choice(_REPORTING_VERBS)}."
        parts[0] = f'"{parts[0].rstrip(".!?")}{generator.choice("!?")}" {speaker}'
    elif style < 0.32:
        parts = [part.lower() for part in parts]
    # What has no final stop, such as a heading, stands on a line of its own.
    blocks = [""]
    for part in parts:
        blocks[-1] += f"{part} "
        blocks += [""] * (not re.search(r"[.!?][\W\d]*$", part))
    if generator.random() < 0.25:
        width = generator.randint(24, 100)
        options = {"break_long_words": False, "break_on_hyphens": False}
        blocks = [textwrap.fill(block, width, **options) for block in blocks]  # type: ignore[arg-type]
    return "\n".join(block.strip() for block in blocks), parts


def _examples(corpora: Iterable[Sequence[str]]) -> Iterator[tuple[list[int], bool]]:
    generator = random.Random(0)
    for sentences in corpora:
        for _ in range(2):
            start = 0
            while group := sentences[start : (start := start + generator.randint(2, 8))]:
                text, parts = _lay_out([" ".join(s.split()) for s in group], generator)
                starts = set(np.cumsum([len("".join(part.split())) for part in parts]).tolist())
                for place, features in find_gaps(text):
                    if features is not None:
                        yield hash_features(features), len("".join(text[:place].split())) in starts


def train_splitter(corpora: Iterable[Sequence[str]], output: Path) -> None:
    """corpora: each a run of consecutive sentences."""
    rows, answers = zip(*_examples(corpora), strict=True)
    bounds, columns = np.cumsum([0, *map(len, rows)]), np.concatenate(rows)
    features = sparse.csr_array((np.ones(len(columns)), columns, bounds), (len(rows), N_WEIGHTS))
    signs = np.where(answers, 1.0, -1.0)

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        margins = signs * (features @ weights)
        gradient = features.T @ (-signs * special.expit(-margins)) + 2 * _PENALTY * weights
        return _PENALTY * weights @ weights - special.log_expit(margins).sum(), gradient

    best = optimize.minimize(
        loss, np.zeros(N_WEIGHTS), jac=True, method="L-BFGS-B", options={"maxiter": 200}
    )
    write_bytes(output, safetensors.numpy.save({"weights": best.x.astype(np.float16)}))
