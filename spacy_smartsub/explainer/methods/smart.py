"""`smart`: several substitutes a word, all of which suit the text. Some are the likeliest for their
place, and some are unrelated to the word.

A class of a whole text has one ranking to make, so there each word is masked, and only the words
that lead get substitutes too.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...registry import methods
from ..editing import LONG, MOST_CHANGES
from ..predictors.variants import Variant, excerpt, mask, substitute
from ..scoring.runner import Runner, Search
from ..scoring.scores import Scores
from ..scoring.task import Task
from ..settings import Settings
from ..substitution.drawing import Drawn, seed_error, seeded
from ..substitution.suiting import is_symbol
from . import backdrop, partners
from .method import Method

# A classifier's long text is screened so many words at a time.
_PASSAGE = 24
# In a long text, the words that are scored. In any classifier's text, those that lead.
_SCREENED, _LEADING = 12, 3
_LEADERS_SAMPLES = 4
_PUNCTUATION = frozenset(".,;:()[]{}-–—/\"'`")


def _run(tasks: Sequence[Task], runner: Runner) -> list[Scores]:
    results = [Scores.empty(task) for task in tasks]
    runner.drive((t, _score(t, scores, runner)) for t, scores in zip(tasks, results, strict=True))
    if runner.settings.backdrop:
        backdrop.score_idle_words(tasks, results, runner)
    elif runner.settings.word_scope == "all":
        partners.find_partners(tasks, results, runner)
    return results


def _is_classified(task: Task) -> bool:
    whole = (0, len(task.sentence))
    return all(t.unit == whole and t.predicate is None for t in task.source.tracks)


def _score(task: Task, scores: Scores, runner: Runner) -> Search:
    sentence, count = task.sentence, runner.settings.n_samples
    words = [i for i in runner.scored_words(task) if i in (task.case.focus or [i])]
    if not _is_classified(task):
        words = [i for i in words if sentence.words[i] not in _PUNCTUATION]
        yield from _measure(task, scores, _pick(task, runner, words, count))
        return
    # Every class is weighed, so that the choice of classes moves no score.
    whole = Task(task.source, lambda _, prediction: not prediction.missed)
    hidden = runner.predictor.mask_token or runner.settings.mask_token
    hidden = hidden and runner.mask_token
    if len(words) > LONG and whole.predictions:
        words = _screen(whole, words, runner)
    if runner.settings.samples or not hidden or not whole.predictions:
        yield from _measure(task, scores, _pick(task, runner, words, count))
        return
    scores.mask = hidden
    plan = {i: [hidden] for i in words}
    weighed = task if whole.predictions == task.predictions else whole
    first = Scores.empty(weighed)
    first.mask = hidden
    runner.drive([(weighed, _measure(weighed, first, plan))])
    size = np.nan_to_num(first.log_odds * [[p.track.lean] for p in whole.predictions]).max(axis=0)
    leaders = sorted(words, key=lambda i: -round(size[i], 3))[:_LEADING]
    picked = _pick(task, runner, leaders, _LEADERS_SAMPLES - 1, alone=True)
    yield from _measure(task, scores, plan | {i: [*new, hidden] for i, new in picked.items()})


def _measure(task: Task, scores: Scores, plan: dict[int, list[str]]) -> Search:
    def variant(i: int, word: str) -> Variant:
        if word == scores.mask:
            return mask(task.sentence, [i], word)
        return substitute(task.sentence, {i: word}, articles=True)

    plan = {i: words for i, words in plan.items() if words}
    effects, start = (yield [variant(i, w) for i, words in plan.items() for w in words]), 0
    for i, words in plan.items():
        part = effects.take(range(start, start := start + len(words)))
        scores.substitutes[i] = words
        scores.set_word(i, part)
        if len(words) > 1:  # Only the unrelated substitutes change with the seed.
            drawn = np.array([isinstance(word, Drawn) for word in words])
            scores.stderr[:, i] = seed_error(part.impact, drawn)
            scores.usefulness_stderr[:, i] = seed_error(part.usefulness, drawn)


def _pick(
    task: Task, runner: Runner, words: Sequence[int], count: int, *, alone: bool = False
) -> dict[int, list[str]]:
    """Half are unrelated. A table of the user's own gives those, if it has any."""
    sentence, settings, suiter = task.sentence, runner.settings, runner.suiter
    n_unrelated = count if suiter is None else max(1, count // 2)
    table: list[list[str]] = [[] for _ in sentence.words]
    if suiter is None or runner.chooser.has_own_table:
        table = runner.chooser.substitutes(
            sentence, replace(settings, samples=n_unrelated), "drawn"
        )
    if suiter is None:
        return {i: table[i] for i in words}
    suiter.natural(sentence, words, alone=alone)
    plan = {}
    for i in words:
        generator = seeded(settings.seed, sentence.words, i)
        counts = count - n_unrelated, 0 if table[i] else n_unrelated
        suited = suiter.substitutes(sentence, i, *counts, generator, alone=alone)
        plan[i] = list(dict.fromkeys([*table[i], *suited]))
    return plan


def _screen(task: Task, words: Sequence[int], runner: Runner) -> list[int]:
    """The words that matter most in their own passage, whose cost does not grow with the text."""
    sentence, pinned = task.sentence, task.case.pinned
    passages: list[list[int]] = [[]]
    for i in (i for i in words if i not in pinned):
        passages[-1].append(i)
        ends = sentence.words[i][-1] in ".!?" and len(passages[-1]) >= _PASSAGE // 4
        passages += [[]] * (ends or len(passages[-1]) == _PASSAGE)
    sizes: dict[int, float] = {}
    for passage in filter(None, passages):
        kept = {*range(passage[0], passage[-1] + 1), *pinned}
        tried = [i for i in passage if sentence.words[i] not in _PUNCTUATION]
        hidden = (mask(sentence, [i], runner.mask_token) for i in tried)
        variants = [excerpt(variant, kept) for variant in (task.original, *hidden)]
        falls = runner.measure([task], [variants])[0].log_odds
        falls = (falls[1:] - falls[0]) * [p.track.lean for p in task.predictions]
        sizes |= dict(zip(tried, falls.max(axis=1).round(3).tolist(), strict=True))
    short = [i for i in words if i in pinned and not is_symbol(sentence.words[i])][:LONG]
    return sorted([*short, *sorted(sizes, key=lambda i: -sizes[i])[:_SCREENED]])


def _cost(task: Task, n_words: int, settings: Settings) -> int:
    screening = 0
    if _is_classified(task) and n_words > LONG:
        # In calls on the whole text.
        screening, n_words = _PASSAGE, _SCREENED + min(len(task.case.pinned), LONG)
    if settings.backdrop:
        extra = backdrop.most_calls(n_words, settings.n_samples)
    else:
        extra = partners.most_calls(n_words) * (settings.word_scope == "all")
    scoring = n_words * settings.n_samples + _is_classified(task) * _LEADING * _LEADERS_SAMPLES
    return 1 + screening + scoring + len(task.predictions) * extra


def _prepare(runner: Runner) -> None:
    if runner.suiter is None or runner.chooser.has_own_table:
        runner.chooser.get_encoder()


def _substitutes(task: Task, runner: Runner) -> list[list[str]]:
    plan = _pick(task, runner, runner.scored_words(task), runner.settings.n_samples)
    return [plan.get(i, []) for i in range(len(task.sentence))]


methods.register(
    "smart",
    func=Method(
        _run,
        _cost,
        samples=4,
        seeded=True,
        substitutes=_substitutes,
        uses_table=True,
        max_changes=MOST_CHANGES,
        prepare=_prepare,
    ),
)
