"""From what a user has, a pipeline, a function or a name, to the model that is explained."""

import pkgutil
import sys
from collections.abc import Sequence
from typing import Any

from thinc.api import get_torch_default_device

from ..errors import SmartsubError
from ..pretrained import FUNCTION
from ..pretrained.hub import fetch_config, fetch_model
from .classifiers import Classifier, FunctionClassifier, TextClassifier, ZeroShotClassifier
from .span_finders import Answerer, SpanFinder, TokenClassifier

Model = Classifier | SpanFinder
_TASKS = {
    "ForTokenClassification": "token-classification",
    "ForSequenceClassification": "text-classification",
    "ForQuestionAnswering": None,
}


def wrap(predict: Any, labels: Sequence[str] | None, multi_label: bool | None) -> Model:
    if not (hasattr(predict, "model") and hasattr(predict, "tokenizer")):
        if not callable(predict):
            raise SmartsubError(
                f"Cannot explain a {type(predict).__name__}. Pass a transformers pipeline, "
                '"hf:NAME", or a function such as a scikit-learn model\'s predict_proba.'
            )
        return FunctionClassifier(predict, labels, multi_label)
    kinds = {kind.__name__ for kind in type(predict).__mro__}
    if "ZeroShotClassificationPipeline" in kinds:
        return ZeroShotClassifier(predict, labels, multi_label)
    if labels is not None or multi_label is not None:
        raise SmartsubError(
            "Of the pipelines, only a zero-shot one takes `labels` or `multi_label`."
        )
    if "TextClassificationPipeline" in kinds:
        return TextClassifier(predict)
    if "TokenClassificationPipeline" in kinds:
        return TokenClassifier(predict)
    if type(predict.model).__name__.endswith("ForQuestionAnswering"):
        return Answerer(predict.model, predict.tokenizer)
    raise SmartsubError(
        f"Cannot explain the task {getattr(predict, 'task', type(predict).__name__)!r}. Use a "
        "text, token or zero-shot classifier, a model for extractive question answering, or a "
        "function."
    )


def fetch(source: str, labels: Sequence[str] | None, multi_label: bool | None) -> Model:
    """source: a model's name or folder, or "py:MODULE:FUNCTION". Labels make it zero-shot."""
    if source.startswith(FUNCTION):
        return wrap(_import(source.removeprefix(FUNCTION)), labels, multi_label)
    from transformers import pipeline

    architecture = (fetch_config(source).architectures or ["model of no stated kind"])[0]
    if (kind := next((k for k in _TASKS if architecture.endswith(k)), None)) is None:
        raise SmartsubError(
            f"{source!r} is a {architecture}, not a token or text classifier, nor one for "
            "extractive question answering."
        )
    advice = "name a folder that holds a copy"
    tokenizer, module = fetch_model(source, f"AutoModel{kind}", what="model", advice=advice)
    module.to(device := get_torch_default_device())
    if (task := _TASKS[kind]) is None:
        return Answerer(module, tokenizer)
    if labels and task == "text-classification":
        if not any(label.lower().startswith("entail") for label in module.config.label2id):
            raise SmartsubError(
                f"{source!r} has no class for entailment, so it cannot take labels."
            )
        task = "zero-shot-classification"
    return wrap(pipeline(task, module, tokenizer=tokenizer, device=device), labels, multi_label)  # type: ignore[call-overload]


def _import(name: str) -> Any:
    """From the working folder too, as `python -m` would."""
    sys.path.append("")
    try:
        return pkgutil.resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise SmartsubError(f"Could not import {name!r} as MODULE:FUNCTION ({error}).") from error
    finally:
        sys.path.pop()
