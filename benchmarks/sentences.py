"""Sentence boundaries in raw text: our splitter and spaCy's senter.

python benchmarks/sentences.py DATA [dev|test]
"""

import sys
from itertools import accumulate, groupby
from pathlib import Path

import spacy

from spacy_smartsub.corpus.formats.ewt import read_ewt
from spacy_smartsub.corpus.formats.treebanks import craft_articles, locate_words
from spacy_smartsub.corpus.metadata import get_metadata
from spacy_smartsub.evaluation.tables import table
from spacy_smartsub.text.sentences import find_sentence_starts


def craft(data, split):
    for _, text, trees in craft_articles(data / "craft", split):
        found = [words for words in locate_words(text, trees) if words]
        yield text[: found[-1][-1][1]], {words[0][0] for words in found[1:]}


def ewt(data, split):
    """Each document's sentences on one line, so that no layout helps."""
    folders, vocab = (data / "ud-ewt", data / "propbank-ewt"), spacy.blank("en").vocab
    docs = read_ewt(*folders, split, vocab, on_drop=lambda _: None)
    for _, own in groupby(docs, lambda doc: get_metadata(doc)["id"].rpartition(":")[0]):
        texts = [doc.text.strip() for doc in own]
        yield " ".join(texts), set(accumulate(len(text) + 1 for text in texts[:-1]))


def f_score(articles, starts):
    right = total = 0
    for text, gold in articles:
        found = {len(text) - len(text[start:].lstrip()) for start in starts(text)} - {0, len(text)}
        right, total = right + len(found & gold), total + len(found) + len(gold)
    return f"{200 * right / total:.1f}"


def main(data, split="test"):
    blank, small = spacy.blank("en"), spacy.load("en_core_web_sm")
    senter = small.get_pipe("senter")

    def by_tokens(split):
        return lambda text: [doc[i].idx for doc in [blank(text)] for i in split(doc)]

    splitters = {
        "spacy_smartsub": by_tokens(find_sentence_starts),
        "senter": lambda text: [s.start_char for s in senter(small.make_doc(text)).sents],
    }
    articles = list(craft(Path(data), split))
    texts = {
        "CRAFT": articles,
        "CRAFT, no blank lines": [(t.replace("\n\n", " \n"), gold) for t, gold in articles],
        "CRAFT, lower case": [("".join(c.lower()[0] for c in t), gold) for t, gold in articles],
        "EWT": list(ewt(Path(data), split)),
    }
    rows = ([name, *(f_score(t, own) for t in texts.values())] for name, own in splitters.items())
    print(table(["Boundary F1", *texts], rows))


if __name__ == "__main__":
    main(*sys.argv[1:])
