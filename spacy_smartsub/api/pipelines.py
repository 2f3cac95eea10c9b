"""Loading a pipeline as a command's flags describe it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import spacy
from spacy.language import Language

from ..errors import SmartsubError
from ..explainer.pipe import Explainer
from ..pretrained import FUNCTION, HUGGING_FACE
from ..runtime.process import making_lasting_objects
from ..srl.component import SemanticRoleLabeller
from .loading import load


@dataclass(frozen=True)
class PipelineSpec:
    """Plain data, so that a worker process can load the same pipeline.

    methods: one explainer each; () keeps the pipeline's own method; None explains nothing.
    srl, explainer: the settings that differ from the pipeline's.
    """

    model: str = "biomedical"
    methods: Sequence[str] | None = ()
    srl: dict[str, Any] = field(default_factory=dict)
    explainer: dict[str, Any] = field(default_factory=dict)
    gpu_id: int = -1
    # The settings of a model that is no spaCy component.
    external: dict[str, Any] = field(default_factory=dict)

    @property
    def changes(self) -> dict[str, Any]:
        """The explainer's own, with the base encoder that it shares with srl."""
        # Substitutes are chosen with the default model, and `accurate` has another base.
        is_shared = "base_encoder" in self.srl and self.model != "accurate"
        base = {"base_encoder": self.srl["base_encoder"]} if is_shared else {}
        return {**base, **self.explainer}

    @making_lasting_objects()
    def load_models(self) -> Language:
        """The pipeline on its device, with its explainers as they were saved."""
        use_gpu(self.gpu_id)
        if self.external and not self.model.startswith((HUGGING_FACE, FUNCTION)):
            raise SmartsubError("--class and --threshold are for a model named as hf: or py:.")
        config = {f"components.hf.{key}": value for key, value in self.external.items()}
        nlp = load(self.model, config=config)
        configure_labellers(nlp, self.srl)
        return nlp

    def load(self) -> Language:
        nlp = self.load_models()
        if self.methods is None:
            for explainer in explainers(nlp):
                nlp.remove_pipe(explainer.name)
        else:
            set_explainers(nlp, self.methods, self.changes)
        return nlp


def labellers(nlp: Language) -> list[SemanticRoleLabeller]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SemanticRoleLabeller)]


def use_gpu(gpu_id: int) -> None:
    """A negative number leaves the CPU in use."""
    if gpu_id >= 0:
        try:
            spacy.require_gpu(gpu_id)
        except ValueError as error:
            raise SmartsubError(f"--gpu-id {gpu_id}: {error}") from error


def load_labeller(model: str, settings: Mapping[str, Any], gpu_id: int = -1) -> Language:
    """A pipeline that has an srl, without its explainers."""
    nlp = PipelineSpec(model, None, dict(settings), gpu_id=gpu_id).load()
    if not labellers(nlp):
        raise SmartsubError(f"The pipeline {model!r} has no srl component: {nlp.pipe_names}.")
    return nlp


def configure_labellers(nlp: Language, settings: Mapping[str, Any]) -> None:
    for pipe in labellers(nlp):
        pipe.configure(**settings)
        pipe.load()  # Now, or a missing base encoder would be blamed on each document.


def set_explainers(nlp: Language, methods: Sequence[str], changes: Mapping[str, Any]) -> None:
    """Rebuild each explainer with the changes; or with `methods`, the first one for each."""
    old: list[Explainer | None] = [*explainers(nlp)] or [None]
    if methods:
        first = old[0].name if old[0] else "smartsub_explainer"
        plans = [
            (old[0], f"{first}_{method}" if i else first, {"method": method})
            for i, method in enumerate(dict.fromkeys(methods))
        ]
    else:
        plans = [(model, model.name if model else "smartsub_explainer", {}) for model in old]
    configs = [dict(nlp.get_pipe_config(model.name)) if model else {} for model, _, _ in plans]
    for explainer in filter(None, old):
        nlp.remove_pipe(explainer.name)
    for (model, name, method), saved in zip(plans, configs, strict=True):
        saved.pop("factory", None)
        config = {**saved, "on_demand": False, **changes, **method}
        new: Any = nlp.add_pipe("smartsub_explainer", name, config=config)
        if model is not None and "candidates" not in changes:
            new.share_source(model)
        new.check()


def explainers(nlp: Language) -> list[Explainer]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Explainer)]
