"""`fluent`: would the prediction survive if the author had written another word here?"""

from functools import partial

from ...pretrained import LANGUAGE_MODEL
from ...registry import methods
from ..editing import MOST_CHANGES
from ..scoring.runner import Runner
from ..scoring.task import Task
from ..substitution.language_model import load_language_model
from .method import Method
from .perturbation import perturb, substitutions


def _likeliest_words(task: Task, runner: Runner) -> list[list[str]]:
    model = load_language_model(runner.settings.language_model or LANGUAGE_MODEL)
    words = model.likeliest(task.sentence, runner.scored_words(task), runner.settings.n_samples)
    return [words.get(i, []) for i in range(len(task.sentence))]


_run = partial(perturb, edit=partial(substitutions, articles=True))
methods.register(
    "fluent", func=Method(_run, samples=4, substitutes=_likeliest_words, max_changes=MOST_CHANGES)
)
