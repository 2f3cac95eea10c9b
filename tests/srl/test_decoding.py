"""The search for whole spans, against a trial of every path."""

from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from spacy_smartsub.srl.decoding import best_spans
from spacy_smartsub.text.bio import TagSet

TAGS = TagSet.from_labels(["ARG0", "ARG1"])


def total(path, scores, phrases, allowed):
    spans = TAGS.spans(np.array(path))
    is_valid = tuple(TAGS.encode(spans, len(path))) == path
    if not (is_valid and all(allowed[0, a] and allowed[1, b - 1] for _, a, b in spans)):
        return -np.inf
    return scores[range(len(path)), path].sum() + sum(phrases[a, b - 1] for _, a, b in spans)


@given(seed=st.integers(0, 10**6), length=st.integers(1, 4))
def test_the_best_spans_are_found_for_each_row(seed, length):
    generator, sentence = np.random.default_rng(seed), np.array([1, 0, 1])
    scores = np.log(generator.dirichlet(np.ones(len(TAGS)), (3, length)))
    phrases = -generator.random((2, length, length))
    allowed = generator.random((3, 2, length)) < 0.8
    for row, found in enumerate(best_spans(scores, phrases, sentence, allowed)):
        facts = scores[row], phrases[sentence[row]], allowed[row]
        paths = product(range(len(TAGS)), repeat=length)
        assert tuple(found) == max(paths, key=lambda path, facts=facts: total(path, *facts))
