"""Start-up, time against a sentence's and a document's length, and memory against a corpus's.

python benchmarks/scaling.py work/data/craft
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from functools import partial
from pathlib import Path

from common import read_texts, seconds, show
from spacy.tokens import Doc

import spacy_smartsub

BLANK = ["-c", "import spacy; spacy.blank('en')"]
ONE_SENTENCE = ["-m", "spacy_smartsub", "label", "Zinc blocks the channel."]


def process_times(*commands):
    """The best of five for each, taking turns."""

    def run(command):
        subprocess.run([sys.executable, *command], check=True, stdout=subprocess.DEVNULL)

    turns = [[seconds(partial(run, command)) for command in commands] for _ in range(5)]
    return map(min, zip(*turns, strict=True))


def one_sentence(nlp, texts, length):
    """The texts run together, as one sentence of so many words."""
    words = [t.text for t in nlp.make_doc("; ".join(text.rstrip(".") for text in texts))][:length]
    return Doc(nlp.vocab, words, sent_starts=[True] + [False] * (length - 1))


def peak_megabytes(texts, method):
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "input.txt"
        source.write_text("\n\n".join(texts), "utf-8")
        command = ["-m", "spacy_smartsub", "explain", "--method", method, "-i", source]
        process = subprocess.Popen([sys.executable, *command, "-o", Path(folder) / "output.jsonl"])
        _, status, usage = os.wait4(process.pid, 0)
        if status:
            sys.exit("smartsub explain failed.")
    return usage.ru_maxrss / 1024


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument("--sentences", type=int, default=30)
    parser.add_argument("--method", default="original")
    options = parser.parse_args()
    ours, blank = process_times(ONE_SENTENCE, BLANK)
    show("labelling one sentence, against spacy.blank", f"{ours / blank:.2f}x ({ours:.1f} s)")

    texts = read_texts(options.data, spacy_smartsub.load(), 10 * options.sentences)
    small, large = (
        peak_megabytes(own, options.method) for own in (texts[: options.sentences], texts)
    )
    show("peak memory, ten times the documents", f"{large / small:.2f}x ({large:.0f} MB)")

    nlp = spacy_smartsub.load(config={"components.smartsub_explainer.method": options.method})
    nlp(texts[0])
    short, long = (seconds(partial(nlp, one_sentence(nlp, texts, n))) for n in (200, 600))
    show("time, a sentence of 600 words against 200", f"{long / short:.1f}x ({long:.0f} s)")
    texts = texts[: options.sentences]
    tenths = seconds(lambda: [nlp("\n\n".join(texts[i::10])) for i in range(10)])
    whole = seconds(lambda: nlp("\n\n".join(texts)))
    show("time, a document ten times as long", f"{10 * whole / tenths:.1f}x")


if __name__ == "__main__":
    main()
