"""What to run on each document, in a form that can be sent to a worker."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.formats.jsonl import Item
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..explainer.pipe import Explainer
from ..explainer.predictors.kinds import gold_reader
from ..inputs.reading import InputOptions, read_items
from ..runtime.batching import batch_in_order
from ..runtime.process import making_lasting_objects
from ..srl.component import SemanticRoleLabeller
from .loading import load

_BATCH_CHARACTERS = 4000


@dataclass(frozen=True)
class Job:
    """methods: one explainer each; () keeps the pipeline's own method; None explains nothing.

    srl, explainer: the settings that differ from the pipeline's.
    """

    model: str = "biomedical"
    methods: Sequence[str] | None = ()
    srl: dict[str, Any] = field(default_factory=dict)
    explainer: dict[str, Any] = field(default_factory=dict)
    gpu_id: int = -1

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
        nlp = load(self.model)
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
    nlp = Job(model, None, dict(settings), gpu_id=gpu_id).load()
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


def read_for(nlp: Language, path: Path, options: InputOptions) -> Iterator[Item]:
    """The documents of a file or folder, with the gold that the pipeline's target needs."""
    target = next((explainer.target for explainer in explainers(nlp)), None)
    gold = gold_reader(nlp, target) if target else None
    return read_items(path, options, target=target or "srl", gold=gold)


def make_doc(nlp: Language, item: Item) -> Doc:
    record = item.record()
    with item.located():
        return record_to_doc(record, nlp, target=next((e.target for e in explainers(nlp)), "srl"))


def process(nlp: Language, items: Iterable[Item]) -> Iterator[tuple[Item, Doc | SmartsubError]]:
    """Each item's Doc, or the reason why it has none."""
    for batch in batch_in_order(items, _size, _BATCH_CHARACTERS):
        try:
            docs = list(nlp.pipe([make_doc(nlp, item) for item in batch]))
        except Exception:
            yield from ((item, _process_alone(nlp, item)) for item in batch)
        else:
            yield from zip(batch, docs, strict=True)


def _process_alone(nlp: Language, item: Item) -> Doc | SmartsubError:
    try:
        doc = make_doc(nlp, item)
        with item.located():
            return nlp(doc)
    except SmartsubError as error:
        return error
    except Exception as error:  # Any component may fail on one document.
        return SmartsubError(f"{item.where}: {type(error).__name__}: {error}")


def _size(item: Item) -> int:
    return len(item.content if isinstance(item.content, str) else item.content.get("text") or "")
