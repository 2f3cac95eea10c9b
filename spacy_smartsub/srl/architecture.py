"""The Thinc model: a `tok2vec` sublayer, and a head that is built once the labels are known."""

from collections.abc import Callable
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim

from ..migrations import upgrade_head_sizes
from .labels import Labels
from .network import Head


def build_srl(
    tok2vec: Model,
    *,
    hidden_width: int,
    depth: int,
    dropout: float,
    word_dropout: float,
    bfloat16: bool,
    phrase_width: int,
) -> Model:
    sizes = {"hidden_width": hidden_width, "depth": depth, "dropout": dropout}
    sizes["phrase_width"] = phrase_width
    return Model(
        "srl",
        _forward,
        layers=[tok2vec],
        refs={"tok2vec": tok2vec},
        attrs={
            "head_sizes": upgrade_head_sizes(sizes),
            "word_dropout": word_dropout,
            "bfloat16": bfloat16,
        },
    )


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Any, Callable]:
    """Word vectors. The pipe runs the head on them, once for each predicate."""
    return model.get_ref("tok2vec")(docs, is_train)


def get_head(model: Model) -> Head | None:
    return model.shims[0]._model if model.shims else None


def set_head(model: Model, labels: Labels, sizes: dict[str, Any]) -> Head:
    head = Head(
        n_argument_tags=len(labels.argument_tags),
        n_word_classes=len(labels.word_classes),
        n_senses=len(labels.senses),
        **sizes,
    )
    model.shims[:] = [PyTorchShim(head)]
    return head
