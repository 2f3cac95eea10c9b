"""Frames and findings against people's annotation of events and of trials' results."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc, Span

from ..annotation.frames import ASKED, DENIED, HEDGED, read_frames
from ..corpus.formats.marked_events import MarkedEvent, MarkedText, Place, is_bionlp, read_bionlp
from ..corpus.formats.trials import TrialResult, is_trials, likeness, read_trials
from ..errors import SmartsubError
from ..extraction.finding_rows import findings
from ..extraction.relation_rows import relations
from ..runtime.progress import Progress

Row = Mapping[str, Any]
_SIGNS = {"increases": 1, "decreases": -1, "affects": 0}


def score_corpus(
    nlp: Language, folder: Path, split: str, every: int, progress: Progress
) -> dict[str, float] | None:
    """None if the folder is neither BioNLP's nor Evidence Inference's."""

    def label(items: Sequence[Any]) -> Iterable[Doc]:
        return progress(nlp.pipe(item.text for item in items), len(items), "Texts")

    if not (is_bionlp(folder) or is_trials(folder)):
        return None
    if split not in ("dev", "test"):
        raise SmartsubError(f"No split {split!r}. Choose dev or test.")
    if is_trials(folder):
        results = list(read_trials(folder, split))[::every]
        return score_trials(results, label(results))
    papers = list(read_bionlp(folder, split))[::every]
    return score_events(papers, label(papers))


def score_events(papers: Sequence[MarkedText], docs: Iterable[Doc]) -> dict[str, float]:
    """Shares for triggers, participants and sides; F1 for the statuses and for signed pairs."""
    hits: defaultdict[str, list[bool]] = defaultdict(list)
    tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)

    def count(name: str, gold: set[Any], given: set[Any]) -> None:
        tallies[name].update(all=len(gold) + len(given), right=2 * len(gold & given))

    for paper, doc in zip(papers, docs, strict=True):
        frames, rows, events = read_frames(doc), relations(doc), paper.events.values()
        at = {e.trigger: [f for f in frames if _touches(f.predicate, e.trigger)] for e in events}
        hits["triggers"] += map(bool, at.values())
        for event in events:
            spans = [a.span for frame in at[event.trigger] for a in frame.arguments]
            own = [row for row in rows if _covers(row, "predicate", event.trigger)]
            for side, place in _participants(paper, event):
                hits["participants"].append(any(_touches(span, place) for span in spans))
                hits["sides"].append(any(_covers(row, side, place) for row in own))
        for name, statuses in (("denied", {DENIED}), ("uncertain", {HEDGED, ASKED})):
            given = {place for place, here in at.items() if statuses & {f.status for f in here}}
            count(name, {e.trigger for e in events if getattr(e, name)}, given)
        count("signed pairs", *_pairs(paper, doc))
    shares = {name: sum(values) / len(values) for name, values in hits.items()}
    return shares | {name: n["right"] / max(n["all"], 1) for name, n in tallies.items()}


def _touches(span: Span, place: Place) -> bool:
    return span.start_char < place[1] and place[0] < span.end_char


def _covers(row: Row, side: str, place: Place) -> bool:
    start, end = row[f"{side}_start_char"], row[f"{side}_end_char"]
    return start is not None and start < place[1] and place[0] < end


def _participants(paper: MarkedText, event: MarkedEvent) -> Iterator[tuple[str, Place]]:
    for side, names in (("theme", event.themes), ("agent", event.causes)):
        if names and (place := paper.place(names[0])):
            yield side, place


def _pairs(paper: MarkedText, doc: Doc) -> tuple[set[Any], set[Any]]:
    """The gold's pairs within one sentence, and the findings'. A long span gives many pairs."""

    def under(row: Row, side: str) -> list[str]:
        return paper.entities_at(row[f"{side}_start_char"], row[f"{side}_end_char"])

    def merged(pairs: Iterable[tuple[str, str, int]]) -> set[Any]:
        named = ((paper.same.get(a, a), paper.same.get(b, b), sign) for a, b, sign in pairs)
        return {pair for pair in named if pair[0] != pair[1]}

    starts = [sentence.start_char for sentence in doc.sents]
    where = {name: bisect_right(starts, place[0]) for name, place in paper.entities.items()}
    gold = [
        (a, b, sign)
        for a, b, sign in paper.signed_pairs()
        if where[a] == where[b] and not {a, b} & paper.extras
    ]
    given = [
        (a, b, _SIGNS[row["effect"]])
        for row in findings(doc)
        if row["status"] != DENIED and row["cause"] is not None
        for a in under(row, "cause")
        for b in under(row, "target")
    ]
    return merged(gold), merged(given)


def score_trials(results: Sequence[TrialResult], docs: Iterable[Doc]) -> dict[str, float]:
    """The answer is that of the finding whose target best matches the outcome."""
    right = answered = 0
    for result, doc in zip(results, docs, strict=True):
        rows = [row for row in findings(doc) if row["status"] == DENIED or _SIGNS[row["effect"]]]
        targets = [f"{row['target']} {row['target_process'] or ''}" for row in rows]
        matches = [likeness(target, result.outcome) for target in targets]
        if any(matches):
            row = rows[matches.index(max(matches))]
            sign = _SIGNS[row["effect"]] * (-1 if result.is_turned(row["cause"]) else 1)
            answered += 1
            right += result.direction == (0 if row["status"] == DENIED else sign)
    return {"right, of all": right / len(results), "right, of answered": right / max(answered, 1)}
