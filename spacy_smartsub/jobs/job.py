"""What to run on each document, in a form that can be sent to a worker."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..api import load
from ..corpus.formats.jsonl import Item
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..explainer.component import Explainer
from ..runtime.batching import batch_in_order
from ..srl.component import SemanticRoleLabeller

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

    def load(self) -> Language:
        if self.gpu_id >= 0:
            try:
                spacy.require_gpu(self.gpu_id)
            except ValueError as error:
                raise SmartsubError(f"--gpu-id {self.gpu_id}: {error}") from error
        nlp = load(self.model)
        for pipe in (pipe for _, pipe in nlp.pipeline if isinstance(pipe, SemanticRoleLabeller)):
            pipe.configure(**self.srl)
            _ = pipe.head  # A missing base encoder is no document's fault.
        own = [name for name, pipe in nlp.pipeline if isinstance(pipe, Explainer)]
        if own and self.methods == () and not self.explainer:
            for explainer in explainers(nlp):
                explainer.check()
            return nlp
        saved = dict(nlp.get_pipe_config(own[0])) if own else {}
        saved.pop("factory", None)
        old: list[Any] = [nlp.remove_pipe(name)[1] for name in own]
        if self.methods is not None:
            for i, method in enumerate(
                dict.fromkeys(self.methods) or [saved.get("method", "smart")]
            ):
                config = {**saved, "on_demand": False, **self.explainer, "method": method}
                config.setdefault("base_encoder", self.srl.get("base_encoder"))
                name = "smartsub_explainer" + (f"_{method}" if i else "")
                new: Any = nlp.add_pipe("smartsub_explainer", name, config=config)
                if old and "candidates" not in self.explainer:
                    new.source.table, new.source.spare = old[0].source.table, old[0].source.spare
                new.check()
        return nlp


def explainers(nlp: Language) -> list[Explainer]:
    return [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Explainer)]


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
    return len(item.content if isinstance(item.content, str) else item.content["text"])
