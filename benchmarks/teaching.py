"""`smartsub teach` beside plain fine-tuning, on sets of real errors from CRAFT's dev articles.

An error is a frame whose subject or object differs from the tree's in its edges alone, so that the
tree gives the correction. The errors come from four articles; all else is measured on the others.

    python benchmarks/teaching.py work/data/craft work/corpus/dev/ewt.spacy
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import show
from spacy.training import Example

import spacy_smartsub
from spacy_smartsub.api.teach_files import teach_pipeline
from spacy_smartsub.corpus.examples import copy_tokens, name_predicates
from spacy_smartsub.corpus.formats.docbin import read_docbin
from spacy_smartsub.corpus.items import Item
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.evaluation.craft import craft_probes
from spacy_smartsub.inputs.reading import InputOptions
from spacy_smartsub.runtime.process import claim_process, pin_codecs
from spacy_smartsub.runtime.progress import silent
from spacy_smartsub.srl.scorer import score_srl
from spacy_smartsub.teaching.comparing import Changes
from spacy_smartsub.teaching.corrections import read_correction

ROOT = Path(__file__).parent.parent
UNITS = (
    "mg",
    "g",
    "μg",
    "µg",
    "ng",
    "ml",
    "μl",
    "µl",
    "mM",
    "μM",
    "µM",
    "nM",
    "M",
    "U",
    "units",
    "IU",
)


def load():
    return spacy_smartsub.load("general", exclude=["smartsub_explainer"])


def find_errors(probes, docs):
    """Each as its probe, its predicate, the test that it fails, its kind and its correction."""
    for probe, doc in zip(probes, docs, strict=True):
        record = doc_to_record(doc)
        for frame in record["frames"]:
            places = [(a["role"], a["start"], a["end"]) for a in frame["arguments"]]
            tests = probe.tests.get(frame["start"], ())
            failed = [test for test in tests if not any(test(*place) for place in places)]
            if len(failed) != 1:
                continue
            start, end = failed[0].args[1]
            # The tree's span comes without its edge punctuation, a closing bracket included.
            inside = "".join(probe.words[start:end])
            end += inside.count("(") > inside.count(")") and probe.words[end : end + 1] == [")"]
            touching = [place for place in places if place[1] < end and start < place[2]]
            is_apart = end <= frame["start"] or frame["end"] <= start
            if is_apart and len(touching) == 1 and (role := touching[0][0])[3:].isdecimal():
                fixed = [(role, start, end) if p in touching else p for p in places]
                arguments = [dict(zip(("role", "start", "end"), p, strict=True)) for p in fixed]
                gold = [{**frame, "arguments": arguments}]
                kind = (start < frame["start"], end - start > touching[0][2] - touching[0][1])
                correction = {
                    "words": record["words"],
                    "text": doc.text,
                    "sentence_starts": [0],
                    "gold": gold,
                }
                yield probe, frame["start"], failed[0], kind, correction


def teach(path):
    nlp = load()
    teach_pipeline(nlp, path, None, InputOptions(), progress=silent)
    nlp.remove_pipe("smartsub_explainer")
    return nlp


def fine_tune(path):
    """`configs/finetune.cfg` with its rehearsal turned off."""
    data, output = path.with_suffix(".spacy"), path.with_suffix(".tuned")
    train = ["spacy", "train", ROOT / "configs/finetune.cfg", "-o", output]
    train += ["--paths.train", data, "--paths.dev", data, "--components.srl.pretrained", "general"]
    for command in (
        ["spacy_smartsub", "convert", path, data],
        [
            *train,
            "--initialize.components.srl.rehearse",
            "false",
            "--training.eval_frequency",
            "80",
        ],
    ):
        subprocess.run([sys.executable, "-m", *command], check=True, capture_output=True)
    return spacy_smartsub.load(output / "model-last")


WAYS = {"teach": teach, "fine-tuning": fine_tune}


def argument_f(nlp, docs):
    inputs = (name_predicates(copy_tokens(doc), doc._.frames) for doc in docs)
    return 100 * score_srl(map(Example, nlp.pipe(inputs), docs))["srl_arg_f"]


def label(nlp, probes):
    return list(nlp.pipe(probe.make_doc(nlp) for probe in probes))


def learned(nlp, corrections):
    read = [read_correction(Item("", record), nlp) for record in corrections]
    return [ok for c in read for _, ok in c.check(nlp(copy_tokens(c.doc))._.frames)]


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("craft", type=Path)
    parser.add_argument("ewt", type=Path)
    parser.add_argument("--sets", type=int, default=5)
    parser.add_argument("--sentences", type=int, default=200, help="Of other articles.")
    parser.add_argument("--ewt-sentences", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--way", action="append", choices=WAYS)
    options = parser.parse_args()
    claim_process()
    pin_codecs()
    old, generator = load(), random.Random(options.seed)
    probes = [p for p in craft_probes(options.craft, "dev") if len(p.words) <= 45]
    taught = sorted({probe.family for probe in probes})[:4]
    generator.shuffle(probes)
    own, rest = ([p for p in probes if (p.family in taught) == want] for want in (True, False))
    errors = list({id(e[0]): e for e in find_errors(own[:400], label(old, own[:400]))}.values())
    unseen = list(find_errors(rest, before := label(old, rest)))
    others, before = rest[: options.sentences], before[: options.sentences]
    ewt = list(read_docbin(options.ewt, old.vocab))
    ewt = generator.sample(ewt, min(len(ewt), options.ewt_sentences))
    baseline = argument_f(old, ewt)
    # A set holds errors of one kind: a subject or an object, too short or too long.
    errors.sort(key=lambda error: error[3])
    groups = [errors[i : i + 5] for i in range(len(errors) - 4)]
    groups = [g for g in groups[::5] if g[0][3] == g[-1][3]]
    groups = generator.sample(groups, options.sets)
    dosed = (ROOT / "assets/sample/train.jsonl").read_text("utf-8").splitlines()
    dosed = [json.loads(line) for line in dosed if "DOSE" in line][:5]
    undosed = [p for p in rest if not set(UNITS) & set(p.words)][: options.sentences]
    for name in options.way or WAYS:
        rows = defaultdict(list)
        with tempfile.TemporaryDirectory() as folder:

            def run(number, corrections, name=name, folder=folder):
                path = Path(folder) / f"{number}.jsonl"
                path.write_text("\n".join(map(json.dumps, corrections)))
                return WAYS[name](path)

            for number, group in enumerate(groups):
                start, corrections = time.perf_counter(), [error[4] for error in group]
                new, changes = run(number, corrections), Changes()
                rows["seconds"].append(time.perf_counter() - start)
                rows["corrections learned, %"] += [100 * ok for ok in learned(new, corrections)]
                for pair in zip(before, label(new, others), strict=True):
                    changes.add(*pair)
                rows["other frames with other numbered arguments, %"].append(
                    100 * changes.share("numbered")
                )
                rows["other frames lost, %"].append(100 * changes.share("lost"))
                rows["fall in EWT argument F1"].append(baseline - argument_f(new, ewt))
                alike = [error for error in unseen if error[3] == group[0][3]]
                for error, doc in zip(alike, label(new, [e[0] for e in alike]), strict=True):
                    frames = [f for f in doc._.frames if f.predicate.start == error[1]]
                    spans = [a.span for frame in frames for a in frame.arguments]
                    is_mended = any(error[2](s.label_, s.start, s.end) for s in spans)
                    rows["unseen errors of the kind mended, %"].append(100 * is_mended)
                for measure, values in rows.items():
                    show(name, f"{number + 1} sets", measure, f"{np.mean(values):.2f}", len(values))
            docs = label(run("dose", dosed), undosed)
        false = sum(span.label_ == "DOSE" for doc in docs for span in doc._.arguments)
        show(name, "false spans of a new role", false, f"in {len(docs)} sentences")


if __name__ == "__main__":
    main()
