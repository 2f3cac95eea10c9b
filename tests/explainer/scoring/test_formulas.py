import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_smartsub.explainer.scoring.counterparts import owners
from spacy_smartsub.explainer.scoring.formulas import (
    brier,
    impact_terms,
    usefulness_terms,
    weighted_mean,
)


@st.composite
def tracks(draw):
    generator = np.random.default_rng(draw(st.integers(0, 10**6)))
    n = draw(st.integers(1, 8))
    before, after = generator.dirichlet(np.full(5, 0.2), (2, n))
    tags, new_tags, gold = generator.integers(5, size=(3, n))
    tokens = generator.random(n) < 0.7
    tokens[0] = True
    return before, after, tags, new_tags, gold, tokens


def both(before, after, tags, new_tags, gold, tokens, relative=False):
    return [
        weighted_mean(impact_terms(before, after, tags, new_tags, relative=relative), tokens),
        weighted_mean(
            usefulness_terms(before, after, tags, new_tags, gold, relative=relative), tokens
        ),
    ]


@given(tracks(), st.booleans())
def test_range(track, relative):
    assert np.abs(both(*track, relative)).max() <= 1


@given(tracks(), st.booleans())
def test_zero_for_an_unchanged_sentence(track, relative):
    before, _, tags, _, gold, tokens = track
    assert both(before, before, tags, tags, gold, tokens, relative) == [0, 0]


@given(tracks())
def test_token_order_does_not_matter(track):
    assert both(*track) == pytest.approx(both(*(part[::-1] for part in track)))


@given(tracks())
def test_usefulness_is_impact_when_every_original_tag_is_right(track):
    before, after, tags, new_tags, _, tokens = track
    impact, usefulness = both(before, after, tags, new_tags, tags, tokens)
    assert usefulness == pytest.approx(impact)


def test_right_only_without_the_word_is_harmful():
    before, after = np.array([[0.8, 0.2]]), np.array([[0.3, 0.7]])
    track = before, after, np.array([0]), np.array([1]), np.array([1]), np.array([True])
    assert both(*track) == pytest.approx([0.5, -0.5])
    assert both(*track, True)[0] == pytest.approx((0.5 / 0.8 + 0.5 / 0.7) / 2)


def test_brier():
    probabilities = np.array([[0.8, 0.2], [0.0, 1.0], [0.5, 0.5]])
    tokens = np.array([True, True, False])
    assert brier(probabilities, np.array([0, 0, 0]), tokens) == pytest.approx((0.04 + 1) / 2)


def test_only_in_a_frame_does_a_moved_span_belong_to_the_nearest_of_its_role():
    anchors = [("A", 0, 2), ("B", 4, 5), ("A", 9, 10)]
    assert owners(("A", 1, 10), anchors, may_move=False) == [0, 2]
    assert owners(("A", 6, 8), anchors, may_move=False) == []
    assert owners(("A", 6, 8), anchors, may_move=True) == [2]
    assert owners(("C", 0, 2), anchors, may_move=True) == []
