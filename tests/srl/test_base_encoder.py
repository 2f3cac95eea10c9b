"""Encoders as other people saved them."""

import pytest
import safetensors.torch
import spacy
import torch
from helpers import fit, sample_examples
from transformers import AutoTokenizer, DistilBertConfig, DistilBertModel

from spacy_smartsub import SmartsubError
from spacy_smartsub.pretrained import BASE_ENCODER
from spacy_smartsub.pretrained.hub import fetch_encoder


def save_small(folder, dtype=torch.float32):
    AutoTokenizer.from_pretrained(BASE_ENCODER).save_pretrained(folder)
    config = DistilBertConfig(dim=16, n_layers=1, n_heads=2, hidden_dim=16)
    DistilBertModel(config).to(dtype).save_pretrained(folder)
    return folder


def trained_on(folder):
    nlp = spacy.blank("en")
    model = {"tok2vec": {"name": str(folder)}, "hidden_width": 8}
    nlp.add_pipe("srl", config={"pretrained": None, "model": model})
    return fit(nlp, sample_examples(nlp, 2), 1)


def test_half_precision_loads_and_int8_names_what_it_cannot_run(tmp_path):
    nlp = trained_on(save_small(tmp_path, torch.float16))
    assert "srl" in nlp("Rats ran.").spans
    nlp.get_pipe("srl").configure(precision="int8")
    with pytest.raises(SmartsubError, match="int8"):
        nlp("Rats ran.")


def test_missing_weights_are_an_error(tmp_path):
    file = save_small(tmp_path) / "model.safetensors"
    kept = {k: v for k, v in safetensors.torch.load_file(file).items() if "ffn" not in k}
    safetensors.torch.save_file(kept, file, {"format": "pt"})
    with pytest.raises(SmartsubError, match="lacks 4 of its weights"):
        trained_on(tmp_path)


@pytest.mark.parametrize("part", ["tokeniser", "config"])
def test_the_default_weights_refuse_a_base_that_differs(part, tmp_path):
    tokenizer, module = fetch_encoder(BASE_ENCODER, {})
    if part == "config":
        module.config.hidden_act = "relu"
    else:
        tokenizer = AutoTokenizer.from_pretrained(BASE_ENCODER, do_lower_case=False)
    tokenizer.save_pretrained(tmp_path)
    module.save_pretrained(tmp_path)
    nlp = spacy.blank("en")
    nlp.add_pipe("srl", config={"base_encoder": str(tmp_path)})
    with pytest.raises(SmartsubError, match="differs"):
        nlp("Rats ran.")
