"""`original`, Smart Substitution as it was published, and its control `random`."""

from functools import partial

from ...registry import methods
from ..scoring.runner import Runner
from ..scoring.task import Task
from .method import Method
from .perturbation import perturb, substitutions

_run = partial(perturb, edit=partial(substitutions, articles=False))


def _least_related(task: Task, runner: Runner) -> list[list[str]]:
    return runner.chooser.substitutes(task.sentence, runner.settings, "best")


def _any_of_its_class(task: Task, runner: Runner) -> list[list[str]]:
    return runner.chooser.substitutes(task.sentence, runner.settings, "random")


methods.register(
    "original", func=Method(_run, scope="content", substitutes=_least_related, uses_table=True)
)
methods.register(
    "random", func=Method(_run, seeded=True, substitutes=_any_of_its_class, uses_table=True)
)
