"""What the benchmarks share."""

import time
from pathlib import Path

from spacy_smartsub.corpus.annotated import read_annotated
from spacy_smartsub.corpus.families import spread_over_families


def read_texts(path, nlp, count):
    docs = list(read_annotated(Path(path), nlp))
    return [doc.text for doc in spread_over_families(docs, count)]


def seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def explain_all(nlp, texts, **config):
    """A function that explains the texts, which are labelled beforehand."""
    explainer = nlp.create_pipe("smartsub_explainer", config=config)
    docs = list(nlp.pipe(texts, disable=["smartsub_explainer"]))
    return lambda: list(explainer.pipe(docs))


def show(measure, value, target=""):
    print(f"| {measure} | {value} | {target} |", flush=True)
