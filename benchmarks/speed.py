"""Labelling, findings and explaining on CRAFT's test sentences, beside en_core_web_sm.

    python benchmarks/speed.py work/data/craft

The contestants take turns, so that a change in the machine's load falls on all of them.
"""

from argparse import ArgumentParser
from collections import Counter
from functools import partial

import torch
from common import read_texts, seconds, show

from spacy_smartsub import findings, load
from spacy_smartsub.runtime.process import claim_process

FLOAT32 = {"components.srl.precision": "float32"}


def race(jobs, texts, turn):
    """jobs: name -> a function of texts. turn: in sentences. RETURNS: each one's seconds."""
    totals = Counter()
    for job in jobs.values():
        job(["Zinc blocks it."])
    for start in range(0, len(texts), turn):
        for name, job in jobs.items():
            totals[name] += seconds(partial(job, texts[start : start + turn]))
    return totals


def running(nlp, *disabled):
    return lambda texts: list(nlp.pipe(texts, disable=disabled))


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--labelled", type=int, default=600, help="Sentences to label.")
    parser.add_argument("--explained", type=int, default=12, help="Sentences to explain.")
    options = parser.parse_args()
    claim_process()
    torch.set_num_threads(1)
    default, accurate = load(), load("accurate")
    texts = read_texts(options.data, default, options.labelled)
    label = running(default, "smartsub_explainer")
    jobs = {
        "default": label,
        "default, with findings": lambda texts: findings(label(texts)),
        "default, float32": running(load(config=FLOAT32), "smartsub_explainer"),
        "accurate": running(accurate, "smartsub_explainer"),
        "en_core_web_sm": running(load("en_core_web_sm")),
    }
    totals, words = race(jobs, texts, 100), sum(len(default.make_doc(text)) for text in texts)
    show("labelling", "words a second", "time against the default")
    for name, total in totals.items():
        show(name, f"{words / total:.0f}", f"{total / totals['default']:.2f}")

    scoring = load(config={"components.smartsub_explainer.max_changes": 0})
    pipelines = {"default": default, "default, without edits": scoring, "accurate": accurate}
    jobs = {name: running(nlp) for name, nlp in pipelines.items()}
    totals = race(jobs, texts[: options.explained], 4)
    show("labelling and explaining", "seconds a sentence", "time against the default")
    for name, total in totals.items():
        show(name, f"{total / options.explained:.2f}", f"{total / totals['default']:.2f}")


if __name__ == "__main__":
    main()
