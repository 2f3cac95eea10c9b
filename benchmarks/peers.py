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
from spacy_smartsub.predictors.variants import mask

TARGETS = {"original": {"shap": 20, "lime": 60, "captum": 1.5}, "smart": {"shap": 2.5, "lime": 7}}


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
    parser.add_argument("--lime-sentences", type=int, help="fewer for LIME, which is slow")
    parser.add_argument("--precision", default="float32")
    parser.add_argument("--content", action="store_true")
    options = parser.parse_args()
    nlp = spacy_smartsub.load(config={"components.srl.precision": options.precision})
    texts = read_texts(options.data, nlp, options.sentences)
    scope = "content" if options.content else "all"

    def measure(method, own):
        def prepare(texts):
            if method == "captum":
                return captum(nlp, texts, scope)
            return explain_all(
                nlp, texts, method=method, scope="content" if method in TARGETS else scope
            )

        prepare(["Zinc blocks it."])()  # SHAP compiles on its first call.
        result = seconds(prepare(own))
        show(f"{method}, seconds a sentence, on {len(own)}", f"{result / len(own):.2f}")
        return result

    ours = {}
    for peer in ("captum", "shap", "lime"):
        own = texts[: options.lime_sentences] if peer == "lime" else texts
        theirs = measure(peer, own)
        for method, targets in TARGETS.items():
            if (method, len(own)) not in ours:
                ours[method, len(own)] = measure(method, own)
            ratio = theirs / ours[method, len(own)]
            show(f"{method} against {peer}", f"{ratio:.1f}x faster", targets.get(peer, ""))


if __name__ == "__main__":
    main()
