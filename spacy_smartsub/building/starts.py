"""The models that the stages start from. Both take over the head of the first model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.language import Language
from thinc.api import xp2torch

from ..corpus.formats.docbin import read_docbin
from ..neural import adapters
from ..neural.encoding import encode, find_transformer
from ..pretrained.base import load_base_encoder
from ..runtime.batching import batch_by_length
from ..srl.architecture import set_head
from ..srl.component import SemanticRoleLabeller
from ..text.sentences import Sentence

_FITTING_SENTENCES = 900
_RIDGE = 1e-3


def load_packed(
    folder: Path, *, keep_adapters: bool = False
) -> tuple[Language, SemanticRoleLabeller]:
    nlp = spacy.blank("en")
    srl: Any = nlp.add_pipe("srl", config={"domain": "general"})
    srl.load_packed(folder, keep_adapters=keep_adapters)
    return nlp, srl


def start_student(
    first: Path, corpus: Path, *, phrase_width: int
) -> tuple[Language, SemanticRoleLabeller]:
    """The first model, with every role of the gold corpora and a layer that learns phrases."""
    nlp, srl = load_packed(first)
    masc = read_docbin(corpus / "train" / "masc.spacy", nlp.vocab)
    srl.model.attrs["head_sizes"]["phrase_width"] = phrase_width
    for role in sorted({span.label_ for doc in masc for span in doc.spans["srl"]}):
        srl.add_label(role)
    old = srl.head
    set_head(srl.model, srl.schema, srl.model.attrs["head_sizes"]).take_over(old)
    return nlp, srl


@torch.no_grad()
def start_teacher(
    first: Path,
    corpus: Path,
    *,
    phrase_width: int,
    encoder: str,
    layers: int,
    frozen_layers: int,
    rank: int,
) -> tuple[Language, SemanticRoleLabeller]:
    """A larger encoder with fresh adapters.

    A least-squares map from its word vectors to the first model's lets that model's head read
    them from the first step, so the teacher need not learn the rolesets again.
    """
    nlp, srl = start_student(first, corpus, phrase_width=phrase_width)
    docs = list(read_docbin(corpus / "train" / "ewt.spacy", nlp.vocab))
    spread = docs[:: max(1, len(docs) // _FITTING_SENTENCES)]
    sentences = [Sentence.from_range(doc, 0, len(doc)) for doc in spread]
    wanted = _vectors(srl, sentences)
    layer = find_transformer(srl.model)
    load_base_encoder(layer, encoder, num_hidden_layers=layers)
    layer.attrs["name"] = encoder
    given = _vectors(srl, sentences)
    centred = given - given.mean(0)
    gram = centred.T @ centred
    gram += _RIDGE * gram.diagonal().mean() * torch.eye(len(gram)).to(gram)
    matrix = torch.linalg.solve(gram, centred.T @ wanted)
    offset = wanted.mean(0) - given.mean(0) @ matrix

    old = srl.head
    old.phrases = None
    for linear in old.input_layers():
        linear.bias.add_(linear.weight @ offset.float())
        linear.weight = torch.nn.Parameter(linear.weight @ matrix.T.float())
    sizes = srl.model.attrs["head_sizes"]
    sizes["input_width"] = given.shape[1]
    set_head(srl.model, srl.schema, sizes).take_over(old)
    module = layer.transformer
    adapters.attach(module, adapters.fresh_factors(module, rank=rank, frozen_layers=frozen_layers))
    return nlp, srl


def _vectors(srl: SemanticRoleLabeller, sentences: Sequence[Sentence]) -> torch.Tensor:
    batches = batch_by_length([len(sentence) for sentence in sentences])
    parts = [encode(srl.tok2vec, srl.vocab, [sentences[i] for i in b])[0] for b in batches]
    return torch.cat([xp2torch(part) for part in parts]).double()
