"""Our methods against SHAP, LIME and Captum, each with its library's defaults.

Every peer gets our batched predictor and one run for all spans. The defaults treat every word
as a feature, so the peers run with scope="all"; `--content` gives them only our content words.

    python benchmarks/peers.py work/corpus/test/pasbio.spacy
"""

from argparse import ArgumentParser

import numpy as np
import torch
from captum.attr import FeatureAblation
from common import explain_all, read_texts, seconds, show

import spacy_smartsub
from spacy_smartsub.explainer.predictors.variants import mask

TARGETS = {"original": {"shap": 20, "lime": 60, "captum": 1.5}, "smart": {"shap": 2.5, "lime": 7}}
PEERS = ("captum", "shap", "lime")
TURN = 10


def captum(nlp, texts, scope):
    explainer = nlp.create_pipe("smartsub_explainer", config={"scope": scope})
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
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--content", action="store_true")
    options = parser.parse_args()
    nlp = spacy_smartsub.load(config={"components.srl.precision": options.precision})
    texts = read_texts(options.data, nlp, options.sentences)
    scope = "content" if options.content else "all"

    def prepare(method, texts):
        if method == "captum":
            return captum(nlp, texts, scope)
        return explain_all(
            nlp, texts, method=method, scope="content" if method in TARGETS else scope
        )

    totals = dict.fromkeys([*TARGETS, *PEERS], 0.0)
    for method in totals:
        prepare(method, ["Zinc blocks it."])()  # SHAP compiles on its first call.
    # The methods take turns, so that a change in the machine's load falls on all of them.
    for start in range(0, len(texts), TURN):
        for method in totals:
            totals[method] += seconds(prepare(method, texts[start : start + TURN]))
    for method, total in totals.items():
        show(f"{method}, seconds a sentence", f"{total / len(texts):.2f}")
    for method, targets in TARGETS.items():
        for peer in PEERS:
            ratio = totals[peer] / totals[method]
            show(f"{method} against {peer}", f"{ratio:.2f}x faster", targets.get(peer, ""))


if __name__ == "__main__":
    main()
