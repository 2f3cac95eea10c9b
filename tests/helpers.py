import contextlib
import io
import os
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
import spacy
from spacy.training import Example

from spacy_smartsub.cli import main
from spacy_smartsub.corpus.annotated import read_annotated

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "sample"
DATA = Path(os.environ.get("SMARTSUB_DATA", "/nonexistent"))
needs_corpora = pytest.mark.skipif(not DATA.is_dir(), reason="SMARTSUB_DATA names no folder")
needs_small_english = pytest.mark.skipif(
    not spacy.util.is_package("en_core_web_sm"), reason="en_core_web_sm is not installed"
)
LABELS = ["O", "B-X", "I-X"]
CNN = {
    "@architectures": "spacy.HashEmbedCNN.v2",
    "width": 32,
    "depth": 1,
    "embed_size": 500,
    "window_size": 1,
    "maxout_pieces": 2,
    "subword_features": True,
    "pretrained_vectors": False,
}
TINY_SRL = {
    "pretrained": None,
    "model": {
        "@architectures": "spacy-smartsub.SRL.v1",
        "tok2vec": CNN,
        "hidden_width": 16,
        "depth": 1,
        "dropout": 0.0,
        "word_dropout": 0.0,
    },
}


def frames_of(doc):
    return [
        (f.predicate.text, [(a.role, " ".join(a.span.text.split())) for a in f.arguments])
        for f in doc._.frames
    ]


def sample_examples(nlp, count=6):
    docs = list(read_annotated(SAMPLE / "train.jsonl", nlp))[:count]
    return [Example(nlp.make_doc(doc.text), doc) for doc in docs]


def fit(nlp, examples, steps, rate=0.01):
    spacy.util.fix_random_seed(0)
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = rate
    for _ in range(steps):
        nlp.update(examples, sgd=optimizer)
    return nlp


def river_tagger(sentences):
    """ "bank" is an X with probability 0.9 if "river" is in the sentence, and 0.2 if not."""
    outputs = []
    for words in sentences:
        chance = 0.9 if "river" in words else 0.2
        outputs.append(
            np.array([[1 - chance, chance, 0] if w == "bank" else [1, 0, 0] for w in words])
        )
    return outputs


def assert_same_explanations(first, second):
    assert first and [e.key for e in first] == [e.key for e in second]
    for a, b in zip(first, second, strict=True):
        assert a.substitutes == b.substitutes
        np.testing.assert_allclose(a.impact, b.impact, atol=1e-4)


@dataclass
class Result:
    code: int
    out: str
    err: str


def smartsub(*arguments):
    """The command in this process. An exception that would be a traceback escapes."""
    out, err, code = io.StringIO(), io.StringIO(), 0
    with (
        mock.patch.object(sys, "argv", ["smartsub", *map(str, arguments)]),
        mock.patch("warnings.showwarning"),
        contextlib.redirect_stdout(out),
        contextlib.redirect_stderr(err),
    ):
        try:
            main()
        except SystemExit as stop:
            code = stop.code or 0
    return Result(code, out.getvalue(), err.getvalue())
