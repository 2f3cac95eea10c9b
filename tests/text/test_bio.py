from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_smartsub import SmartsubError
from spacy_smartsub.text.bio import TagSet

TAGS = TagSet.from_labels(["ARG0", "ARG1"])


def is_valid(path):
    names = ["O", *(TAGS.tags[i] for i in path)]
    return all(b[0] != "I" or a[2:] == b[2:] for a, b in zip(names, names[1:], strict=False))


def test_an_inside_tag_after_outside_gets_a_beginning():
    scores = np.array([[[0.9, 0, 0, 0.05, 0.05], [0.1, 0, 0, 0.2, 0.7], [0.1, 0, 0, 0.1, 0.8]]])
    assert TAGS.spans(TAGS.decode(scores, np.array([3]))[0]) == [("ARG1", 1, 3)]


def test_a_label_that_may_occur_once_is_joined_or_dropped():
    split = [[0.1, 0.9, 0, 0, 0], [0.1, 0.6, 0.3, 0, 0], [1, 0, 0, 0, 0]]
    apart = [[0.4, 0.6, 0, 0, 0], [1, 0, 0, 0, 0], [0.1, 0.9, 0, 0, 0]]
    paths = TAGS.decode(np.array([split, apart]), np.array([3, 3]), once=["ARG0"])
    assert [TAGS.spans(path) for path in paths] == [[("ARG0", 0, 2)], [("ARG0", 2, 3)]]


@given(st.integers(0, 10**6), st.lists(st.integers(1, 4), min_size=1, max_size=3))
def test_decoding_finds_the_best_valid_path_whatever_the_padding(seed, lengths):
    scores = np.random.default_rng(seed).dirichlet(np.ones(5), (len(lengths), max(lengths)))
    for row, path, n in zip(scores, TAGS.decode(scores, np.array(lengths)), lengths, strict=True):
        paths = filter(is_valid, product(range(5), repeat=n))
        assert tuple(path[:n]) == max(paths, key=lambda p, r=row, n=n: r[range(n), p].prod())


@pytest.mark.parametrize("labels", [["B-X", "I-X"], ["O", "PER"], ["O", "B-X", "B-X"]])
def test_labels_that_are_not_bio_are_refused(labels):
    with pytest.raises(SmartsubError, match="BIO"):
        TagSet(labels)
