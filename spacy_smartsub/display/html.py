"""Self-contained HTML: frames as labelled spans, and a heat map for each."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import groupby, zip_longest
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..annotation.edits import changing_edits
from ..annotation.explanation import Explanation
from ..annotation.frames import read_frames
from ..annotation.schema import Record
from ..corpus.records import doc_to_record
from ..errors import SmartsubError
from ..text.sentences import get_sentences
from .evidence import gold_note, harmful_words, lead, outcome
from .layout import Mark, Passage, Row, lay_out, merge_methods
from .text import Words, phrase, strength, visible, within_error

_LEAST_SHOWN = 0.02


class _Shown(str):
    """HTML that a notebook has shown already, and must not show again as the cell's value."""

    def _ipython_display_(self) -> None:
        pass


def render(
    docs: Doc | Explanation | Iterable[Doc | Explanation],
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
    records = list(_records([docs] if isinstance(docs, Doc | Explanation) else docs))
    if jupyter or (jupyter is None and is_in_jupyter()):
        from IPython.display import HTML, display

        display(HTML(render_records(records, page=False, auxiliaries=auxiliaries)))
        return _Shown(render_records(records, page=page, auxiliaries=auxiliaries))
    return render_records(records, page=page, auxiliaries=auxiliaries)


def _records(items: Iterable[Doc | Explanation]) -> Iterator[dict[str, Any]]:
    def source(item: Any) -> Any:
        if not isinstance(item, Doc | Explanation):
            raise SmartsubError(f"render takes Docs or explanations, not {type(item).__name__}.")
        return item if isinstance(item, Doc) else item.span.doc

    for doc, group in groupby(items, source):
        members = list(group)
        if chosen := [item.record for item in members if isinstance(item, Explanation)]:
            yield {**display_record(doc), "explanations": chosen}
        else:
            yield from map(display_record, [doc] * len(members))


def display_record(doc: Doc) -> dict[str, Any]:
    """The Doc's record, with the sentences that its frames lie in."""
    sentences = get_sentences(doc, unbroken=[frame.extent for frame in read_frames(doc)])
    return {**doc_to_record(doc), "sentence_starts": [s.indices[0] for s in sentences[1:]]}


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
    helpers = (
        lay_out,
        Words,
        phrase,
        gold_note,
        lead,
        strength,
        segments,
        columns,
        harmful_words,
        opening,
    )
    for function in helpers:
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
        return is_error, mark.label != "V", bool(changing_edits(mark.explanations[0]))

    return max(marks, key=interest, default=None)


def columns(explanations: Sequence[Record], words: list[str]) -> Iterator[dict[str, Any]]:
    """One for each word, with a cell for each method, so that no row can drift."""
    first = explanations[0]
    for i in range(first["offset"], first["offset"] + len(first["impact"])):
        if words[i].strip():
            cells = [_cell(e, i - e["offset"], words) for e in explanations]
            details = [
                f"{e['method']}: " * (len(cells) > 1) + line
                for e, cell in zip(explanations, cells, strict=True)
                for line in cell.pop("details")
            ]
            inside = first["start"] <= i < first["end"]
            yield {"i": i, "word": words[i], "inside": inside, "cells": cells, "details": details}


def _cell(e: Record, k: int, words: list[str]) -> dict[str, Any]:
    def at(values: Any) -> Any:
        return values[k] if values and 0 <= k < len(values) else None

    scores = {
        "impact": _score(at(e["impact"]), at(e["stderr"])),
        "usefulness": _score(at(e["usefulness"]), at(e["usefulness_stderr"])),
    }
    details = [f"{name.title()} {s['full']}" for name, s in scores.items() if s["kind"] != "none"]
    outcomes, chances = at(e["outcomes"]) or [], at(e.get("confidences")) or []
    tried = at(e["substitutes"]) or ["(deleted)"] * len(outcomes)
    before = "" if e["score"] is None else f"{e['score']:.0%} → "
    for word, spans, chance in zip_longest(tried[: len(outcomes)], outcomes, chances):
        confidence = "" if chance is None else f", confidence {before}{chance:.0%}"
        edits = {e["offset"] + k: word if at(e["substitutes"]) else ""}
        details.append(f"{word} → {outcome(e, spans, words, edits)}{confidence}")
    details += [f"Substitutes: {', '.join(tried)}"] if tried and not outcomes else []
    return {"method": e["method"], "scores": scores, "details": details or ["Not scored"]}


def _score(value: float | None, error: float | None) -> dict[str, Any]:
    if value is None:
        return {"kind": "none", "depth": 0, "text": "–", "full": ""}
    kind = ("plus" if value > 0 else "minus") + " weak" * within_error(value, error)
    text = f"{value:+.2f}".replace("-", "−") if abs(value) >= 0.005 else "0.00"
    full = text if error is None else f"{text} ± {error:.2f}"
    shown = text if abs(value) >= _LEAST_SHOWN else "·"
    return {"kind": kind, "depth": round(strength(value), 2), "text": shown, "full": full}
