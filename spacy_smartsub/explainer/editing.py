"""The minimal edit: the fewest natural words that change a prediction, or with gold, that mend it.

The search tries a language model's words, the most promising first. If no one word is enough, it
keeps the change that came closest and adds another. Last, it takes back each change that is not
needed. Every edit that it tries is read by the model as a text of its own.
"""

from collections.abc import Generator, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .predictors.variants import Variant, substitute
from .scoring.runner import Runner, Search
from .scoring.scores import Scores, Searched
from .scoring.task import Effects, Outcome, Task
from .substitution.suiting import can_stand_alone, is_symbol

MOST_CHANGES = 8
# A text is long past this many words.
LONG = 60
Changes = Mapping[int, str]
Step = Generator[list[Variant], Effects, Changes | None]


@dataclass(frozen=True)
class _Effort:
    """tries, places, batch: the one-word edits, the places that they are at, and how many at once.
    steps, further, words: how often a word is added, at how many places, and with how many words.
    """

    tries: int
    places: int
    batch: int
    steps: int
    further: int
    words: int


# A sentence has many spans and one class, and a call on a long text costs many times more.
_FOR_PREDICATE = _Effort(tries=8, places=3, batch=2, steps=0, further=0, words=0)
_FOR_SPAN = _Effort(tries=30, places=8, batch=2, steps=2, further=2, words=4)
_FOR_CLASS = _Effort(tries=36, places=3, batch=3, steps=3, further=2, words=6)
_FOR_LONG_TEXT = _Effort(tries=8, places=3, batch=4, steps=MOST_CHANGES, further=1, words=6)
# The worth of an edit that teaches little, against 1 for any other, and for how many tries.
_TRIVIAL, _PATIENCE = 0.25, 4
# A place that lowered the log-odds by this much is taken to turn the prediction half of the time.
_HALFWAY, _LEAST_CHANCE = 5.0, 0.02
# The most changes of letter case, and the words for each of two places that are combined.
_RECASED, _PAIRED = 8, 2


def _effort(task: Task, row: int) -> _Effort:
    prediction = task.predictions[row]
    if len(task.sentence) > LONG and prediction.predicate is None:
        return _FOR_LONG_TEXT
    if prediction.track.finds_predicates and prediction.mended is None:
        return _FOR_PREDICATE
    return _FOR_CLASS if prediction.track.unit and prediction.predicate is None else _FOR_SPAN


def most_calls(task: Task, n_changes: int) -> int:
    total = 0
    for effort in (_effort(task, row) for row in range(len(task.predictions)) if n_changes):
        steps = min(effort.steps, n_changes - 1)
        total += effort.tries + 2 * effort.batch + _RECASED + _PAIRED**2
        total += steps * (effort.further * effort.words + steps)
    return total


def find_minimal_edits(tasks: Sequence[Task], results: Sequence[Scores], runner: Runner) -> None:
    runner.drive(
        (task, _Search(task, scores, row, runner).run())
        for task, scores in zip(tasks, results, strict=True)
        for row in range(len(task.predictions))
    )


class _Search:
    def __init__(self, task: Task, scores: Scores, row: int, runner: Runner) -> None:
        self._task, self._scores, self._row, self._runner = task, scores, row, runner
        self._prediction, self._effort = task.predictions[row], _effort(task, row)
        self._wanted = self._prediction.mended
        self._is_class = self._prediction.predicate is None and bool(self._prediction.track.unit)
        # Each edit that was tried: how far it got, and what the prediction became.
        self._tried: dict[tuple[tuple[int, str], ...], tuple[float, Outcome]] = {}
        self._sizes = self._measure_places()
        self._trivial = self._trivial_places() if self._wanted is None else set()

    def run(self) -> Search:
        track, wanted = self._prediction.track, self._wanted
        assert self._task.baseline is not None
        is_reproduced = self._prediction.missed or not self._task.baseline.flipped[0, self._row]
        if not is_reproduced or not all(track.tagset.has_label(s[0]) for s in wanted or ()):
            return
        changes = (yield from self._one_word()) or (yield from self._several_words()) or {}
        for i in sorted(changes):
            if fewer := {k: word for k, word in changes.items() if k != i}:
                changes = (yield from self._try([fewer])) or changes
        outcome = self._tried[_key(changes)][1] if changes else None
        most = max(map(len, self._tried), default=0)
        self._scores.edits[self._row] = Searched(dict(changes), outcome, len(self._tried), most)

    def _succeeds(self, outcome: Outcome) -> bool:
        return outcome is not None and (self._wanted is None or outcome == self._wanted)

    def _try(self, edits: Sequence[Changes]) -> Step:
        """RETURNS: the first that succeeds."""
        if new := [edit for edit in edits if _key(edit) not in self._tried]:
            effects = yield [self._variant(edit) for edit in new]
            gains = effects.log_odds * self._prediction.track.lean
            if self._wanted:
                gains = effects.gold_gain
            for k, edit in enumerate(new):
                self._tried[_key(edit)] = float(gains[k, self._row]), effects.outcomes[k, self._row]
        return next((edit for edit in edits if self._succeeds(self._tried[_key(edit)][1])), None)

    def _variant(self, changes: Changes) -> Variant:
        variant = substitute(self._task.sentence, changes)
        return replace(variant, afresh=self._prediction.track.predicate)

    def _measure_places(self) -> dict[int, float]:
        """How far each word moved it while it was scored, the furthest first."""
        sentence, prediction, scores = self._task.sentence, self._prediction, self._scores
        sizes = scores.log_odds[self._row] * prediction.track.lean
        if self._wanted is not None and scores.has_usefulness and prediction.missed:
            sizes = -scores.usefulness[self._row] * _HALFWAY
        elif np.isnan(sizes).all():
            sizes = scores.impact[self._row] * _HALFWAY
        return {
            i: round(float(sizes[i]), 3)
            for i in np.argsort(-sizes.round(3), kind="stable").tolist()
            if np.isfinite(sizes[i]) and can_stand_alone(sentence, i)
            if not (is_symbol(sentence.words[i]) and abs(sizes[i]) < 1)
        }

    def _trivial_places(self) -> set[int]:
        """Of course a span changes without its predicate, or without its own nouns."""
        prediction, sentence = self._prediction, self._task.sentence
        places = set(range(*prediction.predicate or (0, 0)))
        for i in range(*prediction.words) if prediction.words != (0, len(sentence)) else ():
            kind = sentence.doc[sentence.indices[i]].pos_
            places |= {i} if kind in ("NOUN", "PROPN", "PRON", "") else set()
        return places

    def _natural(self, changes: Changes, i: int) -> dict[str, float]:
        """The words for a place, each with how natural it is there."""
        suiter, sentence = self._runner.suiter, self._task.sentence
        if suiter is None:
            words = self._scores.substitutes_for(self._row, i)
            return {str(word): 1.0 for word in words if word != self._scores.mask}
        if not changes:
            return suiter.natural_words(sentence, i, alone=self._is_class)
        return suiter.naturalness(sentence, i, suiter.natural_after(self._variant(changes), i))

    def _recased(self) -> list[Changes]:
        """A cased model often misses a name only for its small letters."""
        words = self._task.sentence.words
        spans = [*(self._wanted or ()), self._prediction.span] if self._wanted is not None else []
        places = sorted({i for _, start, end in spans for i in range(start, end)})
        if self._prediction.track.unit or len(places) > _RECASED:
            return []
        styles = (str.capitalize, str.upper, str.lower)
        edits = [
            {i: new for i in places if (new := style(words[i])) != words[i]} for style in styles
        ]
        return [edit for edit in edits if 0 < len(edit) <= self._runner.settings.n_changes]

    def _known(self, i: int) -> dict[str, bool]:
        """Whether each substitute of the scoring succeeded."""
        words, outcomes = self._scores.substitutes_for(self._row, i), self._scores.outcomes
        pairs = zip(words, outcomes[self._row][i], strict=False)
        return {str(w): self._succeeds(outcome) for w, outcome in pairs if w != self._scores.mask}

    def _promises(self, i: int, words: Mapping[str, float]) -> Iterator[tuple[float, int, str]]:
        """For each word that is still to try: its chance to succeed, times the edit's worth."""
        gains = [self._tried[key][0] for word in words if (key := ((i, word),)) in self._tried]
        size, known = max(self._sizes[i], *(round(gain, 3) for gain in gains), 0), self._known(i)
        # Another verb may get another roleset, which the scoring did not let it.
        if i in range(*self._prediction.track.predicate or (0, 0)):
            size, known = max(size, _HALFWAY / 2), {w: True for w in known if known[w]}
        chance, failures = _LEAST_CHANCE + size / (size + _HALFWAY), len(gains)
        worth = _TRIVIAL if i in self._trivial and len(self._tried) < _PATIENCE else 1
        for word, naturalness in words.items():
            if ((i, word),) not in self._tried and known.get(word, True):
                own = (1 + 2 * chance) / 3 if word in known else chance / (1 + failures / 3)
                yield own * naturalness * worth, i, word
                failures += 1

    def _one_word(self) -> Step:
        if changes := (yield from self._try(self._recased())):
            return changes
        effort, predicate = self._effort, range(*self._prediction.predicate or (0, 0))
        words: dict[int, dict[str, float]] = {}
        while len(self._tried) < effort.tries:
            # For a class, each place costs a pass of the language model, so they open in turn.
            n_open = 2 + len(self._tried) // 6 if self._is_class else effort.places
            for rank, i in enumerate(self._sizes):
                if i not in words and (rank < min(n_open, effort.places) or i in predicate):
                    words[i] = self._natural({}, i)
            ranked = sorted((p for i in words for p in self._promises(i, words[i])), reverse=True)
            if not ranked:
                break
            is_sure = self._known(ranked[0][1]).get(ranked[0][2])
            # A search that has gone on is likely to go on, and larger batches cost less.
            size = min(max(effort.batch, len(self._tried) // 2), effort.tries - len(self._tried))
            batch = ranked[: 1 if is_sure else size]
            if changes := (yield from self._try([{i: word} for _, i, word in batch])):
                return changes
        # One odd word is still fewer than several.
        odd = [{i: word} for i in self._sizes for word, turns in self._known(i).items() if turns]
        return (yield from self._try(odd[: effort.batch]))

    def _several_words(self) -> Step:
        joint, mask = self._scores.joint.get(self._row), self._scores.mask
        pair = {i: str(word) for i, word in joint.edits.items() if word != mask} if joint else {}
        if 0 < len(pair) <= self._runner.settings.n_changes and (yield from self._try([pair])):
            return pair
        waiting, effort = sorted(self._sizes, key=self._trivial.__contains__), self._effort
        for _ in range(effort.steps if self._tried else 0):
            best = dict(
                max(self._tried, key=lambda edit: (round(self._tried[edit][0], 3), -len(edit)))
            )
            waiting = [i for i in waiting if i not in best]
            if len(best) >= self._runner.settings.n_changes:
                break
            edits = [
                {**best, i: word}
                for i in waiting[: effort.further]
                for word in list(self._natural(best, i))[: effort.words]
            ]
            if changes := (yield from self._try(edits)):
                return changes
            waiting = waiting[effort.further :] + waiting[: effort.further]
        return (yield from self._try(self._pairs() if effort.steps else []))

    def _pairs(self) -> list[Changes]:
        """The best word for one place may only repeat what another place says, so try the next."""
        singles: dict[int, list[str]] = {}
        for (i, word), *others in sorted(self._tried, key=lambda e: -round(self._tried[e][0], 3)):
            if not others:
                singles.setdefault(i, []).append(word)
        if len(singles) < 2 or self._runner.settings.n_changes < 2:
            return []
        (i, first), (k, second) = list(singles.items())[:2]
        return [{i: a, k: b} for a in first[:_PAIRED] for b in second[:_PAIRED]]


def _key(changes: Changes) -> tuple[tuple[int, str], ...]:
    return tuple(sorted(changes.items()))
