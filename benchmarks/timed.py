"""One contestant of `speed.py`: loads a pipeline, then times each request on standard input."""

import json
import sys
import time

import spacy
import torch

import spacy_smartsub


def main():
    name, config = json.loads(sys.argv[1])
    nlp = spacy_smartsub.load(name, config=config)
    explainer = dict(nlp.pipeline).get("smartsub_explainer")
    for line in sys.stdin:
        texts, threads, explain = json.loads(line)
        torch.set_num_threads(threads)
        start = time.perf_counter()
        docs = list(nlp.pipe(texts, disable=["smartsub_explainer"]))
        if explain:
            list(explainer.pipe(docs))
        print(time.perf_counter() - start, flush=True)


if __name__ == "__main__":
    spacy.require_cpu()
    main()
