"""One training step of the `srl` model."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model, set_dropout_rate, torch2xp, xp2torch

from ..errors import SmartsubError
from ..neural.encoding import encode, find_listeners, find_transformer
from ..neural.modes import fast_training
from ..runtime.batching import batch_by_length
from ..text.sentences import Sentence
from .labels import Labels
from .loss import compute_loss
from .network import Head
from .targets import Targets, make_targets

# A fresh head needs far larger steps than a pretrained transformer can bear.
_HEAD_RATE = 8.0
_GROUP_PIECES = 900
_UNKNOWN_WORD = "\N{SNOWMAN WITHOUT SNOW}"


def listen(model: Model, docs: list[Doc], *, is_train: bool) -> tuple[list[Any], Callable]:
    """The vectors that a shared encoder left for these Docs."""
    vectors, backprop = model(docs, is_train)
    for doc, rows in zip(docs, vectors, strict=True):
        if not rows.any() and any(char.isalnum() for char in doc.text):
            raise SmartsubError(
                "srl listens to a shared encoder that has not run on this Doc. Enable the "
                "transformer or tok2vec component, and put it before srl and doc_cleaner after."
            )
    return vectors, backprop


def update_model(
    model: Model, head: Head, labels: Labels, examples: list[Example], *, drop: float
) -> float:
    """Accumulate gradients. RETURNS: the loss."""
    nested = [make_targets(example, labels) for example in examples]
    batch = [targets for per_doc in nested for targets in per_doc]
    if not batch:
        return 0.0
    set_dropout_rate(model, drop)
    if find_listeners(model):
        return _backpropagate(head, labels, batch, *_listen_to_sentences(model, examples, nested))
    return _backpropagate(head, labels, *_encode_in_groups(model, batch))


def _backpropagate(
    head: Head,
    labels: Labels,
    batch: list[Targets],
    vectors: Any,
    backprop: Callable,
) -> float:
    inputs = xp2torch(vectors, requires_grad=True)
    head.train()
    loss = compute_loss(head, labels, inputs, batch)
    loss.backward()
    assert inputs.grad is not None
    backprop(torch2xp(inputs.grad.contiguous()))
    return float(loss.detach())


def _encode_in_groups(model: Model, batch: list[Targets]) -> tuple[list[Targets], Any, Callable]:
    """Sentences of equally many words differ much in word pieces, and padding is wasted work.

    RETURNS: the batch in its new order, its vectors, and their backprop.
    """
    sentences = [drop_words(targets, model.attrs["word_dropout"]) for targets in batch]
    groups = [list(range(len(batch)))]
    layer, vocab = find_transformer(model), batch[0].sentence.doc.vocab
    if layer is not None and layer.transformer.device.type == "cpu":
        pieces = layer.tokenizer([" ".join(s.words) for s in sentences], verbose=False)["input_ids"]
        groups = list(batch_by_length([len(ids) for ids in pieces], size=_GROUP_PIECES))
    tuning: AbstractContextManager[None] = nullcontext()
    if layer is not None:
        # Tuning the word table gains little, and would double the stored difference.
        layer.transformer.get_input_embeddings().requires_grad_(False)
        tuning = fast_training(layer.transformer, bfloat16=model.attrs["bfloat16"])
    with tuning:
        parts = [
            encode(model.get_ref("tok2vec"), vocab, [sentences[i] for i in group], is_train=True)
            for group in groups
        ]

    def backprop(gradient: Any) -> None:
        start = 0
        for vectors, backprop_group in parts:
            backprop_group(gradient[start : start + len(vectors)])
            start += len(vectors)

    ordered = [batch[i] for group in groups for i in group]
    return ordered, model.ops.xp.concatenate([vectors for vectors, _ in parts]), backprop


def _listen_to_sentences(
    model: Model, examples: list[Example], nested: list[list[Targets]]
) -> tuple[Any, Callable]:
    """A listener must get the encoder's exact batch, so sentences are cut out afterwards."""
    outputs, backprop = listen(model, [example.predicted for example in examples], is_train=True)
    rows = [[i for targets in per_doc for i in targets.sentence.indices] for per_doc in nested]

    def backprop_rows(gradient: Any) -> None:
        gradients, start = [model.ops.alloc2f(*output.shape) for output in outputs], 0
        for whole, indices in zip(gradients, rows, strict=True):
            if indices:
                whole[indices] = gradient[start : start + len(indices)]
                start += len(indices)
        backprop(gradients)

    pieces = [output[indices] for output, indices in zip(outputs, rows, strict=True) if indices]
    return model.ops.xp.concatenate(pieces), backprop_rows


def drop_words(targets: Targets, rate: float) -> Sentence:
    """Hide some words, so that the model learns the grammar and not the few source sentences."""
    sentence = targets.sentence
    if targets.soft is not None:
        return sentence  # The other model saw every word.
    hidden = (np.random.random(len(sentence)) < rate) & (targets.predicate_tags <= 0)
    words = list(sentence.words)
    spaces = list(sentence.spaces)
    for i in np.flatnonzero(hidden).tolist():
        if len(words[i]) > 4:
            words[i] = _UNKNOWN_WORD
            spaces[max(i - 1, 0)] = spaces[i] = True
    return replace(sentence, words=tuple(words), spaces=tuple(spaces))


def finish_update(model: Model, optimizer: Any) -> None:
    tok2vec = model.get_ref("tok2vec")
    tok2vec.finish_update(optimizer)
    on_transformer = any("transformer" in node.name for node in tok2vec.walk())
    for shim in model.shims:
        shim.finish_update(partial(optimizer, lr_scale=_HEAD_RATE if on_transformer else 1.0))
