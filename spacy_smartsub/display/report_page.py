"""What a model leans on, gathered from explained records in one pass."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from ..annotation.edits import Edit, changing_edits, stored_edit
from ..annotation.schema import Record, parse_records
from ..corpus.records import FORMAT
from ..errors import SmartsubError, check_format
from .evidence import NOTABLE, harmful_words, is_echo, is_error, usefulness_heat, verdict
from .html import environment
from .leanings import FAR, MIN_DOCUMENTS, Shortcuts
from .text import Words

BINS = 21
SHOWN_WORDS, SHOWN_ROLES, SHOWN_ERRORS, SHOWN_SHORTCUTS = 8, 40, 20, 10
SHOWN_PATTERNS, SHOWN_EXAMPLES, SHOWN_TESTED = 3, 3, 500


@dataclass
class Pattern:
    """Something that happened to several spans."""

    count: int = 0
    examples: list[dict[str, Any]] = field(default_factory=list)

    def add(self, excerpt: dict[str, Any], edit: Edit | None = None) -> None:
        self.count += 1
        if len(self.examples) < SHOWN_EXAMPLES:
            self.examples.append({**excerpt, "edit": edit})


class Report:
    def __init__(self, method: str | None = None, notes: list[str] | None = None) -> None:
        """notes: what the reader must know about the input, such as that it is unfinished."""
        self.method, self.notes = method, notes or []
        self.counts: Counter[str] = Counter()
        self.roles: Counter[str] = Counter()
        self.missed: Counter[str] = Counter()
        # (role, kind) -> word -> how often it was notable, and its summed size then
        self._words: defaultdict[tuple[str, str], dict[str, tuple[int, float]]] = defaultdict(dict)
        self.grid: Counter[tuple[int, int]] = Counter()
        self.shortcuts = Shortcuts()
        # role -> (word, what the span became)
        self._edits: defaultdict[str, defaultdict[tuple[str, str], Pattern]] = defaultdict(
            lambda: defaultdict(Pattern)
        )
        # (gold label, predicted label)
        self._confusions: defaultdict[tuple[str, str], Pattern] = defaultdict(Pattern)
        self._errors: list[tuple[float, int, dict[str, Any]]] = []
        self._order = count()

    def add(self, record: Mapping[str, Any]) -> None:
        self.counts["documents"] += 1
        excerpts, words = [], Words(record)
        for e in record["explanations"]:
            self.method = self.method or e["method"]
            if e["method"] != self.method:
                self.counts["other methods"] += 1
            elif not is_echo(e):
                excerpts.append({"id": record.get("id"), "words": words, "explanation": e})
                self.counts.update({"predictions": int(not e["missed"]), verdict(e): 1})
                self.roles[e["label"]] += not e["missed"]
                self.missed[e["label"]] += e["missed"]
                self._add_words(words, e)
                self._add_edits(excerpts[-1])
                if is_error(e):
                    self._add_error(excerpts[-1])
        self.counts["sentences"] += len({x["explanation"]["offset"] for x in excerpts})
        self.shortcuts.add(words, excerpts)
        if self.counts["documents"] % 1000 == 0:
            for patterns in self._edits.values():  # Bounds the memory.
                for _, pattern in _commonest(patterns)[10 * SHOWN_PATTERNS :]:
                    pattern.examples.clear()

    def _add_words(self, words: list[str], e: Record) -> None:
        pairs = zip(e["impact"], usefulness_heat(e).values, strict=True)
        for k, (impact, usefulness) in enumerate(pairs):
            word = words[e["offset"] + k].lower()
            for value, kinds in (
                (impact, ("supports", "opposes")),
                (usefulness, ("helps", "harms")),
            ):
                if value is not None and abs(value) >= NOTABLE:
                    table = self._words[e["label"], kinds[value < 0]]
                    times, size = table.get(word, (0, 0.0))
                    table[word] = (times + 1, size + abs(value))
            if impact is not None and usefulness is not None:
                self.grid[_bin(impact), _bin(usefulness)] += 1

    def _add_edits(self, excerpt: dict[str, Any]) -> None:
        """A span counts once for each word and result, however many substitutes led there."""
        e, seen = excerpt["explanation"], dict[tuple[str, str], Edit]()
        for edit in filter(None, [stored_edit(e), *changing_edits(e)] if not e["missed"] else ()):
            if len(edit.changes) == 1:
                seen.setdefault((excerpt["words"][edit.token].lower(), _result(e, edit)), edit)
        for key, edit in seen.items():
            self._edits[e["label"]][key].add(excerpt, edit)

    def _add_error(self, excerpt: dict[str, Any]) -> None:
        e = excerpt["explanation"]
        harm = [value for _, value in harmful_words(e)]
        gold = e.get("rival") or e["gold"]
        if gold and gold[0] != e["label"]:
            self._confusions[gold[0], e["label"]].add(excerpt)
        # Confident mistakes first, and among them those that a word is most to blame for.
        weight = (e["score"] or 0.5) - min(harm, default=0)
        heapq.heappush(self._errors, (weight, -next(self._order), excerpt))
        if len(self._errors) > SHOWN_ERRORS:
            heapq.heappop(self._errors)

    def top_words(self, role: str, kind: str) -> tuple[list[tuple[str, int]], int]:
        """The commonest, ties broken by size; and how many more there are."""
        table = self._words[role, kind]
        ranked = sorted(table, key=lambda word: (-table[word][0], -table[word][1], word))
        return [(w, table[w][0]) for w in ranked[:SHOWN_WORDS]], max(0, len(ranked) - SHOWN_WORDS)

    def common_edits(self, role: str) -> list[tuple[tuple[str, str], Pattern]]:
        return [pair for pair in _commonest(self._edits[role]) if pair[1].count > 1][
            :SHOWN_PATTERNS
        ]

    def render(self) -> str:
        if not self.roles:
            wanted = f" by the method {self.method!r}" if self.method else ""
            raise SmartsubError(f"The input holds no explanations{wanted}.")
        top = math.log1p(max(self.grid.values(), default=1))
        sizes = {"shortcuts": SHOWN_SHORTCUTS, "notable": NOTABLE, "far": FAR, "bins": BINS}
        return (
            environment()
            .get_template("report.html")
            .render(
                page=True,
                report=self,
                shortcuts=self.shortcuts.ranked(),
                confusions=_commonest(self._confusions),
                errors=[entry[2] for entry in sorted(self._errors, reverse=True)],
                roles=self.roles.most_common(SHOWN_ROLES),
                grid=[(x, y, n, round(math.log1p(n) / top, 2)) for (x, y), n in self.grid.items()],
                sizes={
                    **sizes,
                    "documents": MIN_DOCUMENTS,
                    "confusions": SHOWN_SHORTCUTS,
                    "tested": SHOWN_TESTED,
                },
            )
        )


def _result(e: Record, edit: Edit) -> str:
    labels = sorted({label for label, _, _ in edit.spans})
    if labels != [e["label"]]:
        return f"becomes {' and '.join(labels)}" if labels else "vanishes"
    touches = any(start < e["end"] and e["start"] < end for _, start, end in edit.spans)
    return "changes its edges" if touches else "moves to other words"


def _commonest(
    patterns: Mapping[tuple[str, str], Pattern],
) -> list[tuple[tuple[str, str], Pattern]]:
    return sorted(patterns.items(), key=lambda pair: (-pair[1].count, pair[0]))


def _bin(value: float) -> int:
    return min(max(int((value + 1) / 2 * BINS), 0), BINS - 1)


def check_explained(record: Mapping[str, Any]) -> dict[str, Any]:
    """Refuse a record that `smartsub explain` could not have written."""
    check_format(record.get("format", FORMAT), FORMAT, "the record")
    if "explanations" not in record:
        raise SmartsubError("no 'explanations'. Write them with `smartsub explain --format jsonl`.")
    words = record.get("words")
    if not isinstance(words, list) or not all(isinstance(word, str) for word in words):
        raise SmartsubError("'words' must be a list of strings.")
    return {**record, "explanations": parse_records(record["explanations"], len(words))}
