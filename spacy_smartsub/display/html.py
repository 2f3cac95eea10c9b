"""Self-contained HTML: frames as labelled spans, and a heat map for each."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..annotation.explanation import Record
from ..corpus.records import doc_to_record
from ..text.sentences import get_sentences
from .layout import Mark, Passage, Row, gold_note, lay_out, merge_methods
from .text import phrase, strength, visible, within_error

_MEASURES = (("impact", "stderr"), ("usefulness", "usefulness_stderr"))


class _Shown(str):
    """HTML that a notebook has shown already, and must not show again as the cell's value."""

    def _ipython_display_(self) -> None:
        pass


def render(docs: Doc | Iterable[Doc], *, page: bool = True, jupyter: bool | None = None) -> str:
    """HTML for the Docs' frames and explanations. In a notebook, it is shown as well.

    Neighbouring Docs of one text, explained by different methods, stand in rows together.
    page: a whole document, and not a fragment.
    jupyter: whether to show it; by default, if this is a notebook.
    """
    records = [display_record(doc) for doc in ([docs] if isinstance(docs, Doc) else docs)]
    if jupyter or (jupyter is None and is_in_jupyter()):
        from IPython.display import HTML, display

        display(HTML(render_records(records, page=False)))
        return _Shown(render_records(records, page=page))
    return render_records(records, page=page)


def display_record(doc: Doc) -> dict[str, Any]:
    """The Doc's record, with the sentences that its frames lie in."""
    sentences = get_sentences(doc, unbroken=[frame.extent for frame in doc._.frames])
    return {**doc_to_record(doc), "sentence_starts": [s.indices[0] for s in sentences[1:]]}


def render_records(records: Iterable[dict[str, Any]], *, page: bool = True) -> str:
    template = environment().get_template("documents.html")
    return template.render(records=merge_methods(records), page=page)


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
    for function in (lay_out, phrase, gold_note, strength, segments, cells, harmful_words):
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


def cells(e: Record, words: list[str]) -> Iterator[dict[str, Any]]:
    for k in range(len(e["impact"])):
        i = e["offset"] + k
        if not words[i].strip():
            continue
        scores = {
            measure: _score(
                e[measure][k] if e[measure] else None, e[error][k] if e[error] else None
            )
            for measure, error in _MEASURES
        }
        details = [
            f"{name.title()} {s['text']} {s['error']}".strip()
            for name, s in scores.items()
            if s["kind"] != "none"
        ]
        tried = e["substitutes"][k] or ["(deleted)"] * len(e["outcomes"][k])
        outcomes = [_outcome(e, spans, words) for spans in e["outcomes"][k]]
        details += [f"{word} → {outcome}" for word, outcome in zip(tried, outcomes, strict=False)]
        details += [f"Substitutes: {', '.join(tried)}"] if tried and not outcomes else []
        yield {
            "word": words[i],
            "inside": e["start"] <= i < e["end"],
            "scores": scores,
            "details": details or ["Not scored"],
        }


def _score(value: float | None, error: float | None) -> dict[str, Any]:
    if value is None:
        return {"kind": "none", "depth": 0, "text": "–", "error": ""}
    kind = ("plus" if value > 0 else "minus") + " weak" * within_error(value, error)
    text = f"{value:+.2f}".replace("-", "−") if abs(value) >= 0.005 else "0.00"
    spread = "" if error is None else f"±{error:.2f}"
    return {"kind": kind, "depth": round(strength(value), 2), "text": text, "error": spread}


def _outcome(e: Mapping[str, Any], spans: Any, words: list[str]) -> str:
    if spans is None:
        return "still missed" if e["missed"] else "unchanged"
    return "; ".join(f"{label} “{phrase(words, a, b)}”" for label, a, b in spans) or "no span"


def harmful_words(e: Record, words: list[str]) -> list[tuple[str, float]]:
    scores = [(value, k) for k, value in enumerate(e["usefulness"] or ()) if (value or 0) <= -0.005]
    return [(words[e["offset"] + k], value) for value, k in sorted(scores)[:3]]
