"""One explanation as a Doc stores it and JSON Lines gives it. Offsets count the Doc's tokens."""

from functools import cache
from typing import Any, NotRequired

from typing_extensions import TypedDict

from ..errors import SmartsubError

# (label, start, end)
StoredSpan = tuple[str, int, int]
# For each token of the sentence; None where it was not scored.
Numbers = list[float | None]


class JointEdit(TypedDict):
    """Words that move the prediction only together."""

    tokens: list[int]
    substitutes: list[str]
    outcome: list[StoredSpan] | None


class MinimalEdit(JointEdit):
    """Without tokens if none was found. tried: how many edits the model read, of up to
    `most_words` words.
    """

    tried: int
    most_words: int


class Record(TypedDict):
    label: str
    start: int
    end: int
    predicate: int | None
    predicate_end: int | None
    # The sentence's first token.
    offset: int
    target: str
    method: str
    score: float | None
    impact: Numbers
    usefulness: Numbers | None
    log_odds: NotRequired[Numbers]
    stderr: Numbers | None
    usefulness_stderr: Numbers | None
    substitutes: list[list[str]]
    # [token][substitute]: None if the prediction stood, or else the spans that it became.
    outcomes: list[list[list[StoredSpan] | None]]
    # [token][substitute]: the probability of the prediction's own tags.
    confidences: NotRequired[list[list[float]]]
    joint: NotRequired[JointEdit]
    # Absent if none was looked for.
    minimal_edit: NotRequired[MinimalEdit]
    # The mask token, where it stands among substitutes that are words.
    mask: NotRequired[str]
    # The name of a model that is no spaCy component.
    model: NotRequired[str]
    # Set where the gold has these words under a label that the model does not have.
    unknown_label: NotRequired[bool]
    has_gold: bool
    gold: StoredSpan | None
    # Its words under another label: in the gold, or for a missed span, as predicted.
    rival: NotRequired[StoredSpan | None]
    missed: bool
    reproduced: bool
    settings: dict[str, Any]


@cache
def _validator() -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(list[Record], config={"allow_inf_nan": False})


def parse_records(data: Any, n_tokens: int) -> list[Record]:
    """Explanations from outside, checked against the schema and against their text's length."""
    from pydantic import ValidationError

    try:
        records: list[Record] = _validator().validate_python(data)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{key!r}]" for key in first["loc"])
        raise SmartsubError(f"explanations{path}: {first['msg']}.") from None
    for record in records:
        if not _fits(record, n_tokens):
            raise SmartsubError(f"the explanation of {record['label']} does not fit 'words'.")
    return records


def _fits(r: Record, n_tokens: int) -> bool:
    length, edits = len(r["impact"]), list(filter(None, [r.get("joint"), r.get("minimal_edit")]))
    rows = (
        r["usefulness"],
        r["stderr"],
        r["usefulness_stderr"],
        r.get("confidences"),
        r.get("log_odds"),
    )
    outcomes = [spans for tried in r["outcomes"] for spans in tried] + [e["outcome"] for e in edits]
    spans = [r["gold"], r.get("rival"), *(span for spans in outcomes for span in spans or ())]
    ranges = [(r["start"], r["end"]), (r["offset"], r["offset"] + length)]
    ranges += [span[1:] for span in spans if span is not None]
    ranges += [(i, i + 1) for edit in edits for i in edit["tokens"]]
    ranges += [(r["predicate"], r["predicate_end"] or 0)] if r["predicate"] is not None else []
    return all(0 <= start < end <= n_tokens for start, end in ranges) and all(
        row is None or len(row) == length for row in (*rows, r["substitutes"], r["outcomes"])
    )
