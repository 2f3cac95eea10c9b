"""The time of our methods against SHAP, LIME and Captum, on equal terms.

All score every word, through the same batched predictor, with one run for all spans.

    python benchmarks/peers.py work/data/craft
"""

from argparse import ArgumentParser

import numpy as np
import torch
from captum.attr import FeatureAblation
from common import explain_all, read_texts, seconds, show

import spacy_smartsub
from spacy_smartsub.explainer.predictors.variants import mask

OURS = {"smart": {}, "smart, without edits": {"max_changes": 0}}
PEERS = ("captum", "shap", "lime")
TURN = 2


def captum(nlp, texts):
    explainer = nlp.create_pipe("smartsub_explainer")
    docs = list(nlp.pipe(texts, disable=["smartsub_explainer"]))

    def ablate(task, runner):
        words = np.array(runner.scored_words(task))

        def forward(present):
            removed = [words[row == 0].tolist() for row in present.numpy()]
            variants = [mask(task.sentence, own, runner.mask_token) for own in removed]
            return -torch.tensor(runner.measure([task], [variants])[0].impact)

        inputs = torch.ones(1, len(words))
        return FeatureAblation(forward).attribute(inputs, perturbations_per_eval=len(words))

    def run():
        runner = explainer.runner()
        return [ablate(task, runner) for doc in docs for task in explainer.tasks(doc, runner)]

    return run


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sentences", type=int, default=30)
    parser.add_argument("--precision", default="auto")
    parser.add_argument("--lime-samples", type=int, help="Default: the library's 5,000.")
    options = parser.parse_args()
    nlp = spacy_smartsub.load(config={"components.srl.precision": options.precision})
    texts = read_texts(options.data, nlp, options.sentences)

    def prepare(method, texts):
        if method == "captum":
            return captum(nlp, texts)
        samples = options.lime_samples if method == "lime" else None
        return explain_all(nlp, texts, **OURS.get(method, {"method": method, "samples": samples}))

    totals = dict.fromkeys([*OURS, *PEERS], 0.0)
    for method in totals:
        prepare(method, ["Zinc blocks it."])()  # SHAP compiles on its first call.
    # The methods take turns, so that a change in the machine's load falls on all of them.
    for start in range(0, len(texts), TURN):
        for method in totals:
            totals[method] += seconds(prepare(method, texts[start : start + TURN]))
    for method, total in totals.items():
        show(f"{method}, seconds a sentence", f"{total / len(texts):.2f}")
    for method in OURS:
        for peer in PEERS:
            ratio = totals[peer] / totals[method]
            show(f"time of {peer} against {method}", f"{ratio:.2f}x")


if __name__ == "__main__":
    main()
