"""Heat maps with their edits, as a figure for a paper."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ..annotation.schema import Record
from ..errors import SmartsubError
from ..runtime.extras import require
from ..storage.outputs import open_binary
from .evidence import gold_note, lead, leading_edit, main_heat
from .layout import lay_out
from .text import Words, phrase, shorten, strength, visible

ENDINGS = (".svg", ".pdf", ".png")
MOST_PANELS = 30
# In points: the text of a page of A4 or Letter is about this wide.
_WIDTH, _SIZE, _SMALL, _PAD = 468, 9.5, 7, 2.5
_POSITIVE, _NEGATIVE = "#56a0e6", "#f08c1e"
_KEY = "Blue words support the prediction and orange ones oppose it. The span is underlined."


def check_available() -> None:
    require("matplotlib", extra="plots", purpose="A figure")


def write_figure(records: Iterable[Mapping[str, Any]], path: Path, auxiliaries: bool) -> None:
    panels: list[tuple[Record, Words]] = []
    for record in records:
        words = Words(record)
        for row in (r for passage in lay_out(record, auxiliaries) for r in passage.rows.values()):
            explained = [e for mark in row.ordered() for e in mark.explanations]
            panels += [(e, words) for e in [e for e in explained if e["label"] != "V"] or explained]
        if len(panels) > MOST_PANELS:
            raise SmartsubError(
                f"A figure holds {MOST_PANELS} spans at most. Choose with --predicate or --label."
            )
    if not panels:
        raise SmartsubError("Nothing was explained, so there is no figure to draw.")
    page = _Page()
    for e, words in panels:
        _draw_panel(page, e, words, with_method=len({e["method"] for e, _ in panels}) > 1)
    page.write(_KEY, size=_SMALL, color="0.35")
    page.save(path)


def _draw_panel(page: "_Page", e: Record, words: Words, *, with_method: bool) -> None:
    heat, edit = main_heat(e), leading_edit(e)
    is_class = e["end"] - e["start"] == len(e["impact"])
    title = "missed " * e["missed"] + visible(e["label"])
    title += "" if is_class else f" “{shorten(phrase(words, e['start'], e['end']), 60)}”"
    if e["predicate"] is not None and e["predicate"] != e["start"]:
        title += f" of {phrase(words, e['predicate'], e['predicate_end'] or 0)}"
    notes = ["" if e["score"] is None else f"confidence {e['score']:.2f}", gold_note(e, words)]
    notes.append(heat.name + f" by {visible(e['method'])}" * with_method)
    page.write(title, weight="bold")
    page.write(f" ({'; '.join(filter(None, notes))})", color="0.35")
    page.new_line(_SIZE * 1.9)
    for i, value in enumerate(heat.values, e["offset"]):
        if words[i].strip():
            is_shown = value is not None and abs(value) >= heat.floor
            page.cell(
                visible(words[i]),
                f"{value:+.2f}".replace("-", "−") if is_shown else "",
                (
                    _POSITIVE if (value or 0) > 0 else _NEGATIVE,
                    strength(value or 0, heat.full) * is_shown,
                ),
                underlined=e["start"] <= i < e["end"] and not is_class,
                framed=edit is not None and i in edit.changes,
            )
    page.new_line(_SIZE * 2.9)
    page.write(lead(e, words).replace(" -> ", " → "), style="italic")
    page.new_line(_SIZE * 2.6)


class _Page:
    """Text that flows down from the origin, in points."""

    def __init__(self) -> None:
        from matplotlib.backends.backend_agg import FigureCanvasAgg
        from matplotlib.figure import Figure

        self._figure = Figure(dpi=72)
        self._renderer = FigureCanvasAgg(self._figure).get_renderer()
        self._axes = self._figure.add_axes((0, 0, 1, 1), frameon=False, xticks=[], yticks=[])
        self._x = self._y = 0.0

    def new_line(self, height: float) -> None:
        self._x, self._y = 0, self._y - height

    def _measure(self, text: str, **style: Any) -> float:
        from matplotlib.text import Text

        probe = Text(0, 0, text, parse_math=False, figure=self._figure, **{"size": _SIZE, **style})
        return probe.get_window_extent(self._renderer).width

    def _put(self, x: float, y: float, text: str, **style: Any) -> None:
        self._axes.text(x, y, text, parse_math=False, **{"size": _SIZE, **style})

    def write(self, text: str, **style: Any) -> None:
        line = ""
        for word in text.split(" "):
            if self._x + self._measure(line + word, **style) > _WIDTH:
                self._put(self._x, self._y, line, **style)
                self.new_line(_SIZE * 1.4)
                line = ""
            line += f"{word} "
        self._put(self._x, self._y, line.rstrip(), **style)
        self._x += self._measure(line.rstrip(), **style)

    def cell(
        self, word: str, score: str, colour: tuple[str, float], *, underlined: bool, framed: bool
    ) -> None:
        from matplotlib.patches import Rectangle

        width = max(self._measure(word), self._measure(score, size=_SMALL)) + 2 * _PAD
        if self._x + width > _WIDTH:
            self.new_line(_SIZE * 2.7)
        x, foot = self._x, self._y - 3.5
        edge = "black" if framed else "none"
        self._axes.add_patch(Rectangle((x, foot), width, _SIZE + 4.5, fc=colour, ec=edge, lw=0.6))
        if underlined:
            self._axes.plot([x, x + width + 1], [foot, foot], "k", lw=1.3, solid_capstyle="butt")
        self._put(x + width / 2, self._y, word, ha="center")
        self._put(x + width / 2, foot - _SMALL - 1, score, ha="center", size=_SMALL, color="0.25")
        self._x += width + 1

    def save(self, path: Path) -> None:
        from matplotlib import rc_context

        self._axes.set(xlim=(-4, _WIDTH + 4), ylim=(self._y - 6, _SIZE + 3))
        self._figure.set_size_inches((_WIDTH + 8) / 72, (_SIZE + 9 - self._y) / 72)
        # Publishers refuse the Type 3 fonts that Matplotlib embeds by default.
        with rc_context({"pdf.fonttype": 42}), open_binary(path) as stream:
            self._figure.savefig(stream, format=path.suffix.lower()[1:], dpi=300)
