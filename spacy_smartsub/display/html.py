"""Self-contained HTML: frames as labelled spans, and a heat map for each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count, groupby, zip_longest
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..annotation.explanation import Explanation
from ..annotation.frames import read_frames
from ..annotation.schema import Record
from ..corpus.metadata import get_number
from ..corpus.records import doc_to_record
from ..errors import SmartsubError
from ..text.sentences import get_sentences
from . import evidence
from .evidence import Heat, impact_heat, leading_edit, outcome, usefulness_heat
from .layout import Mark, Passage, Row, lay_out, merge_methods
from .text import Words, phrase, shorten, strength, visible, within_error

_LEAST_SHOWN = 0.02
Shown = Doc | Explanation | Iterable[Doc | Explanation]


class _Displayed(str):
    """HTML that a notebook has shown already, and must not show again as the cell's value."""

    def _ipython_display_(self) -> None:
        pass


def render(
    docs: Shown,
    *,
    page: bool = True,
    jupyter: bool | None = None,
    auxiliaries: bool = False,
) -> str:
    """HTML for Docs, or for what `explain` returned. In a notebook, it is shown as well.

    Neighbouring Docs of one text, explained by different methods, stand in rows together.
    page: a whole document, and not a fragment.
    jupyter: whether to show it; by default, if this is a notebook.
    auxiliaries: also show frames such as that of the "are" in "are encoded".
    """
    records = list(display_records(docs))
    if jupyter or (jupyter is None and is_in_jupyter()):
        from IPython.display import HTML, display

        display(HTML(render_records(records, page=False, auxiliaries=auxiliaries)))
        return _Displayed(render_records(records, page=page, auxiliaries=auxiliaries))
    return render_records(records, page=page, auxiliaries=auxiliaries)


def display_records(items: Shown) -> Iterator[dict[str, Any]]:
    def source(item: Any) -> Any:
        if not isinstance(item, Doc | Explanation):
            raise SmartsubError(f"Give Docs or explanations, not {type(item).__name__}.")
        return item if isinstance(item, Doc) else item.span.doc

    numbers = count()
    for doc, group in groupby([items] if isinstance(items, Doc | Explanation) else items, source):
        members = list(group)
        if chosen := [item.record for item in members if isinstance(item, Explanation)]:
            yield {**display_record(doc, next(numbers)), "explanations": chosen}
        else:
            yield from (display_record(doc, next(numbers)) for _ in members)


def display_record(doc: Doc, number: int = 0) -> dict[str, Any]:
    """The Doc's record, with the sentences that its frames lie in, and its place in the input."""
    sentences = get_sentences(doc, unbroken=[frame.extent for frame in read_frames(doc)])
    starts = [sentence.indices[0] for sentence in sentences[1:]]
    return {**doc_to_record(doc), "sentence_starts": starts, "document": get_number(doc, number)}


def render_records(
    records: Iterable[dict[str, Any]], *, page: bool = True, auxiliaries: bool = False
) -> str:
    template = environment().get_template("documents.html")
    return template.render(records=merge_methods(records), page=page, auxiliaries=auxiliaries)


@cache
def environment() -> Environment:
    result = Environment(
        loader=PackageLoader("spacy_smartsub.display"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else visible(value),
    )
    helpers = (lay_out, Words, phrase, shorten, strength, segments, columns, opening, impact_heat)
    sentences = (evidence.gold_note, evidence.lead, evidence.describe_edit, evidence.harmful_words)
    for function in (*helpers, *sentences, leading_edit):
        result.globals[function.__name__] = function
    return result


def segments(row: Row, passage: Passage) -> Iterator[tuple[int, int, Mark | None]]:
    """The sentence cut into plain stretches and marks. Marks that overlap another follow it."""
    position, rest = passage.start, []
    for mark in row.ordered():
        if mark.start < position or mark.verdict == "missed":
            rest.append(mark)
            continue
        yield position, mark.start, None
        yield mark.start, mark.end, mark
        position = mark.end
    yield position, passage.end, None
    yield from ((mark.start, mark.end, mark) for mark in rest)


def opening(passage: Passage) -> Mark | None:
    """The span whose evidence is open at first: an error, or else one that an edit changes."""
    marks = [mark for row in passage.rows.values() for mark in row.ordered() if mark.explanations]

    def interest(mark: Mark) -> tuple[bool, ...]:
        is_error = mark.verdict in ("wrong", "missed")
        return is_error, mark.label != "V", bool(leading_edit(mark.explanations[0]))

    return max(marks, key=interest, default=None)


def columns(explanations: Sequence[Record], words: list[str]) -> Iterator[dict[str, Any]]:
    """One for each word, with a cell for each method, so that no row can drift."""
    first = explanations[0]
    heats = [{"impact": impact_heat(e), "usefulness": usefulness_heat(e)} for e in explanations]
    for i in range(first["offset"], first["offset"] + len(first["impact"])):
        if words[i].strip():
            cells = [_cell(e, heats[n], i - e["offset"], words) for n, e in enumerate(explanations)]
            details = [
                f"{e['method']}: " * (len(cells) > 1) + line
                for e, cell in zip(explanations, cells, strict=True)
                for line in cell.pop("details")
            ]
            inside = first["start"] <= i < first["end"]
            yield {"i": i, "word": words[i], "inside": inside, "cells": cells, "details": details}


def _cell(e: Record, heats: Mapping[str, Heat], k: int, words: list[str]) -> dict[str, Any]:
    def at(values: Any) -> Any:
        return values[k] if values and 0 <= k < len(values) else None

    scores = {key: _score(at(heat.values), at(heat.errors), heat) for key, heat in heats.items()}
    details = [score["full"] for score in scores.values() if score["full"]]
    outcomes = at(e["outcomes"]) or []
    # What is stored for a missed span is the confidence in what stands in its place.
    chances = [] if e["missed"] else at(e.get("confidences")) or []
    tried = at(e["substitutes"]) or ["(deleted)"] * len(outcomes)
    before = "" if e["score"] is None else f"{e['score']:.0%} → "
    for word, spans, chance in zip_longest(tried[: len(outcomes)], outcomes, chances):
        confidence = "" if chance is None else f", confidence {before}{chance:.0%}"
        changes = {e["offset"] + k: word if at(e["substitutes"]) else ""}
        details.append(f"{word} → {outcome(e, spans, words, changes)}{confidence}")
    details += [f"Substitutes: {', '.join(tried)}"] if tried and not outcomes else []
    return {"method": e["method"], "scores": scores, "details": details or ["Not scored"]}


def _score(value: float | None, error: float | None, heat: Heat) -> dict[str, Any]:
    if value is None:
        return {"kind": "none", "depth": 0, "text": "–", "full": ""}
    kind = ("plus" if value > 0 else "minus") + " weak" * within_error(value, error)
    text = f"{value:+.2f}".replace("-", "−") if abs(value) >= 0.005 else "0.00"
    full = f"{heat.name} {text}" + ("" if error is None else f" ± {error:.2f}")
    shown = text if abs(value) >= _LEAST_SHOWN * heat.full else "·"
    depth = round(strength(value, heat.full), 2)
    return {"kind": kind, "depth": depth, "text": shown, "full": full}
