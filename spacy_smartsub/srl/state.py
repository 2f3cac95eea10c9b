"""The state of an `srl` model: made for training, saved, and loaded."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import safetensors.torch
import torch
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import SmartsubError, check_format
from ..migrations import upgrade_head, upgrade_head_sizes
from ..neural import adapters
from ..neural.encoding import find_listeners, find_transformer
from ..pretrained import REVISIONS, packing
from ..pretrained.hub import check_signature, fetch_encoder, load_base_encoder, signature
from ..storage.serialization import Parts
from .architecture import get_head, set_head
from .labels import Labels

FORMAT = 3
_UNLEARNED = -2.0


def initialize_model(model: Model, labels: Labels, docs: Sequence[Doc]) -> None:
    tok2vec = model.get_ref("tok2vec")
    transformer = find_transformer(tok2vec)
    if transformer is not None and not transformer.attrs["has_transformer"]:
        load_base_encoder(transformer, transformer.attrs["name"])
    tok2vec.initialize(X=list(docs))
    listeners = find_listeners(tok2vec)
    width = listeners[0].get_dim("nO") if listeners else tok2vec.predict(list(docs))[0].shape[1]
    model.attrs["head_sizes"]["input_width"] = int(width)
    set_head(model, labels, model.attrs["head_sizes"])


def grow_head(model: Model, labels: Labels) -> None:
    old = get_head(model)
    assert old is not None
    head = set_head(model, labels, model.attrs["head_sizes"])
    # A new role must win nowhere until it is learned.
    head.argument_tags.weight.data.zero_()
    head.argument_tags.bias.data.fill_(_UNLEARNED)
    head.take_over(old)


def describe(model: Model, labels: Labels) -> dict[str, object]:
    return {"format": FORMAT, "head": model.attrs["head_sizes"], "labels": labels.to_dict()}


def save_parts(model: Model, labels: Labels) -> dict[str, bytes]:
    head = get_head(model)
    cfg = {**describe(model, labels), "trained": head is not None}
    parts = {"cfg.json": json.dumps(cfg).encode()}
    if head is not None:
        weights = {name: tensor.cpu().clone() for name, tensor in head.state_dict().items()}
        parts["head.safetensors"] = safetensors.torch.save(weights)
        parts["encoder.bin"] = model.get_ref("tok2vec").to_bytes()
    return parts


def load_parts(model: Model, parts: Parts) -> Labels:
    with parts.open("cfg.json") as data:
        cfg = json.loads(data)
        check_format(cfg.get("format"), FORMAT, f"{parts.where}/cfg.json")
        labels, trained, sizes = Labels.from_dict(cfg["labels"]), cfg["trained"], cfg["head"]
    if trained:
        with parts.open("encoder.bin") as data:
            model.get_ref("tok2vec").from_bytes(data)
        with parts.open("head.safetensors") as data:
            _load_head(model, labels, sizes, safetensors.torch.load(data))
    return labels


def _load_head(
    model: Model, labels: Labels, sizes: Mapping[str, Any], weights: Mapping[str, torch.Tensor]
) -> None:
    model.attrs["head_sizes"] = upgrade_head_sizes(sizes)
    # Seeded, so that layers which the saved head lacks are the same in every process.
    with torch.random.fork_rng(devices=[]):
        torch.default_generator.manual_seed(0)
        head = set_head(model, labels, model.attrs["head_sizes"])
    head.load_state_dict(upgrade_head(weights, head.state_dict()))


def load_pretrained(
    model: Model, folder: Path, base_encoder: str | None, *, keep_adapters: bool = False
) -> Labels:
    """Fetch the base encoder, and add what this project learned.

    keep_adapters: leave them apart from the frozen encoder, to train them further.
    """
    layer = find_transformer(model.get_ref("tok2vec"))
    if layer is None:
        raise SmartsubError(
            "The pretrained srl weights fit only the default encoder, and this component has a "
            "CNN or a listener. Set `pretrained = null` and train it."
        )
    package = packing.unpack(folder)
    base = package.cfg["encoder"]
    configured = layer.attrs["name"]
    name = base_encoder or (base["name"] if configured in REVISIONS else configured)
    try:
        load_base_encoder(layer, name, num_hidden_layers=base["layers"])
        check_signature(layer.tokenizer, layer.transformer, base["signature"], name)
    except SmartsubError as error:
        if name == base["name"]:
            raise
        raise SmartsubError(f"These srl weights need {base['name']!r}. {error}") from error
    layer.attrs["name"] = base["name"]
    package.add_changes(layer.transformer)
    if keep_adapters and package.factors:
        adapters.attach(layer.transformer, package.factors)
    else:
        adapters.merge(layer.transformer, package.factors)
    labels = Labels.from_dict(package.cfg["labels"])
    _load_head(model, labels, package.cfg["head"], package.head)
    return labels


def pack_pretrained(model: Model, labels: Labels, folder: Path, *, bits: int) -> None:
    """Write a trained model as its difference to the base encoder that it started from."""
    layer, head = find_transformer(model.get_ref("tok2vec")), get_head(model)
    if layer is None or head is None:
        raise SmartsubError("Only a trained srl with a transformer of its own can be packed.")
    name, layers = layer.attrs["name"], layer.transformer.config.num_hidden_layers
    tokenizer, base = fetch_encoder(name, {"num_hidden_layers": layers})
    factors, changes = adapters.attached_factors(layer.transformer), {}
    if not factors:
        start = base.state_dict()
        changes = {
            key: new.cpu() - start[key] for key, new in layer.transformer.state_dict().items()
        }
        changes = {key: change for key, change in changes.items() if change.any()}
    encoder = {"name": name, "layers": layers, "signature": signature(tokenizer, base)}
    cfg = {**describe(model, labels), "encoder": encoder}
    packing.pack(folder, packing.Package(cfg, head.state_dict(), changes, factors), bits=bits)
