"""From a component's name to its predictor."""

from collections.abc import Callable
from typing import Any

from spacy.language import Language

from ...errors import SmartsubError
from .base import Predictor
from .ner import NerPredictor
from .spancat import SpancatPredictor
from .srl import SrlPredictor
from .textcat import TextcatPredictor

_PREDICTORS: dict[str, Callable[[Language, str], Predictor]] = {
    "srl": SrlPredictor,
    "ner": NerPredictor,
    "spancat": SpancatPredictor,
    "spancat_singlelabel": SpancatPredictor,
    "textcat": TextcatPredictor,
    "textcat_multilabel": TextcatPredictor,
}


def make_predictor(nlp: Language, name: str) -> Predictor:
    if problem := _problem(nlp, name):
        usable = [other for other in nlp.pipe_names if not _problem(nlp, other)]
        raise SmartsubError(
            f"Cannot explain {name!r}: {problem}. In this pipeline, `target` can be: "
            f"{', '.join(usable) or 'nothing yet'}. The kinds that can be explained are "
            f"{', '.join(_PREDICTORS)}."
        )
    return _PREDICTORS[nlp.get_pipe_meta(name).factory](nlp, name)


def _problem(nlp: Language, name: str) -> str | None:
    if name not in nlp.component_names:
        return "the pipeline has no such component"
    if name in nlp.disabled:
        return "it is disabled"
    if (factory := nlp.get_pipe_meta(name).factory) not in _PREDICTORS:
        return f"it is a {factory}"
    return None if _is_trained(nlp.get_pipe(name), factory) else "it is not trained"


def _is_trained(pipe: Any, factory: str) -> bool:
    if factory == "srl":
        return bool(pipe.cfg["pretrained"] or pipe.model.shims)
    nodes = list(pipe.model.walk())
    parameters = [node.has_param(name) for node in nodes for name in node.param_names]
    return bool(pipe.labels) and (
        any(parameters) or any(shim._model is not None for node in nodes for shim in node.shims)
    )
