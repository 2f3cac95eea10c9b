"""Rounding to 8 bits, on the encoder whose few large channels make that hardest."""

import pytest
import spacy
import torch

from spacy_smartsub.neural import adapters, int8_encoder
from spacy_smartsub.neural.encoding import find_transformer
from spacy_smartsub.neural.int8_encoder import Int8Encoder
from spacy_smartsub.pretrained.hub import load_base_encoder
from spacy_smartsub.recipe.training.int8_training import frozen_in_int8

TEXT = "Mice that lack the receptor fail to clear the virus, and die within days."


@pytest.fixture
def layer():
    srl = spacy.blank("en").add_pipe("srl")
    srl.load()
    layer = find_transformer(srl.model)
    load_base_encoder(layer, "FacebookAI/roberta-base", num_hidden_layers=4)
    layer.transformer.eval()
    return layer


@torch.no_grad()
def test_balancing_halves_the_error(layer, monkeypatch):
    pieces = layer.tokenizer(TEXT, return_tensors="pt")
    exact = layer.transformer(**pieces).last_hidden_state

    def error():
        return (Int8Encoder(layer.transformer)(**pieces).last_hidden_state - exact).norm()

    balanced = error()
    monkeypatch.setattr(int8_encoder, "measure_inputs", lambda _: {})
    plain = error()
    assert 0 < balanced < plain / 2


def test_adapters_get_nearly_the_same_gradient_through_int8(layer):
    torch.manual_seed(0)
    encoder, pieces = layer.transformer, layer.tokenizer(TEXT, return_tensors="pt")
    adapters.attach(encoder, adapters.fresh_factors(encoder, rank=4, frozen_layers=1))
    learning = [p for p in encoder.parameters() if p.requires_grad]
    direction = torch.randn(pieces.input_ids.shape[1], encoder.config.hidden_size)

    def gradient():
        loss = (encoder(**pieces).last_hidden_state * direction).sum()
        return torch.cat([part.flatten() for part in torch.autograd.grad(loss, learning)])

    exact = gradient()
    with frozen_in_int8(encoder):
        rounded = gradient()
    assert not rounded.equal(exact) and torch.cosine_similarity(rounded, exact, 0) > 0.95
    assert gradient().equal(exact)
