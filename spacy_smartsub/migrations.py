"""What earlier releases stored, converted as it loads. No other module knows of old formats."""

from collections.abc import Mapping
from typing import Any

PHRASE_WIDTH = 96
# A logit at which every range of words is a phrase, so that decoding goes by the tags alone.
_ANY_PHRASE = 12.0


def upgrade_head_sizes(sizes: Mapping[str, Any]) -> dict[str, Any]:
    """Format 1 has no `phrase_width`, and configs and heads of format 2 may have 0."""
    return {**sizes, "phrase_width": sizes.get("phrase_width") or PHRASE_WIDTH}


def upgrade_head(saved: Mapping[str, Any], fresh: Mapping[str, Any]) -> dict[str, Any]:
    """The saved weights, with the layers that they lack set to change no prediction.

    fresh: the weights of an untrained head of the same sizes.
    """
    added = {
        name: weight
        for name, weight in fresh.items()
        if name not in saved and name.startswith(("phrases.", "status."))
    }
    if "phrases.length.weight" in added:
        added["phrases.length.weight"].fill_(_ANY_PHRASE)
        added["phrases.last.2.weight"].zero_()
        added["phrases.last.2.bias"].zero_()
    return {**added, **saved}
