"""Time against a document's length, memory against a corpus's size, and loading.

python benchmarks/scaling.py work/data/craft
"""

import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path

from common import read_texts, seconds, show

import spacy_smartsub
from spacy_smartsub.pretrained import BASE_ENCODER

TIMED = "import spacy, time; start = time.perf_counter(); {}; print(time.perf_counter() - start)"
OURS = "import spacy_smartsub; spacy_smartsub.load().get_pipe('srl').head"
BASE = (
    "from transformers import AutoModel, AutoTokenizer; "
    f"[c.from_pretrained({BASE_ENCODER!r}, local_files_only=True) "
    "for c in (AutoModel, AutoTokenizer)]"
)


def loading_times(*codes):
    """The best of five for each, taking turns."""
    commands = [[sys.executable, "-c", TIMED.format(code)] for code in codes]
    turns = [
        [float(subprocess.check_output(own, stderr=subprocess.DEVNULL)) for own in commands]
        for _ in range(5)
    ]
    return map(min, zip(*turns, strict=True))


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
    ours, base = loading_times(OURS, BASE)
    show("loading against the base encoder", f"{ours / base:.2f}x ({ours:.1f} s)")

    texts = read_texts(options.data, spacy_smartsub.load(), 10 * options.sentences)
    small, large = (
        peak_megabytes(own, options.method) for own in (texts[: options.sentences], texts)
    )
    show("peak memory, ten times the documents", f"{large / small:.2f}x ({large:.0f} MB)")

    nlp = spacy_smartsub.load(config={"components.smartsub_explainer.method": options.method})
    texts = texts[: options.sentences]
    nlp(texts[0])
    tenths = seconds(lambda: [nlp("\n\n".join(texts[i::10])) for i in range(10)])
    whole = seconds(lambda: nlp("\n\n".join(texts)))
    show("time, a document ten times as long", f"{10 * whole / tenths:.1f}x")


if __name__ == "__main__":
    main()
