"""Explanations of a sentiment model, against the edits with which people turned IMDb reviews round.

Only texts count whose rewrite also turns the model. A sentence has 8 to 30 words, of which a person
replaced one; a review has 100 to 200. An edit is natural if roberta-base has each new word among
its 200 likeliest for the place.

    python benchmarks/peoples_edits.py work/data/imdb-edits --method smart --method shap
"""

import csv
import re
import time
from argparse import ArgumentParser
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path

import numpy as np
from common import show
from transformers import pipeline

from spacy_smartsub import explain
from spacy_smartsub.evaluation.rewording import is_natural
from spacy_smartsub.text.sentences import Sentence

CLASSIFIER = "distilbert/distilbert-base-uncased-finetuned-sst-2-english"
WORD = re.compile(r"\w+|\S")


def read_reviews(path):
    """Each original, with its rewrite."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t")
        texts = (" ".join(row["Text"].replace("<br />", " ").split()) for row in rows)
        return list(zip(texts, texts, strict=True))


def changed_words(original, rewrite):
    matcher = SequenceMatcher(None, WORD.findall(original), WORD.findall(rewrite), autojunk=False)
    kept = {i + k for i, _, size in matcher.get_matching_blocks() for k in range(size)}
    return [word for i, word in enumerate(WORD.finditer(original)) if i not in kept]


def differs_by_a_word(original, rewrite):
    old, new = WORD.findall(original), WORD.findall(rewrite)
    replaced = [a for a, b in zip(old, new, strict=False) if a != b]
    return 8 <= len(old) == len(new) <= 30 and len(replaced) == 1 and replaced[0].isalpha()


def first_sentences(reviews):
    for review in reviews:
        old, new = (re.split("(?<=[.!?]) ", text) for text in review)
        pairs = zip(old, new, strict=True) if len(old) == len(new) else ()
        yield from islice((pair for pair in pairs if differs_by_a_word(*pair)), 1)


def measure(classifier, pairs, method):
    explain(classifier, "This loads the models.", method=method)
    start = time.process_time()
    explanations = explain(classifier, [original for original, _ in pairs], method=method)
    seconds, rows = (time.process_time() - start) / len(pairs), []
    for e, pair in zip(explanations, pairs, strict=True):
        top, edit = e.tokens[int(np.nanargmax(e.impact))], e.minimal_edit
        is_theirs = any(
            word.start() < top.idx + len(top) and top.idx < word.end()
            for word in changed_words(*pair)
        )
        turns = edit is not None and classifier(edit.text)[0]["label"] != e.label
        changes = [(token.i, word) for token, word in edit.changes] if turns else []
        whole = Sentence.from_range(e.span.doc, 0, len(e.span.doc))
        rows.append((is_theirs, turns, turns and is_natural(whole, changes), len(changes)))
    hits, turned, natural, words = np.sum(rows, axis=0)
    shares = [f"{100 * count / len(pairs):.1f}" for count in (hits, turned, natural)]
    edits = [*shares[1:], f"{words / max(turned, 1):.1f}"]
    has_search = explanations[0].settings["max_changes"]
    return shares[0], *(edits if has_search else [""] * 3), f"{seconds:.2f}"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", default="test", choices=("dev", "test"))
    parser.add_argument("--reviews", action="store_true", help="Whole reviews, and not sentences.")
    parser.add_argument("--count", type=int)
    parser.add_argument("--method", action="append")
    options = parser.parse_args()
    classifier = pipeline("text-classification", CLASSIFIER)
    pairs = read_reviews(options.data / f"{options.split}_paired.tsv")
    if options.reviews:
        pairs = (pair for pair in pairs if 100 <= len(pair[0].split()) <= 200)
    else:
        pairs = first_sentences(pairs)
    turning = (p for p in pairs if len({classifier(text)[0]["label"] for text in p}) == 2)
    pairs = list(islice(turning, options.count))
    show(f"{len(pairs)} texts", "top word", "turned", "and natural", "words", "CPU seconds")
    for method in options.method or ["smart"]:
        show(method, *measure(classifier, pairs, method))


if __name__ == "__main__":
    main()
