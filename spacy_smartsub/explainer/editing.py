"""The minimal edit: the fewest natural words that change a prediction, or with gold, that mend it.

The search tries a language model's words at the places that moved the prediction most. If no one
word is enough, it keeps the change that came closest and adds another. Last, it takes back each
change that is not needed. Every edit that it tries is read by the model as a text of its own.
"""

from collections.abc import Generator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from .predictors.variants import Variant, substitute
from .scoring.runner import Runner, Search
from .scoring.scores import Scores, Searched
from .scoring.task import Effects, Outcome, Task
from .substitution.suiting import can_stand_alone, is_symbol

MOST_CHANGES = 8
Changes = Mapping[int, str]


@dataclass(frozen=True)
class _Effort:
    """rounds: for one word, how many places get how many of their likeliest words, round by round.
    steps, places, words: for a further word, how often one is added, and the same two numbers.
    """

    rounds: Sequence[tuple[int, int]]
    steps: int
    places: int
    words: int


# A sentence has many spans and one class, and a call on a long text costs many times more.
_FOR_SPAN = _Effort([(2, 5), (2, 12), (3, 6)], steps=2, places=2, words=6)
_FOR_CLASS = _Effort([(1, 6), (2, 14), (3, 24), (1, 48)], steps=3, places=2, words=8)
_FOR_LONG_TEXT = _Effort([(3, 6)], steps=MOST_CHANGES, places=1, words=8)
# A text is long past this many words.
LONG = 60


def _effort(task: Task, row: int) -> _Effort:
    if len(task.sentence) > LONG and task.predictions[row].predicate is None:
        return _FOR_LONG_TEXT
    return _FOR_CLASS if task.predictions[row].track.unit else _FOR_SPAN


def most_calls(task: Task, n_changes: int) -> int:
    total = 0
    for effort in (_effort(task, row) for row in range(len(task.predictions)) if n_changes):
        steps = min(effort.steps, n_changes - 1)
        total += sum(places * words for places, words in effort.rounds) + 3 * _Search.FLIPS
        total += steps * (effort.places * effort.words + steps) + _Search.RECASED
        total += _Search.PAIRED**2 + 2 * _Search.TRIVIAL
    return total


def find_minimal_edits(tasks: Sequence[Task], results: Sequence[Scores], runner: Runner) -> None:
    runner.drive(
        (task, _Search(task, scores, row, runner).run())
        for task, scores in zip(tasks, results, strict=True)
        for row in range(len(task.predictions))
    )


class _Search:
    # The most substitutes that changed it while it was scored, and changes of letter case, to try.
    FLIPS, RECASED = 3, 8
    # The words for each of two places that are combined, as a last resort.
    PAIRED = 2
    # The words for each of two places whose change teaches little, before several words are tried.
    TRIVIAL = 24

    def __init__(self, task: Task, scores: Scores, row: int, runner: Runner) -> None:
        self._task, self._scores, self._row, self._runner = task, scores, row, runner
        self._prediction, self._effort = task.predictions[row], _effort(task, row)
        self._wanted = self._prediction.mended
        self._is_class = self._prediction.predicate is None and bool(self._prediction.track.unit)
        # Each edit that was tried: how far it got, and what the prediction became.
        self._tried: dict[tuple[tuple[int, str], ...], tuple[float, Outcome]] = {}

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

    def _try(self, edits: Sequence[Changes]) -> Generator[list[Variant], Effects, Changes | None]:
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
        return replace(substitute(self._task.sentence, changes), afresh=True)

    def _places(self) -> tuple[list[int], list[int]]:
        """The words that moved it most: those whose change would teach something, and the rest."""
        sentence, prediction, scores = self._task.sentence, self._prediction, self._scores
        sizes = scores.log_odds[self._row] * prediction.track.lean
        if self._wanted is not None and scores.has_usefulness and prediction.missed:
            sizes = -scores.usefulness[self._row]
        elif np.isnan(sizes).all():
            sizes = scores.impact[self._row]
        places = [
            i
            for i in np.argsort(-sizes.round(3), kind="stable").tolist()
            if np.isfinite(sizes[i]) and can_stand_alone(sentence, i)
            if not (is_symbol(sentence.words[i]) and abs(sizes[i]) < 1)
        ]
        trivial = self._trivial() if self._wanted is None else set()
        return [i for i in places if i not in trivial], [i for i in places if i in trivial]

    def _trivial(self) -> set[int]:
        """Of course a span changes without its predicate, or without its own nouns."""
        prediction, sentence = self._prediction, self._task.sentence
        places = set(range(*prediction.predicate or (0, 0)))
        for i in range(*prediction.words) if prediction.words != (0, len(sentence)) else ():
            kind = sentence.doc[sentence.indices[i]].pos_
            places |= {i} if kind in ("NOUN", "PROPN", "PRON", "") else set()
        return places

    def _natural(self, changes: Changes, i: int, *, any_class: bool = False) -> list[str]:
        """Words of another part of speech are less often ones that a person would write."""
        suiter, sentence = self._runner.suiter, self._task.sentence
        if suiter is None:
            return [str(word) for word in self._scores.substitutes[i] if word != self._scores.mask]
        if changes:
            fills = suiter.natural_after(self._variant(changes), i)
        else:
            fills = suiter.natural(sentence, [i], alone=self._is_class)[i]
        return [f.word for f in (fills if any_class else suiter.by_class(sentence, i, fills)[0])]

    def _flips(self, places: Sequence[int], *, unlikely: bool = False) -> list[Changes]:
        """The likeliest of the substitutes that succeeded while the words were scored.

        unlikely: also those far down the language model's list, such as a noun for a name.
        """
        ranked = []
        for order, i in enumerate(places):
            pairs = zip(
                self._scores.substitutes[i], self._scores.outcomes[self._row][i], strict=False
            )
            succeeded = (str(word) for word, outcome in pairs if self._succeeds(outcome))
            if words := [word for word in succeeded if word != self._scores.mask]:
                natural = self._natural({}, i) + [w for w in words if unlikely]
                ranked += [(natural.index(w) + 2 * order, i, w) for w in words if w in natural]
        return [{i: word} for _, i, word in sorted(ranked)[: self.FLIPS]]

    def _recased(self) -> list[Changes]:
        """A cased model often misses a name only for its small letters."""
        words = self._task.sentence.words
        spans = [*(self._wanted or ()), self._prediction.span] if self._wanted is not None else []
        places = sorted({i for _, start, end in spans for i in range(start, end)})
        if self._prediction.track.unit or len(places) > self.RECASED:
            return []
        styles = (str.capitalize, str.upper, str.lower)
        edits = [
            {i: new for i in places if (new := style(words[i])) != words[i]} for style in styles
        ]
        return [edit for edit in edits if 0 < len(edit) <= self._runner.settings.n_changes]

    def _one_word(self) -> Generator[list[Variant], Effects, Changes | None]:
        telling, trivial = self._places()
        if changes := (yield from self._try(self._recased())):
            return changes
        for number, (n_places, n_words) in enumerate(self._effort.rounds):
            # A trivial edit comes after a first look for a better one, and before a long search.
            groups = [self._closest(telling + trivial[:1])] if number else [telling, trivial]
            is_last = number and number == len(self._effort.rounds) - 1
            for places in groups:
                ranked = sorted(
                    (rank, order, i, word)
                    for order, i in enumerate(places[:n_places])
                    for rank, word in enumerate(
                        self._natural({}, i, any_class=bool(is_last))[:n_words]
                    )
                )
                edits = [{i: word} for *_, i, word in ranked]
                for some in (self._flips(places), edits):
                    if changes := (yield from self._try(some)):
                        return changes
        # Another verb may number its roles otherwise, and one word is fewer than several.
        others = [{i: w} for i in trivial[:2] for w in self._natural({}, i)[: self.TRIVIAL]]
        flips = self._flips(telling + trivial, unlikely=True)
        return (yield from self._try(others)) or (yield from self._try(flips))

    def _closest(self, places: Sequence[int]) -> list[int]:
        """The place whose edit came closest goes first."""
        best = max(self._tried, key=lambda edit: round(self._tried[edit][0], 3), default=())
        return sorted(places, key=lambda i: i not in dict(best))

    def _several_words(self) -> Generator[list[Variant], Effects, Changes | None]:
        joint, mask = self._scores.joint.get(self._row), self._scores.mask
        pair = {i: str(word) for i, word in joint.edits.items() if word != mask} if joint else {}
        if 0 < len(pair) <= self._runner.settings.n_changes and (yield from self._try([pair])):
            return pair
        telling, trivial = self._places()
        waiting, effort = telling + trivial, self._effort
        for _ in range(effort.steps if self._tried else 0):
            best = dict(
                max(self._tried, key=lambda edit: (round(self._tried[edit][0], 3), -len(edit)))
            )
            waiting = [i for i in waiting if i not in best]
            if len(best) >= self._runner.settings.n_changes:
                break
            edits = [
                {**best, i: word}
                for i in waiting[: effort.places]
                for word in self._natural(best, i)[: effort.words]
            ]
            if changes := (yield from self._try(edits)):
                return changes
            waiting = waiting[effort.places :] + waiting[: effort.places]
        return (yield from self._try(self._pairs()))

    def _pairs(self) -> list[Changes]:
        """The best word for one place may only repeat what another place says, so try the next."""
        singles: dict[int, list[str]] = {}
        for (i, word), *others in sorted(self._tried, key=lambda e: -round(self._tried[e][0], 3)):
            if not others:
                singles.setdefault(i, []).append(word)
        if len(singles) < 2 or self._runner.settings.n_changes < 2:
            return []
        (i, first), (k, second) = list(singles.items())[:2]
        return [{i: a, k: b} for a in first[: self.PAIRED] for b in second[: self.PAIRED]]


def _key(changes: Changes) -> tuple[tuple[int, str], ...]:
    return tuple(sorted(changes.items()))
