"""All that the rest of the package knows about a method."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ...registry import methods
from ...runtime.extras import require
from ..scoring.runner import Runner
from ..scoring.scores import Scores
from ..scoring.task import Task
from ..settings import Settings


def one_call_a_sample(task: Task, n_words: int, settings: Settings) -> int:
    return 1 + n_words * settings.n_samples


@dataclass(frozen=True)
class Method:
    """run: scores each task's words.
    cost: the most model calls for a task with so many scored words, its own sentence included.
    samples, scope, max_changes: the defaults of those settings.
    seeded: whether another seed gives other scores.
    substitutes: for a method that picks words, the words for each place of a sentence.
    uses_table: whether those come from the candidate table, which a saved pipeline then carries.
    needs: (module, extra) for an optional library.
    reads: the ranking that it takes from inside the model, if it runs no variants.
    """

    run: Callable[[Sequence[Task], Runner], list[Scores]]
    cost: Callable[[Task, int, Settings], int] = one_call_a_sample
    samples: int = 1
    scope: str = "all"
    seeded: bool = False
    substitutes: Callable[[Task, Runner], list[list[str]]] | None = None
    uses_table: bool = False
    needs: tuple[str, str] | None = None
    reads: str | None = None
    max_changes: int = 0
    # In place of the check that the table can be had.
    prepare: Callable[[Runner], object] | None = None

    def check(self, runner: Runner) -> None:
        """Raise now what would fail every sentence."""
        if self.prepare:
            self.prepare(runner)
        elif self.uses_table:
            runner.chooser.get_encoder()
        if self.needs:
            module, extra = self.needs
            require(module, extra=extra, purpose=f"The method {runner.settings.method!r}")


def method_of(settings: Settings) -> Method:
    return methods.get(settings.method)


def substitutes_of(task: Task, runner: Runner) -> list[list[str]]:
    """The method's substitutes for each word."""
    pick = method_of(runner.settings).substitutes
    return pick(task, runner) if pick else [[] for _ in task.sentence.words]
