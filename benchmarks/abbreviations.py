"""The abbreviations that `findings` resolves, against Ab3P's 1,250 annotated abstracts.

python benchmarks/abbreviations.py work/data/ab3p/MED1250_labeled
"""

import sys
from pathlib import Path

from common import show

from spacy_smartsub.extraction.abbreviations import find_abbreviations


def main(path):
    right = n_gold = n_given = 0
    for entry in Path(path).read_text("latin-1").strip().split("\n\n"):
        lines = [line for line in entry.splitlines() if not line.startswith("//")]
        pairs = [line for line in lines if line.startswith("  ") and "|" in line]
        gold = {tuple(form.strip() for form in pair.split("|")[:2]) for pair in pairs}
        text = "\n".join(line for line in lines if line not in pairs)
        given = set(find_abbreviations(text).items())
        right, n_gold, n_given = right + len(gold & given), n_gold + len(gold), n_given + len(given)
    show("precision", f"{right / n_given:.1%}")
    show("recall", f"{right / n_gold:.1%}")
    show("F1", f"{2 * right / (n_gold + n_given):.1%}")


if __name__ == "__main__":
    main(*sys.argv[1:])
