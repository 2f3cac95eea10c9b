"""Which span of a variant, or of the gold, answers to which prediction."""

from collections.abc import Sequence

from ...text.bio import LabelledSpan


def overlap(a: LabelledSpan, b: LabelledSpan) -> int:
    """Shared tokens; the gap between the spans, negated, if they share none."""
    return min(a[2], b[2]) - max(a[1], b[1])


def owners(span: LabelledSpan, anchors: Sequence[LabelledSpan], *, may_move: bool) -> list[int]:
    """The anchors of the same label that `span` overlaps.

    may_move: in a frame, a span that overlaps none belongs to the nearest of its role.
    """
    same = [i for i, anchor in enumerate(anchors) if anchor[0] == span[0]]
    touching = [i for i in same if overlap(span, anchors[i]) > 0]
    if touching or not (may_move and same):
        return touching
    return [max(same, key=lambda i: overlap(span, anchors[i]))]
