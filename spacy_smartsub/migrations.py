"""What earlier releases stored, converted as it loads. No other module knows of old formats."""

import hashlib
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


# The default candidate tables of formats 1 and 2 did not say that they were the package's own.
_SHIPPED_TABLES = ("ced385c3f12bbb1d", "ee1e28c745af1dc8")


def upgrade_table(info: Mapping[str, Any]) -> dict[str, Any]:
    """Format 2 also holds counts of adjacent words, which nothing reads any more."""
    words = " ".join(entry[0] for entry in info["entries"]).encode()
    return {"shipped": hashlib.sha256(words).hexdigest()[:16] in _SHIPPED_TABLES, **info}
