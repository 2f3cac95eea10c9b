"""Explanations: plain records on the Doc, and the typed view that users read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from importlib import import_module
from typing import Any, Literal

import numpy as np
from spacy.tokens import Doc, DocBin, Span, Token
from spacy.vocab import Vocab

from ..errors import SmartsubError, check_format
from ..text.sentences import fuses
from .edits import Edit, changing_edits, stored_edit
from .schema import Numbers, Record

FORMAT = 1
_STORE: Any = ("._.", "smartsub", None, None)


@dataclass(frozen=True, eq=False)
class Counterfactual:
    """A one-word edit that changed a prediction.

    substitute: the word put in the token's place; "" if it was deleted.
    spans: what the prediction became; empty if it vanished.
    fixes: with gold, whether the edit made it right; otherwise None.
    """

    token: Token
    substitute: str
    spans: list[Span]
    fixes: bool | None

    @property
    def text(self) -> str:
        """The whole text with the edit made."""
        return edited_text(self.token.doc, {self.token.i: self.substitute})


@dataclass(frozen=True, eq=False)
class MinimalEdit:
    """The fewest natural words found that change a prediction, or with gold, that mend an error.

    changes: each token with its new word. spans, fixes: as on a Counterfactual.
    """

    changes: list[tuple[Token, str]]
    spans: list[Span]
    fixes: bool | None

    @property
    def text(self) -> str:
        """The whole text with the edit made."""
        return edited_text(self.changes[0][0].doc, {token.i: new for token, new in self.changes})

    def __str__(self) -> str:
        return ", ".join(f"{token} -> {new}" for token, new in self.changes)


def edited_text(doc: Doc, changes: Mapping[int, str]) -> str:
    pieces: list[str] = []
    for token in doc:
        word = changes.get(token.i, token.text)
        is_new = token.i in changes or token.i - 1 in changes
        # Without a space, "really" for the "n't" of "didn't" would be read as "didreally".
        pieces += [" "] * bool(is_new and word and pieces and fuses(pieces[-1], word))
        gap = token.whitespace_ if word or (pieces and not pieces[-1][-1].isspace()) else ""
        pieces += filter(None, [word, gap])
    return "".join(pieces)


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Each word's part in one prediction. Arrays and lists line up with `tokens`."""

    target: str
    method: str
    span: Span
    label: str
    predicate: Span | None
    tokens: Span
    impact: np.ndarray
    usefulness: np.ndarray | None
    stderr: np.ndarray | None
    usefulness_stderr: np.ndarray | None
    substitutes: list[list[str]]
    # For each token and substitute: None if the prediction stood, or the spans it became.
    outcomes: list[list[list[Span] | None]]
    gold: Span | None
    missed: bool
    # False if the model, given this sentence alone, does not predict the span.
    reproduced: bool
    settings: dict[str, Any]
    # The most telling first.
    counterfactuals: list[Counterfactual] = field(default_factory=list)
    # As it is stored.
    record: Any = None
    # None from a release that stored none.
    log_odds: np.ndarray | None = None
    minimal_edit: MinimalEdit | None = None

    def __repr__(self) -> str:
        scores = np.nan_to_num(
            self.usefulness if self.missed and self.usefulness is not None else self.impact
        )
        top = [i for i in np.argsort(-abs(scores), kind="stable")[:3].tolist() if scores[i]]
        words = ", ".join(f"{self.tokens[i].text!r} {scores[i]:+.2f}" for i in top)
        text = self.span.text if len(self.span.text) <= 40 else f"{self.span.text[:37]}..."
        edit = f"; edit: {self.minimal_edit}" * (self.minimal_edit is not None)
        label = "missed " * self.missed + self.label
        return f"<Explanation {label} {text!r}: {words or 'no word matters'}{edit}>"

    def _repr_html_(self) -> str:
        """A notebook shows its heat map. The package's top gives `render`, which lies far above."""
        return import_module("spacy_smartsub").render(self, page=False, jupyter=False)

    def __reduce__(self) -> tuple[Any, ...]:
        """spaCy cannot pickle a Span. The Doc goes along without its vocabulary and user data."""
        return _unpickle, (DocBin(docs=[self.span.doc]).to_bytes(), self.record)

    @property
    def key(self) -> str:
        predicate = None if self.predicate is None else self.predicate.start
        return make_key(self.target, predicate, self.span.start, self.span.end, self.label)


def _unpickle(data: bytes, record: Record) -> Explanation:
    import_module("spacy_smartsub.factories")  # For `Doc._`, in a process that made no pipeline.
    (doc,) = DocBin().from_bytes(data).get_docs(Vocab())
    write_records(doc, record["target"], [record])
    return view_record(doc, record)


def make_key(target: str, predicate: int | None, start: int, end: int, label: str) -> str:
    return f"{target}:{'' if predicate is None else predicate}:{start}:{end}:{label}"


def write_records(doc: Doc, owner: str, records: Sequence[Record]) -> None:
    """Replace the explanations that the component named `owner` stored."""
    stored = doc.user_data.get(_STORE)
    kept = stored["explainers"] if stored and stored["n_tokens"] == len(doc) else {}
    explainers = {**kept, owner: list(records)}
    doc.user_data[_STORE] = {"format": FORMAT, "n_tokens": len(doc), "explainers": explainers}


def read_records(doc: Doc) -> list[Record]:
    return [record for records in _by_explainer(doc).values() for record in records]


def _by_explainer(doc: Doc) -> dict[str, list[Record]]:
    stored = doc.user_data.get(_STORE)
    if not stored:
        return {}
    check_format(stored.get("format"), FORMAT, "doc._.smartsub")
    if stored["n_tokens"] != len(doc):
        raise SmartsubError(
            f"The explanations were made for {stored['n_tokens']} tokens, and the Doc now has "
            f"{len(doc)}. Explain it again, after any component that merges or splits tokens."
        )
    return stored["explainers"]


def read_explanations(doc: Doc) -> list[Explanation]:
    return [view_record(doc, record) for record in read_records(doc)]


def view_record(doc: Doc, record: Record) -> Explanation:
    def array(values: Numbers | None) -> Any:
        return None if values is None else np.array(values, dtype=float)

    def span(stored: Sequence[Any]) -> Span:
        label, start, end = stored
        return Span(doc, start, end, label)

    def view(edit: Edit) -> MinimalEdit:
        changes = [(doc[i], word) for i, word in edit.changes.items()]
        return MinimalEdit(changes, [*map(span, edit.spans)], edit.fixes)

    minimal = stored_edit(record)
    predicate, gold = record["predicate"], record["gold"]
    return Explanation(
        target=record["target"],
        method=record["method"],
        span=Span(doc, record["start"], record["end"], record["label"]),
        label=record["label"],
        predicate=None if predicate is None else span(("V", predicate, record["predicate_end"])),
        tokens=doc[record["offset"] : record["offset"] + len(record["impact"])],
        impact=array(record["impact"]),
        usefulness=array(record["usefulness"]),
        stderr=array(record["stderr"]),
        usefulness_stderr=array(record["usefulness_stderr"]),
        substitutes=[list(words) for words in record["substitutes"]],
        outcomes=[
            [None if spans is None else [span(stored) for stored in spans] for spans in tried]
            for tried in record["outcomes"]
        ],
        gold=None if gold is None else span(gold),
        missed=record["missed"],
        reproduced=record["reproduced"],
        settings=dict(record["settings"]),
        record=record,
        counterfactuals=[
            Counterfactual(*edit.changes[0], edit.spans, edit.fixes)
            for edit in map(view, changing_edits(record))
        ],
        log_odds=array(record.get("log_odds")),
        minimal_edit=view(minimal) if minimal else None,
    )


def token_scores(token: Token, measure: Literal["impact", "usefulness"]) -> dict[str, float]:
    """A token's score for each prediction in its sentence; NaN if it was not scored.

    Where several explainers share a key, it holds the last one's, and "key@name" each one's.
    """
    by_key: dict[str, dict[str, float]] = {}
    for name, records in _by_explainer(token.doc).items():
        for r in records:
            values, i = r[measure], token.i - r["offset"]
            if values is not None and 0 <= i < len(values):
                key = make_key(r["target"], r["predicate"], r["start"], r["end"], r["label"])
                value = values[i]
                by_key.setdefault(key, {})[name] = float("nan") if value is None else value
    scores = {key: [*named.values()][-1] for key, named in by_key.items()}
    for key, named in by_key.items():
        scores |= {f"{key}@{name}": value for name, value in named.items() if len(named) > 1}
    return scores
