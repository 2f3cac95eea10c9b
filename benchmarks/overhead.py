"""What an explanation costs beyond the model's own passes, and what int8 saves.

python benchmarks/overhead.py work/data/craft
"""

import time
from argparse import ArgumentParser

import numpy as np
from common import explain_all, read_texts, seconds, show

import spacy_smartsub
from spacy_smartsub.evaluation.correlation import score_stability


def time_inside(owner, name, spent):
    inner = getattr(owner, name)

    def timed(*args, **kwargs):
        start = time.perf_counter()
        result = inner(*args, **kwargs)
        spent.append(time.perf_counter() - start)
        return result

    setattr(owner, name, timed)


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sentences", type=int, default=30)
    options = parser.parse_args()
    totals, results = {}, {}
    for precision in ("float32", "int8"):
        nlp = spacy_smartsub.load(config={"components.srl.precision": precision})
        texts = read_texts(options.data, nlp, options.sentences)
        explain_all(nlp, texts[:1])()
        srl, spent, docs = nlp.get_pipe("srl"), [], []
        if precision == "float32":
            module = nlp.get_pipe("smartsub_explainer").runner().predictor.transformer.transformer
            time_inside(module, "forward", spent)
            time_inside(srl.head, "score_arguments", spent)
            time_inside(srl.head.predicate_tags, "forward", spent)
        totals[precision] = seconds(lambda n=nlp, d=docs, t=texts: d.extend(n.pipe(t)))
        show(f"{precision}, seconds a sentence", f"{totals[precision] / len(texts):.2f}")
        if spent:
            show(
                "whole explanation against the encoder and head",
                f"{totals[precision] / sum(spent):.2f}x",
            )
        results[precision] = {
            (i, e.key): e for i, doc in enumerate(docs) for e in doc._.explanations
        }
    show("int8 against float32, end to end", f"{totals['float32'] / totals['int8']:.2f}x faster")
    both = [key for key in results["float32"] if key in results["int8"]]
    show("spans that int8 keeps", f"{len(both) / len(results['float32']):.1%}")
    keys = [key for key in both if results["int8"][key].label != "V"]
    runs = ([np.array(own[key].impact) for key in keys] for own in results.values())
    for name, found in score_stability([str(key[0]) for key in keys], *runs).items():
        show(f"int8 and float32 on arguments: {name}", f"{found['value']:.2f}")


if __name__ == "__main__":
    main()
