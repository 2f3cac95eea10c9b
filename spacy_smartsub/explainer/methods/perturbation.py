"""Taking one word away at a time, which most methods do in their own way."""

from collections.abc import Callable, Mapping, Sequence

from ..predictors.variants import Variant, substitute
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task
from .method import substitutes_of

# Word -> what was put in its place (None for nothing), and the variant.
Edits = Mapping[int, Sequence[tuple[str | None, Variant]]]


def perturb(
    tasks: Sequence[Task],
    runner: Runner,
    edit: Callable[[Task, Runner], Edits],
) -> list[Scores]:
    """A word's score is the mean over its edits."""
    plans = [edit(task, runner) for task in tasks]
    variants = [[variant for edits in plan.values() for _, variant in edits] for plan in plans]
    results = []
    for task, plan, effects in zip(tasks, plans, runner.measure(tasks, variants), strict=True):
        scores, start = Scores.empty(task), 0
        for word, edits in plan.items():
            part = effects.take(range(start, start := start + len(edits)))
            scores.substitutes[word] = [text for text, _ in edits if text is not None]
            scores.set_word(word, part)
        results.append(scores)
    return results


def substitutions(task: Task, runner: Runner, *, articles: bool) -> Edits:
    """One edit for each of the method's substitutes. articles: keep "a" and "an" right."""
    return {
        i: [(word, substitute(task.sentence, {i: word}, articles=articles)) for word in words]
        for i, words in enumerate(substitutes_of(task, runner))
        if words
    }
