"""`delete` and `mask`: the word goes, and no other takes its place."""

from functools import partial

from ...registry import methods
from ..predictors.variants import delete, mask
from ..scoring.runner import Runner
from ..scoring.task import Task
from ..settings import Settings
from .method import Method
from .perturbation import Edits, perturb


def _deletions(task: Task, runner: Runner) -> Edits:
    return {i: [(None, delete(task.sentence, [i]))] for i in runner.scored_words(task)}


def _masks(task: Task, runner: Runner) -> Edits:
    return {
        i: [(runner.mask_token, mask(task.sentence, [i], runner.mask_token))]
        for i in runner.scored_words(task)
    }


def _cost(task: Task, n_words: int, settings: Settings) -> int:
    return 1 + n_words


methods.register("delete", func=Method(partial(perturb, edit=_deletions), _cost))
methods.register("mask", func=Method(partial(perturb, edit=_masks), _cost))
