"""Labelling and explaining on CRAFT's test sentences, against release 0.1 and other pipelines.

    pip install --no-deps --target released "git+file://$PWD@82fa9de"
    python benchmarks/speed.py work/data/craft released

Each contestant is a process of its own. They take turns, so that a change in the machine's load
falls on all of them.
"""

import json
import os
import subprocess
import sys
from argparse import ArgumentParser
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import torch
from common import read_texts, seconds, show
from torch import nn

import spacy_smartsub
from spacy_smartsub.neural.encoding import find_transformer
from spacy_smartsub.neural.graphs import RUNTIME, Graph, quantise_columns

FLOAT32 = {"components.srl.precision": "float32"}


class Contestant:
    def __init__(self, name, config=None, path=""):
        self.process = subprocess.Popen(
            [sys.executable, Path(__file__).with_name("timed.py"), json.dumps([name, config])],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "PYTHONPATH": str(path)},
        )

    def time(self, texts, threads, explain):
        print(json.dumps([texts, threads, explain]), file=self.process.stdin, flush=True)
        return float(self.process.stdout.readline())


def race(entries, texts, *, explain, turn):
    """entries: name -> (contestant, threads). turn: in sentences. RETURNS: each one's seconds."""
    for contestant, threads in entries.values():
        contestant.time(["Zinc blocks it."], threads, explain)
    totals = Counter()
    for start in range(0, len(texts), turn):
        for name, (contestant, threads) in entries.items():
            totals[name] += contestant.time(texts[start : start + turn], threads, explain)
    return totals


def product_rate(threads):
    """The best rate of lone int8 matrix products, in operations a second."""
    graph, (weight, scales) = Graph(), quantise_columns(torch.randn(384, 1536))
    arguments = "codes", weight, np.float32(1), scales, np.uint8(128)
    output = graph("MatMulIntegerToFloat", *arguments, domain=RUNTIME)
    program = graph.finish({"codes": np.uint8}, output)
    codes = torch.randint(255, (256, 384), dtype=torch.uint8)

    def work(_):
        for _ in range(50):
            program(codes=codes)

    with ThreadPoolExecutor(threads) as pool:
        best = min(seconds(lambda: list(pool.map(work, range(threads)))) for _ in range(20))
    return threads * 50 * 2 * 256 * 384 * 1536 / best


def operations(nlp, texts):
    """In the matrix products of the encoder, and of the head's layers for each predicate."""

    def size(*modules):
        layers = (m for module in modules for m in module.modules())
        weighted = (m for m in layers if isinstance(m, nn.Linear | nn.LSTM))
        return 2 * sum(p.numel() for m in weighted for p in m.parameters() if p.dim() == 2)

    docs, srl = list(nlp.pipe(texts)), nlp.get_pipe("srl")
    layer, head = find_transformer(srl.model), srl.head
    pieces = sum(map(len, layer.tokenizer(texts)["input_ids"]))
    readings = sum(len(frame.predicate.sent) for doc in docs for frame in doc._.frames)
    head_size = size(head.layers, head.hidden, head.argument_tags)
    return pieces * size(layer.transformer.encoder) + readings * head_size


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("released", type=Path)
    parser.add_argument("--labelled", type=int, default=1500, help="Sentences to label.")
    parser.add_argument("--explained", type=int, default=36, help="Sentences to explain.")
    options = parser.parse_args()
    torch.set_num_threads(1)
    nlp = spacy_smartsub.load(exclude=["smartsub_explainer"])
    texts = read_texts(options.data, nlp, options.labelled)
    entries = {
        "release 0.1": (Contestant("biomedical", path=options.released.resolve()), 1),
        "default": (Contestant("biomedical"), 1),
        "default, two threads": (Contestant("biomedical"), 2),
        "accurate": (Contestant("accurate"), 1),
        "accurate, float32": (Contestant("accurate", FLOAT32), 1),
        "default, float32": (Contestant("biomedical", FLOAT32), 1),
        "en_core_web_sm": (Contestant("en_core_web_sm"), 1),
    }
    labelling = race(entries, texts, explain=False, turn=250)
    words = sum(len(nlp.make_doc(text)) for text in texts)
    show("labelling", "words a second", "against release 0.1")
    for name, total in labelling.items():
        show(name, f"{words / total:.0f}", f"{labelling['release 0.1'] / total:.2f}x")
    shared, rate = product_rate(2), product_rate(1)
    show("a lone int8 product, two threads against one", f"{shared / rate:.2f}x")
    share = operations(nlp, texts) / labelling["default"] / rate
    show(
        f"share of the int8 product's {rate / 1e9:.0f} billion operations a second", f"{share:.0%}"
    )

    del entries["en_core_web_sm"], entries["default, float32"], entries["accurate, float32"]
    explaining = race(entries, texts[: options.explained], explain=True, turn=12)
    show("labelling and explaining", "seconds a sentence", "against release 0.1")
    for name, total in explaining.items():
        ratio = explaining["release 0.1"] / total
        show(name, f"{total / options.explained:.2f}", f"{ratio:.2f}x")


if __name__ == "__main__":
    main()
