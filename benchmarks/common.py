"""What the benchmarks share."""

import time
from pathlib import Path

from spacy_smartsub.corpus.families import spread_over_families
from spacy_smartsub.evaluation.data import read_data


def read_texts(path, nlp, count):
    """From annotated data, or from CRAFT's test articles."""
    options = {"target": "srl", "split": "test", "every": 1, "on_drop": print}
    return [
        doc.text for doc in spread_over_families(read_data(Path(path), nlp, **options).docs, count)
    ]


def seconds(run):
    start = time.perf_counter()
    run()
    return time.perf_counter() - start


def explain_all(nlp, texts, **config):
    """A function that explains the texts, which are labelled beforehand."""
    explainer = nlp.create_pipe("smartsub_explainer", config=config)
    docs = list(nlp.pipe(texts, disable=["smartsub_explainer"]))
    return lambda: list(explainer.pipe(docs))


def show(measure, *values):
    print("|", " | ".join(map(str, [measure, *values])), "|", flush=True)
