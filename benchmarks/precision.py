"""How far explanations under precision="auto" agree with those under float32.

python benchmarks/precision.py work/data/craft
"""

from argparse import ArgumentParser

import numpy as np
from common import read_texts, show

import spacy_smartsub
from spacy_smartsub.evaluation.correlation import score_stability


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sentences", type=int, default=15)
    parser.add_argument("--model", default="biomedical")
    options = parser.parse_args()
    nlp, runs = spacy_smartsub.load(options.model), []
    texts = read_texts(options.data, nlp, options.sentences)
    for precision in ("float32", "auto"):
        nlp.get_pipe("srl").configure(precision=precision)
        docs = enumerate(nlp.pipe(texts))
        runs.append({(i, e.key): e for i, d in docs for e in d._.explanations if e.label != "V"})
    keys = [key for key in runs[0] if key in runs[1]]
    show(f"of {len(runs[0])} arguments, auto keeps", f"{len(keys) / len(runs[0]):.1%}")
    scores = ([np.array(run[key].impact) for key in keys] for run in runs)
    for name, result in score_stability([str(key[0]) for key in keys], *scores).items():
        show(name, *(f"{result[part]:.3f}" for part in ("value", "low", "high")))


if __name__ == "__main__":
    main()
