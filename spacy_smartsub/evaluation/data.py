"""The data that `smartsub evaluate` is given: annotated documents, CRAFT, or AMR graphs."""

from dataclasses import dataclass, field
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.annotated import read_annotated
from ..corpus.metadata import OnDrop, set_metadata
from ..errors import SmartsubError
from .amr import amr_probes, is_amr
from .craft import craft_probes, is_craft
from .prose import Probe


@dataclass
class Data:
    """probes: for a corpus that has no role spans, what it asks of each sentence."""

    docs: list[Doc]
    probes: list[Probe] = field(default_factory=list)


def read_data(
    path: Path, nlp: Language, *, target: str, split: str, every: int, on_drop: OnDrop
) -> Data:
    """split: of CRAFT. every: keep each n-th document."""
    if not (is_craft(path) or is_amr(path)):
        return Data(list(read_annotated(path, nlp, target=target, on_drop=on_drop))[::every])
    probes = list(craft_probes(path, split) if is_craft(path) else amr_probes(path))[::every]
    if not probes:
        raise SmartsubError(f"{path}: holds no sentence to score.")
    docs = [probe.make_doc(nlp) for probe in probes]
    for doc, probe in zip(docs, probes, strict=True):
        set_metadata(doc, family=probe.family)
    return Data(docs, probes)
