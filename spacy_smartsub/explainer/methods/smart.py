"""`smart`: substitutes that suit the text. Some are the likeliest for their place, and some are
unrelated to the word.

Where the model has a mask token, a cheap first look at every word shows which lead. Only those get
all of their substitutes.
"""

from collections.abc import Generator, Sequence
from dataclasses import replace

import numpy as np

from ...registry import methods
from ..editing import LONG, MOST_CHANGES
from ..predictors.variants import Variant, excerpt, mask, substitute
from ..scoring.runner import Runner, Search
from ..scoring.scores import Scores
from ..scoring.task import Effects, Task
from ..settings import Settings
from ..substitution.drawing import Drawn, seed_error, seeded
from ..substitution.suiting import is_symbol
from . import backdrop, partners
from .method import Method

# A classifier's long text is screened so many words at a time.
_PASSAGE = 24
# In a long text, the words that are scored. For each prediction, those that lead.
_SCREENED, _LEADING = 12, 2
# How much more Impact the median word's mask must have than its substitute, among so many words.
_UPSET, _LEAST_WORDS = 0.05, 5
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
    sentence, settings, is_class = task.sentence, runner.settings, _is_classified(task)
    words = [i for i in runner.scored_words(task) if i in (task.case.focus or [i])]
    words = [i for i in words if sentence.words[i] not in _PUNCTUATION] or words
    if is_class and len(words) > LONG:
        # Every class is weighed, so that the choice of classes moves no score.
        whole = Task(task.source, lambda _, prediction: not prediction.missed)
        words = _screen(whole, words, runner) if whole.predictions else words
    has_mask = runner.predictor.mask_token and getattr(runner.predictor, "reads_masks", True)
    if settings.samples or not (has_mask or settings.mask_token):
        plan = _pick(task, runner, words, *_halves(settings.n_samples))
    else:
        scores.mask = runner.mask_token
        # A span's words also get their likeliest substitute. A class has just one ranking to make.
        picked = {} if is_class else _pick(task, runner, words, 1, 0)
        plan = {i: [*picked.get(i, ()), scores.mask] for i in words}
    first = yield from _measure(task, plan, scores.mask)
    for i, effects in first.items():
        scores.substitutes[i] = plan[i]
        _set_word(scores, i, plan[i], effects)
    if scores.mask:
        yield from _score_leaders(task, scores, runner, first)


def _score_leaders(task: Task, scores: Scores, runner: Runner, first: dict[int, Effects]) -> Search:
    """Each prediction has leaders of its own, so that the choice of spans moves no score."""
    is_class, leaders, upset = _is_classified(task), [], _upset_by_masks(task, first)
    for row, prediction in enumerate(task.predictions):
        sizes = scores.log_odds[row] * prediction.track.lean if is_class else scores.impact[row]
        sizes = np.abs(scores.usefulness[row]) if prediction.missed else sizes
        ranked = sorted(first, key=(-sizes.round(3)).__getitem__)
        leaders.append(ranked if upset[row] else ranked[:_LEADING])
    places = sorted({i for own in leaders for i in own})
    picked = _pick(task, runner, places, 1 if is_class else 2, 1, alone=is_class)
    plan = {i: list(dict.fromkeys(picked[i] + scores.substitutes[i])) for i in places}
    for i, effects in (yield from _measure(task, plan, scores.mask)).items():
        for row in (row for row, own in enumerate(leaders) if i in own):
            count = max(len(plan[i]) - upset[row], 1)  # The mask comes last.
            scores.own_substitutes[row, i] = plan[i][:count]
            if is_class:
                # Its ranking is best with every word measured alike, so these are evidence only.
                scores.set_outcomes(i, effects, row)
            else:
                _set_word(scores, i, plan[i][:count], effects.take(range(count)), [row])


def _upset_by_masks(task: Task, first: dict[int, Effects]) -> list[bool]:
    """A prediction that any mask moves, where words do not, reacts to the mask token itself."""
    gaps = [e.impact[-1] - e.impact[0] for e in first.values() if len(e.impact) > 1]
    if len(gaps) < _LEAST_WORDS:
        return [False] * len(task.predictions)
    return (np.median(gaps, axis=0) > _UPSET).tolist()


def _measure(
    task: Task, plan: dict[int, list[str]], hidden: str | None
) -> Generator[list[Variant], Effects, dict[int, Effects]]:
    def variant(i: int, word: str) -> Variant:
        if word == hidden:
            return mask(task.sentence, [i], word)
        return substitute(task.sentence, {i: word}, articles=True)

    effects, start = (yield [variant(i, w) for i, words in plan.items() for w in words]), 0
    return {
        i: effects.take(range(start, start := start + len(words)))
        for i, words in plan.items()
        if words
    }


def _set_word(
    scores: Scores, i: int, words: list[str], effects: Effects, rows: list[int] | None = None
) -> None:
    scores.set_word(i, effects, rows)
    if len(words) > 1:  # Only the unrelated substitutes change with the seed.
        drawn, own = np.array([isinstance(word, Drawn) for word in words]), rows or slice(None)
        scores.stderr[own, i] = seed_error(effects.impact, drawn)[own]
        scores.usefulness_stderr[own, i] = seed_error(effects.usefulness, drawn)[own]


def _halves(count: int) -> tuple[int, int]:
    return count - max(1, count // 2), max(1, count // 2)


def _pick(
    task: Task,
    runner: Runner,
    words: Sequence[int],
    n_likely: int,
    n_unrelated: int,
    *,
    alone: bool = False,
) -> dict[int, list[str]]:
    """A table of the user's own gives the unrelated ones. With no language model, it gives all."""
    sentence, settings, suiter = task.sentence, runner.settings, runner.suiter
    n_unrelated += n_likely if suiter is None else 0
    table: list[list[str]] = [[] for _ in sentence.words]
    if n_unrelated and (suiter is None or runner.chooser.has_own_table):
        table = runner.chooser.substitutes(
            sentence, replace(settings, samples=n_unrelated), "drawn"
        )
    if suiter is None:
        return {i: table[i] for i in words}
    suiter.natural(sentence, words, alone=alone, wanted=n_likely + n_unrelated)
    plan = {}
    for i in words:
        generator = seeded(settings.seed, sentence.words, i)
        counts = n_likely, 0 if table[i] else n_unrelated
        suited = suiter.substitutes(sentence, i, *counts, generator, alone=alone)
        plan[i] = list(dict.fromkeys([*table[i], *suited]))
    return plan


def _screen(task: Task, words: Sequence[int], runner: Runner) -> list[int]:
    """The words that matter most in their own passage, whose cost does not grow with the text."""
    sentence, pinned = task.sentence, task.case.pinned
    passages: list[list[int]] = [[]]
    for i in (i for i in words if i not in pinned):
        passages[-1].append(i)
        ends = sentence.words[i][-1] in ".!?" or sentence.words[i + 1 : i + 2] == (".",)
        ends &= len(passages[-1]) >= _PASSAGE // 4
        passages += [[]] * (ends or len(passages[-1]) == _PASSAGE)
    sizes: dict[int, float] = {}
    for passage in filter(None, passages):
        kept = {*range(passage[0], passage[-1] + 2), *pinned}
        hidden = (mask(sentence, [i], runner.mask_token) for i in passage)
        variants = [excerpt(variant, kept) for variant in (task.original, *hidden)]
        falls = runner.measure([task], [variants])[0].log_odds
        falls = (falls[1:] - falls[0]) * [p.track.lean for p in task.predictions]
        sizes |= dict(zip(passage, falls.max(axis=1).round(3).tolist(), strict=True))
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
    return 1 + screening + n_words * settings.n_samples + len(task.predictions) * extra


def _prepare(runner: Runner) -> None:
    if runner.suiter is None or runner.chooser.has_own_table:
        runner.chooser.get_encoder()


def _substitutes(task: Task, runner: Runner) -> list[list[str]]:
    plan = _pick(task, runner, runner.scored_words(task), *_halves(runner.settings.n_samples))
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
