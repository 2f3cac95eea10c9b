"""From a component's name to its predictor."""

from functools import partial

from spacy.language import Language

from ...corpus.gold import GoldReader
from ...errors import SmartsubError
from ...registry import predictors
from .protocol import Predictor, TargetKind


def make_predictor(nlp: Language, name: str) -> Predictor:
    return _kind(nlp, name).predictor(nlp, name)


def gold_reader(nlp: Language, name: str) -> GoldReader:
    return partial(_kind(nlp, name).gold, nlp.get_pipe(name))


def _kind(nlp: Language, name: str) -> TargetKind:
    if problem := _problem(nlp, name):
        usable = [other for other in nlp.pipe_names if not _problem(nlp, other)]
        raise SmartsubError(
            f"Cannot explain {name!r}: {problem}. In this pipeline, `target` can be: "
            f"{', '.join(usable) or 'nothing yet'}. The kinds that can be explained are "
            f"{', '.join(predictors.get_all())}."
        )
    return predictors.get(nlp.get_pipe_meta(name).factory)


def _problem(nlp: Language, name: str) -> str | None:
    if name not in nlp.component_names:
        return "the pipeline has no such component"
    if name in nlp.disabled:
        return "it is disabled"
    if (factory := nlp.get_pipe_meta(name).factory) not in predictors:
        return f"it is a {factory}"
    return None if predictors.get(factory).is_trained(nlp.get_pipe(name)) else "it is not trained"
