"""How many corrections `smartsub teach` learns, and how many other frames it changes.

The corrections are the model's real errors. Wrong edges, wrong roles and missed predicates come
from EWT's dev set, and wrong statuses from BioNLP's. Each set holds two of each kind.

    python benchmarks/teaching.py work/corpus/dev/ewt.spacy work/data/bionlp work/data/craft
"""

import json
import random
import tempfile
import time
from argparse import ArgumentParser
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import show

import spacy_smartsub
from spacy_smartsub.api.teach_files import teach_pipeline
from spacy_smartsub.corpus.examples import copy_tokens
from spacy_smartsub.corpus.formats.docbin import read_docbin
from spacy_smartsub.corpus.formats.marked_events import read_bionlp
from spacy_smartsub.corpus.records import doc_to_record
from spacy_smartsub.evaluation.craft import craft_probes
from spacy_smartsub.inputs.reading import InputOptions
from spacy_smartsub.runtime.process import claim_process, pin_codecs
from spacy_smartsub.runtime.progress import silent
from spacy_smartsub.teaching.comparing import Changes

EACH = 2


def load():
    return spacy_smartsub.load("general", exclude=["smartsub_explainer"])


def correction(record, frame):
    return {"text": record["text"], "words": record["words"], "gold": [frame]}


def frame_errors(nlp, gold_docs):
    """At most one a sentence, as its kind and its correction."""

    def spans(frame, *keys):
        return {tuple(argument[key] for key in keys) for argument in frame["arguments"]}

    for gold, doc in zip(gold_docs, nlp.pipe(map(copy_tokens, gold_docs)), strict=True):
        record = doc_to_record(gold)
        given = {frame["start"]: frame for frame in doc_to_record(doc)["frames"]}
        for frame in (frame for frame in record["frames"] if frame["arguments"]):
            if (own := given.get(frame["start"])) is None:
                kind = "missed predicate"
            elif spans(own, "role", "start", "end") == spans(frame, "role", "start", "end"):
                continue
            else:
                is_placed = spans(own, "start", "end") == spans(frame, "start", "end")
                kind = "wrong role" if is_placed else "wrong edges"
            yield kind, {**correction(record, frame), "sentence_starts": [0]}
            break


def status_errors(nlp, papers):
    for paper in papers:
        for sentence in nlp(paper.text).sents:
            marked = {
                event.trigger[0] - sentence.start_char: "denied" if event.denied else "hedged"
                for event in paper.events.values()
                if (event.denied or event.uncertain)
                and sentence.start_char <= event.trigger[0] < sentence.end_char
            }
            record = doc_to_record(nlp(sentence.text)) if marked else {"frames": []}
            for frame in record["frames"]:
                if frame["status"] == "stated" and frame["start_char"] in marked:
                    wanted = {**frame, "status": marked[frame["start_char"]]}
                    yield "wrong status", correction(record, wanted)
                    break


def main():
    parser = ArgumentParser(description=__doc__)
    for name in ("ewt", "bionlp", "craft"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--sets", type=int, default=6)
    parser.add_argument("--sentences", type=int, default=150, help="Of CRAFT, to count changes on.")
    options = parser.parse_args()
    claim_process()
    pin_codecs()
    old, generator, errors = load(), random.Random(0), defaultdict(list)
    ewt = [doc for doc in read_docbin(options.ewt, old.vocab) if 5 <= len(doc) <= 35]
    papers = generator.sample(list(read_bionlp(options.bionlp, "dev")), 10 * options.sets)
    for kind, record in (
        *frame_errors(old, generator.sample(ewt, 400)),
        *status_errors(old, papers),
    ):
        errors[kind].append(record)
    others = generator.sample(list(craft_probes(options.craft, "dev")), options.sentences)
    before, rows = list(old.pipe(probe.make_doc(old) for probe in others)), defaultdict(list)
    for number in range(options.sets):
        chosen = [
            (kind, r) for kind, own in errors.items() for r in own[number :: options.sets][:EACH]
        ]
        with tempfile.TemporaryDirectory() as folder:
            path, new, start = Path(folder) / "corrections.jsonl", load(), time.perf_counter()
            path.write_text("\n".join(json.dumps(record) for _, record in chosen))
            outcome = teach_pipeline(new, path, None, InputOptions(), progress=silent)
        rows["seconds a set"].append(time.perf_counter() - start)
        for (kind, _), (*_, is_learned) in zip(chosen, outcome.corrections, strict=True):
            rows["learned, %"].append(100 * is_learned)
            rows[f"learned, {kind}, %"].append(100 * is_learned)
        changes, inputs = Changes(), (probe.make_doc(new) for probe in others)
        for pair in zip(before, new.pipe(inputs, disable=["smartsub_explainer"]), strict=True):
            changes.add(*pair)
        for name in ("changed", "numbered", "lost"):
            rows[f"other frames, {name}, %"].append(100 * changes.share(name))
    for measure, values in sorted(rows.items()):
        show(measure, f"{np.mean(values):.1f}", f"n = {len(values)}")


if __name__ == "__main__":
    main()
