"""Our default against SHAP on two Hugging Face models, in time and under fluent edits.

Both score every word through the same batched predictor. SHAP has its library's 500 evaluations.

    python benchmarks/hugging_face.py work/data
"""

import json
import random
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import spacy

from spacy_smartsub.corpus.formats.ewt import read_ewt
from spacy_smartsub.corpus.formats.sst import read_sst

TAGGER = "dslim/bert-base-NER"
CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--sentences", type=int, default=40)
    parser.add_argument("--max-words", type=int, default=16)
    options = parser.parse_args()
    data, vocab = options.data, spacy.blank("en").vocab
    web = read_ewt(data / "ud-ewt", data / "propbank-ewt", "test", vocab, on_drop=lambda _: None)
    corpora = {
        TAGGER: [doc for doc in web if any(token.pos_ == "PROPN" for token in doc)],
        CLASSIFIER: list(read_sst(data / "sst2/stsa.binary.test", vocab)),
    }
    for model, docs in corpora.items():
        texts = [doc.text for doc in docs if 8 <= len(doc) <= options.max_words]
        texts = random.Random(0).sample(texts, 2 * options.sentences)
        print(model, flush=True)
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder) / "texts.jsonl"
            source.write_text("".join(json.dumps({"text": text}) + "\n" for text in texts))
            command = ["evaluate", source, "--model", f"hf:{model}", "--cache", folder]
            command += ["--method=smart", "--method=shap", "--sentences=0"]
            command += [
                "--removal-sentences=0",
                f"--edit-sentences={options.sentences}",
                "--no-stability",
            ]
            subprocess.run([sys.executable, "-m", "spacy_smartsub", *command], check=True)


if __name__ == "__main__":
    main()
