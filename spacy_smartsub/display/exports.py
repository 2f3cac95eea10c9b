"""Explanations in the shapes that other tools take."""

from typing import Any, Literal

import numpy as np

from ..annotation.explanation import Explanation
from ..errors import SmartsubError
from ..runtime.extras import require
from .csv_rows import make_rows
from .html import Shown, display_records


def to_rows(explanations: Shown) -> list[dict[str, Any]]:
    """One plain dict for each prediction and word, with the CSV's columns. Docs will do too."""
    return list(make_rows(display_records(explanations)))


def to_shap(e: Explanation, measure: Literal["impact", "usefulness", "log_odds"] = "impact") -> Any:
    """A `shap.Explanation`, for SHAP's plots. A word that was not scored gets 0.

    The scores are no shares of a total, so the base value is 0 and their sum means nothing.
    """
    shap = require("shap", extra="peers", purpose="to_shap")
    if not isinstance(e, Explanation):
        raise SmartsubError(f"to_shap takes one explanation, not {type(e).__name__}.")
    if measure not in ("impact", "usefulness", "log_odds"):
        raise SmartsubError(f"No measure {measure!r}. Choose impact, usefulness or log_odds.")
    values = getattr(e, measure)
    if values is None or np.isnan(values).all():
        raise SmartsubError(f"This explanation has no {measure}.")
    return shap.Explanation(
        np.nan_to_num(values),
        base_values=0.0,
        data=np.array([token.text_with_ws for token in e.tokens], dtype=object),
        feature_names=[token.text for token in e.tokens],
    )
