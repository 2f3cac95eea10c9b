"""A package outside spacy_smartsub, which adds a method and a kind of target."""

from functools import partial

import numpy as np
from spacy.language import Language
from spacy.tokens import Span

from spacy_smartsub.plugins import (
    Case,
    Method,
    TagSet,
    TargetKind,
    Track,
    get_sentences,
    in_words,
    perturb,
    substitute,
)

TAGS = TagSet(["O", "B-SHORE", "I-SHORE"])


def chances(words):
    shore = 0.9 if "river" in words else 0.2
    return np.array([[1 - shore, shore, 0] if word == "bank" else [1, 0, 0] for word in words])


@Language.factory("shores")
def make_shores(nlp, name):
    def find(doc):
        tags = chances([token.text for token in doc]).argmax(axis=1)
        doc.spans["shores"] = [Span(doc, a, b, label) for label, a, b in TAGS.spans(tags)]
        return doc

    return find


class Predictor:
    mask_token = "?"

    def __init__(self, nlp, name):
        self.name = name

    def cases(self, doc):
        def spans(sentence, key):
            found = [(span.label_, span.start, span.end) for span in doc.spans.get(key, ())]
            return in_words(sentence, found) if key in doc.spans else None

        return [
            Case(s, [Track(TAGS, spans(s, "shores"), spans(s, f"{self.name}_gold"))])
            for s in get_sentences(doc)
        ]

    def predict(self, requests):
        return [[(p, p.argmax(axis=1))] for p in (chances(v.words) for _, v in requests)]


def backwards(task, runner):
    words = task.sentence.words
    return {
        i: [(words[i][::-1], substitute(task.sentence, {i: words[i][::-1]}))]
        for i in runner.scored_words(task)
    }


method = Method(partial(perturb, edit=backwards))
target = TargetKind(Predictor, lambda pipe, doc: doc.spans.get("true_shores"), lambda pipe: True)
