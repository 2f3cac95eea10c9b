"""What a model leans on, gathered from explained records in one pass."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import count
from typing import Any

from ..annotation.explanation import Record
from ..corpus.records import FORMAT, get
from ..errors import SmartsubError, check_format
from .html import environment
from .layout import verdict

# A score counts from this size on.
NOTABLE = 0.05
# A word is far with this many tokens between it and the span.
FAR = 3
BINS = 21
SHOWN_WORDS, SHOWN_ROLES, SHOWN_ERRORS, SHOWN_SHORTCUTS = 8, 40, 20, 10


@dataclass
class Shortcut:
    """One word's Impact on the spans that it lies far from."""

    seen: int = 0
    notable: int = 0
    total: float = 0.0
    best: float = 0.0
    example: dict[str, Any] | None = None

    @property
    def weight(self) -> float:
        """Summed Impact, discounted for a word that mostly has none."""
        return self.total * self.notable / self.seen


class Report:
    def __init__(self, method: str | None = None) -> None:
        self.method = method
        self.counts: Counter[str] = Counter()
        self.roles: Counter[str] = Counter()
        # (role, kind) -> word -> count
        self.words: defaultdict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        self.grid: Counter[tuple[int, int]] = Counter()
        self.far: defaultdict[str, Shortcut] = defaultdict(Shortcut)
        self._errors: list[tuple[float, int, dict[str, Any]]] = []
        self._order = count()

    def add(self, record: Mapping[str, Any]) -> None:
        self.counts["documents"] += 1
        sentences = set()
        for e in record["explanations"]:
            self.method = self.method or e["method"]
            if e["method"] != self.method:
                self.counts["other methods"] += 1
                continue
            sentences.add(e["offset"])
            self.counts.update(["predictions", verdict(e)])
            self.roles[e["label"]] += 1
            self._add_words(record, e)
            if verdict(e) in ("wrong", "missed"):
                # Confident mistakes first, and among them those that a word is most to blame for.
                harm = -min((value for value in e["usefulness"] or () if value), default=0)
                entry = ((e["score"] or 0.5) + harm, -next(self._order), _excerpt(record, e))
                heapq.heappush(self._errors, entry)
                if len(self._errors) > SHOWN_ERRORS:
                    heapq.heappop(self._errors)
        self.counts["sentences"] += len(sentences)
        if self.counts["documents"] % 1000 == 0:
            for _, shortcut in self._ranked()[20 * SHOWN_SHORTCUTS :]:
                shortcut.best, shortcut.example = 0.0, None  # Bounds the memory.

    def _add_words(self, record: Mapping[str, Any], e: Record) -> None:
        for k, impact in enumerate(e["impact"]):
            i, usefulness = e["offset"] + k, e["usefulness"][k] if e["usefulness"] else None
            word = record["words"][i].lower()
            for value, kinds in (
                (impact, ("supports", "opposes")),
                (usefulness, ("helps", "harms")),
            ):
                if value is not None and abs(value) >= NOTABLE:
                    self.words[e["label"], kinds[value < 0]][word] += 1
            if impact is None:
                continue
            if usefulness is not None:
                self.grid[_bin(impact), _bin(usefulness)] += 1
            # The predicate rightly matters to its arguments at any distance.
            is_predicate = e["predicate"] is not None and e["predicate"] <= i < e["predicate_end"]
            if max(e["start"] - 1 - i, i - e["end"]) >= FAR and not is_predicate:
                shortcut = self.far[word]
                shortcut.seen += 1
                if impact >= NOTABLE:
                    shortcut.notable += 1
                    shortcut.total += impact
                    if impact > shortcut.best:
                        shortcut.best, shortcut.example = impact, _excerpt(record, e)

    def _ranked(self) -> list[tuple[str, Shortcut]]:
        found = (item for item in self.far.items() if item[1].notable)
        return sorted(found, key=lambda item: (-item[1].weight, item[0]))

    def render(self) -> str:
        if not self.counts["predictions"]:
            wanted = f" by the method {self.method!r}" if self.method else ""
            raise SmartsubError(f"The input holds no explanations{wanted}.")
        top = math.log1p(max(self.grid.values(), default=1))
        shortcuts = self._ranked()
        return (
            environment()
            .get_template("report.html")
            .render(
                page=True,
                report=self,
                shortcuts=shortcuts[:SHOWN_SHORTCUTS],
                n_shortcuts=len(shortcuts),
                errors=[entry[2] for entry in sorted(self._errors, reverse=True)],
                roles=self.roles.most_common(SHOWN_ROLES),
                grid=[(x, y, n, round(math.log1p(n) / top, 2)) for (x, y), n in self.grid.items()],
                sizes={"words": SHOWN_WORDS, "notable": NOTABLE, "far": FAR, "bins": BINS},
            )
        )


def _bin(value: float) -> int:
    return min(max(int((value + 1) / 2 * BINS), 0), BINS - 1)


def _excerpt(record: Mapping[str, Any], e: Record) -> dict[str, Any]:
    return {"id": record.get("id"), "words": record["words"], "explanation": e}


def check_explained(record: Mapping[str, Any]) -> None:
    """Refuse a record that `smartsub explain` could not have written."""
    check_format(record.get("format", FORMAT), FORMAT, "the record")
    if "explanations" not in record:
        raise SmartsubError("no 'explanations'. Write them with `smartsub explain --format jsonl`.")
    words = get(record, "words", list, required=True)
    if not all(isinstance(word, str) for word in words):
        raise SmartsubError("'words' must be a list of strings.")
    for e in get(record, "explanations", list, required=True):
        for key, kind in (
            ("label", str),
            ("method", str),
            ("target", str),
            ("missed", bool),
            ("has_gold", bool),
        ):
            get(e, key, kind, required=True)
        try:
            length = len(e["impact"])
            rows = [e[key] for key in ("impact", "usefulness", "stderr", "usefulness_stderr")]
            spans = [s for tried in e["outcomes"] for found in tried for s in found or ()]
            spans += [[e["label"], e["start"], e["end"]], ["", e["offset"], e["offset"] + length]]
            spans += [e["gold"]] if e["gold"] is not None else []
            spans += (
                [["V", e["predicate"], e["predicate_end"]]] if e["predicate"] is not None else []
            )
            valid = (
                all(
                    len(row) == length
                    for row in (*rows, e["substitutes"], e["outcomes"])
                    if row is not None
                )
                and all(
                    math.isfinite(v)
                    for row in (*rows, [e["score"]])
                    for v in row or ()
                    if v is not None
                )
                and all(type(a) is type(b) is int and 0 <= a < b <= len(words) for _, a, b in spans)
                and all(isinstance(word, str) for tried in e["substitutes"] for word in tried)
            )
        except (KeyError, TypeError, ValueError, OverflowError):
            valid = False
        if not valid:
            raise SmartsubError(
                f"the explanation of {e['label']} lacks a key, or does not fit 'words'."
            )
