"""The models that the stages start from. Each takes over the head of an earlier model."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import spacy
import torch
from spacy.language import Language
from thinc.api import xp2torch
from torch import Tensor, nn

from ...corpus.formats.docbin import read_docbin
from ...neural import adapters
from ...neural.encoding import encode, find_transformer
from ...pretrained.hub import load_base_encoder
from ...runtime.batching import batch_by_length
from ...srl.architecture import set_head
from ...srl.batch import Batch
from ...srl.component import SemanticRoleLabeller
from ...srl.network import Head, Phrases
from ...text.sentences import Sentence

_FITTING_SENTENCES = 900
_RIDGE = 1e-3


def load_packed(
    folder: Path, *, keep_adapters: bool = False
) -> tuple[Language, SemanticRoleLabeller]:
    nlp = spacy.blank("en")
    srl: Any = nlp.add_pipe("srl", config={"domain": "general"})
    srl.load_packed(folder, keep_adapters=keep_adapters)
    return nlp, srl


@torch.no_grad()
def start_teacher(
    small: Path, corpus: Path, *, encoder: str, layers: int, frozen_layers: int, rank: int
) -> tuple[Language, SemanticRoleLabeller]:
    """A larger encoder with fresh adapters, under the head of the model in `small`.

    Least-squares maps from the new word vectors to the old ones let that head read them from the
    first step, so the teacher need not learn the rolesets again.
    """
    nlp, srl = load_packed(small)
    docs = list(read_docbin(corpus / "train" / "ewt.spacy", nlp.vocab))
    spread = docs[:: max(1, len(docs) // _FITTING_SENTENCES)]
    sentences = [Sentence.from_range(doc, 0, len(doc)) for doc in spread]
    old = srl.head.eval()
    plain, in_context = _vectors(srl, sentences, old)
    layer = find_transformer(srl.model)
    load_base_encoder(layer, encoder, num_hidden_layers=layers)
    layer.attrs["name"] = encoder
    given = _vectors(srl, sentences)[0]

    matrix, offset = _fit(given, in_context)
    for linear in old.input_layers():
        linear.bias.add_(linear.weight @ offset)
        linear.weight = nn.Parameter(linear.weight @ matrix)
    fresh = Phrases(given.shape[1], old.phrases.shapes.embedding_dim).to(given)
    norm, reader = fresh.word
    reader.weight.data, reader.bias.data = _fit(norm(given), old.phrases.word(plain))
    old.phrases.word, old.phrases.context = fresh.word, fresh.context
    sizes = srl.model.attrs["head_sizes"]
    sizes["input_width"] = given.shape[1]
    set_head(srl.model, srl.schema, sizes).take_over(old)
    module = layer.transformer
    adapters.attach(module, adapters.fresh_factors(module, rank=rank, frozen_layers=frozen_layers))
    return nlp, srl


def _fit(given: Tensor, wanted: Tensor) -> tuple[Tensor, Tensor]:
    """RETURNS: the weight and bias of the linear layer that comes closest."""
    centred = (given - given.mean(0)).double()
    gram = centred.T @ centred
    gram += _RIDGE * gram.diagonal().mean() * torch.eye(len(gram)).to(gram)
    weight = torch.linalg.solve(gram, centred.T @ wanted.double()).T.float().contiguous()
    return weight, wanted.mean(0) - weight @ given.mean(0)


def _vectors(
    srl: SemanticRoleLabeller, sentences: Sequence[Sentence], head: Head | None = None
) -> tuple[Tensor, Tensor]:
    """RETURNS: the encoder's word vectors, and the same with the context that `head` adds."""
    plain, in_context = [], []
    for numbers in batch_by_length([len(sentence) for sentence in sentences]):
        some = [sentences[i] for i in numbers]
        plain.append(xp2torch(encode(srl.tok2vec, srl.vocab, some)[0]))
        if head is not None:
            batch = Batch(head, srl.schema, plain[-1], some)
            in_context.append(batch.vectors[batch.filled])
    return torch.cat(plain), torch.cat(in_context or plain)
