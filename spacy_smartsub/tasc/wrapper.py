"""The Thinc model for spaCy's `textcat`, and what can be read off a trained one."""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
import safetensors.torch
import srsly
import torch
from spacy.language import Language
from spacy.tokens import Doc
from thinc.api import Model, PyTorchShim, get_torch_default_device, torch2xp, xp2torch

from ..errors import SmartsubError, check_format
from ..pretrained.hub import fetch_encoder
from .classifier import ATTENTIONS, ENCODERS, SCALINGS, Classifier, Spec

FORMAT = 2
# A pretrained transformer takes this share of the optimiser's rate.
_TRANSFORMER_RATE = 0.05
# The spread of GloVe, for which the method's starting values and rate were chosen.
_EMBEDDING_SPREAD = 0.4


class _Shim(PyTorchShim):
    """Holds the classifier, whose sizes are known only once it is initialised or loaded."""

    def finish_update(self, optimizer: Any) -> None:
        def step(key: tuple[int, str], weights: Any, gradient: Any) -> Any:
            slow = self._model.spec.transformer is not None and key[1].startswith("encoder.")
            return optimizer(key, weights, gradient, lr_scale=_TRANSFORMER_RATE if slow else 1.0)

        # Thinc needs a dense gradient. It then zeroes this one, and later steps add to it in place.
        if (u := self._model.u.weight).grad is not None:
            u.grad = u.grad.to_dense()
        super().finish_update(step)  # type: ignore[arg-type]

    def to_bytes(self) -> bytes:
        state: dict[str, Any] = {"format": FORMAT}
        if (network := self._model) is not None:
            weights = {name: tensor.cpu().clone() for name, tensor in network.state_dict().items()}
            state["spec"] = srsly.json_dumps(asdict(network.spec))
            state |= {"words": list(network.words), "weights": safetensors.torch.save(weights)}
        return srsly.msgpack_dumps(state)

    def from_bytes(self, data: bytes) -> "_Shim":
        state: Any = srsly.msgpack_loads(data)
        check_format(state.get("format"), FORMAT, "TaSc model")
        if "spec" in state:
            spec: Any = srsly.json_loads(state["spec"])
            self._model = Classifier(Spec(**spec)).to(get_torch_default_device())
            self._model.words = {word: i for i, word in enumerate(state["words"], 1)}
            self._model.load_state_dict(safetensors.torch.load(state["weights"]))
        return self


def build_tasc(
    *,
    embeddings: str | None,
    initial_score: float,
    n_classes: int | None,
    exclusive_classes: bool,
    **sizes: Any,
) -> Model:
    for name, choices in (("scaling", SCALINGS), ("attention", ATTENTIONS), ("encoder", ENCODERS)):
        if sizes[name] not in choices:
            raise SmartsubError(
                f"Unknown {name} {sizes[name]!r}. Choose from {', '.join(choices)}."
            )
    if sizes["encoder"] == "transformer" and embeddings is None:
        raise SmartsubError("encoder = 'transformer' needs `embeddings` to name the transformer.")
    return Model(
        "tasc",
        _forward,
        init=_initialize,
        shims=[_Shim(None)],
        dims={"nO": n_classes},
        attrs={
            "embeddings": embeddings,
            "initial_score": initial_score,
            "sizes": sizes,
            "multi_label": not exclusive_classes,
        },
    )


def _initialize(model: Model, X: Any = None, Y: Any = None) -> None:
    if Y is not None and not model.has_dim("nO"):
        model.set_dim("nO", Y.shape[1])
    sizes = {**model.attrs["sizes"], "n_classes": model.get_dim("nO"), "leading_space": True}
    sizes["multi_label"] = model.attrs["multi_label"]
    if model.attrs["embeddings"] is None:
        network = Classifier(Spec(**sizes))
    else:
        tokenizer, module = fetch_encoder(model.attrs["embeddings"])
        table = module.get_input_embeddings().weight.detach()
        whole = sizes["encoder"] == "transformer"
        sizes |= {"n_pieces": len(table), "embedding_width": table.shape[1]}
        sizes["transformer"] = module.config.to_dict() if whole else None
        network = Classifier(Spec(tokenizer=tokenizer.backend_tokenizer.to_str(), **sizes))
        network.embeddings.weight.copy_(table * _EMBEDDING_SPREAD / table.std())
        if whole:
            network.encoder.load_state_dict(module.state_dict())
    if model.attrs["initial_score"]:
        network.start_scores_at(model.attrs["initial_score"])
    model.shims[0]._model = network.to(get_torch_default_device())


def _forward(model: Model, docs: Sequence[Doc], is_train: bool) -> tuple[Any, Callable]:
    with torch.set_grad_enabled(is_train):
        logits = get_network(model).train(is_train)([_words(doc) for doc in docs])

    def backprop(gradient: Any) -> list[Doc]:
        # textcat passes probabilities minus truth, which is cross-entropy's gradient at the logits.
        if not get_network(model).spec.multi_label:
            _require_one_class(xp2torch(gradient))
        logits.backward(xp2torch(gradient).to(logits))
        return list(docs)

    final = logits.detach()
    return torch2xp(
        final.sigmoid() if get_network(model).spec.multi_label else final.softmax(-1)
    ), backprop


def _require_one_class(gradient: torch.Tensor) -> None:
    """A softmax sums to 1, so the gradient sums to 0 only for a text with one class."""
    if (gradient.sum(-1).abs() > 0.999).any():
        raise SmartsubError(
            "A training text has no class or several, and this TaSc model picks one. For "
            "textcat_multilabel, set `exclusive_classes = false` in the model's config."
        )


def _words(doc: Doc) -> list[str]:
    return [token.lower_ for token in doc if not token.is_space]


def is_tasc(model: Model) -> bool:
    return model.name == "tasc"


def get_network(model: Model) -> Classifier:
    if not is_tasc(model) or model.shims[0]._model is None:
        raise SmartsubError("This needs a trained textcat built on spacy-smartsub.TaSc.v1.")
    return model.shims[0]._model


def rank_words(model: Model, doc: Doc) -> dict[str, np.ndarray]:
    """alpha; the gradient of the predicted class's logit with respect to it; and their product."""
    network, words = get_network(model).eval(), _words(doc)
    with torch.no_grad():
        alpha, scaled = network.attend([words])
    with torch.enable_grad():
        logits = network.classify(alpha.requires_grad_(), scaled)
        (gradient,) = torch.autograd.grad(logits.max(), alpha)
    rankings = {"alpha": alpha, "grad": gradient, "alpha_grad": alpha * gradient}
    return {
        name: tensor.detach()[0, : len(words)].cpu().numpy() for name, tensor in rankings.items()
    }


@torch.no_grad()
def word_scores(nlp: Language, name: str = "textcat") -> list[tuple[str, float]]:
    """Each word met in training with its learned score s, from most positive to most negative."""
    if name not in nlp.component_names or not hasattr(nlp.get_pipe(name), "model"):
        raise SmartsubError(f"The pipeline has no model named {name!r}: {nlp.component_names}.")
    network = get_network(nlp.get_pipe(name).model).eval()  # type: ignore[attr-defined]
    if network.spec.scaling == "none":
        raise SmartsubError("A model with scaling = 'none' learns no word scores.")
    words = list(network.words)
    scores = network.embed(words)[1].tolist() if words else []
    return sorted(zip(words, scores, strict=True), key=lambda pair: -pair[1])
