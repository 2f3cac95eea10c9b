"""`fluent`: would the prediction survive if the author had written another word here?"""

from functools import partial

from ...registry import methods
from ..scoring.runner import Runner
from ..scoring.task import Task
from ..substitution.language_model import load_language_model
from .method import Method
from .perturbation import perturb, substitutions

LANGUAGE_MODEL = "distilbert/distilbert-base-uncased"


def _likeliest_words(task: Task, runner: Runner) -> list[list[str]]:
    model = load_language_model(runner.settings.language_model or LANGUAGE_MODEL)
    found = model.likeliest(task.sentence, runner.scored_words(task), runner.settings.n_samples)
    return [found.get(i, []) for i in range(len(task.sentence))]


_run = partial(perturb, edit=partial(substitutions, articles=True))
methods.register("fluent", func=Method(_run, samples=4, substitutes=_likeliest_words))
