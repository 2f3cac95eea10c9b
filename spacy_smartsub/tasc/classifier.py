"""The attention classifier of Chrysostomou and Aletras (ACL 2021).

It pools c = sum_i alpha_i * s_i * h_i and applies one linear layer. h_i is the encoder's state,
and s_i a learned score of the word's context-free embedding e_i, applied after the softmax.
"""

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

import torch
from tokenizers import Tokenizer
from torch import Tensor, nn

from ..neural.modes import fast_training
from .word_readers import WIDTH, make_encoder

SCALINGS = ("none", "linear", "feature", "conv")
ATTENTIONS = ("tanh", "dot")
ENCODERS = ("lstm", "gru", "cnn", "mlp", "transformer")
# A word that is padded out. No tokeniser keeps this whole, so users cannot type it.
PAD = "<| pad |>"

_WINDOW = 500
_DROPOUT = 0.3
# How often training hides a word's identity from u, so that unknown words get a score too.
_UNKNOWN_RATE = 0.05
# Given to every embedding, so that one value of u means the same score for every word.
_EMBEDDING_SUM = 8.0


@dataclass(frozen=True)
class Spec:
    scaling: str
    attention: str
    encoder: str
    n_classes: int
    embedding_width: int
    max_words: int
    # The pretrained tokeniser and the transformer's configuration, if there are any.
    tokenizer: str | None = None
    n_pieces: int = 0
    transformer: dict[str, Any] | None = None
    # Format 1 had neither: a sigmoid for each class, and the space that RoBERTa's pieces carry.
    multi_label: bool = False
    leading_space: bool = False


class Classifier(nn.Module):
    """`words` maps each word type met in training to its row of u; row 0 is the unknown word."""

    def __init__(self, spec: Spec) -> None:
        super().__init__()
        self.spec = spec
        self.words: dict[str, int] = {}
        self._pieces: dict[str, list[int]] = {}
        self.tokenizer = Tokenizer.from_str(spec.tokenizer) if spec.tokenizer else None
        if self.tokenizer is not None:
            self.tokenizer.no_padding()
            self.tokenizer.no_truncation()
        self.embeddings = nn.EmbeddingBag(spec.n_pieces or spec.max_words, spec.embedding_width)
        self.embeddings.requires_grad_(self.tokenizer is None)
        width = WIDTH
        self.encoder: Any
        if spec.transformer is not None:
            from transformers import AutoConfig, AutoModel

            self.encoder = AutoModel.from_config(AutoConfig.for_model(**spec.transformer))
            self.encoder.get_input_embeddings().requires_grad_(False)
            width = self.encoder.config.hidden_size
        else:
            self.encoder = make_encoder(spec.encoder, spec.embedding_width)
        self.dropout = nn.Dropout(_DROPOUT)
        self.project = nn.Linear(width, width // 2)
        self.query = nn.Linear(width // 2 if spec.attention == "tanh" else width, 1, bias=False)
        # Sparse gradients: a new dense one at each step fragments glibc's heap without bound.
        self.u = nn.Embedding(
            spec.max_words, spec.embedding_width if spec.scaling == "feature" else 1, sparse=True
        )
        nn.init.uniform_(self.u.weight, -(spec.max_words**-0.5), spec.max_words**-0.5)
        # A convolution of width 1 is a linear layer on each word.
        self.channels = nn.Linear(spec.embedding_width, 15)
        self.output = nn.Linear(width, spec.n_classes)

    @torch.no_grad()
    def start_scores_at(self, score: float) -> None:
        """Move a fresh model's s from about 0 to about `score`, for every word."""
        if self.spec.scaling == "conv":
            self.channels.bias.fill_(score / len(self.channels.bias))
        elif self.spec.scaling != "none":
            table = self.embeddings.weight
            table += _EMBEDDING_SUM / table.shape[1] - table.mean(dim=1, keepdim=True)
            self.u.weight += score / _EMBEDDING_SUM

    @property
    def device(self) -> torch.device:
        return self.output.weight.device

    def forward(self, texts: Sequence[Sequence[str]]) -> Tensor:
        """RETURNS: (n_texts, n_classes) logits."""
        return self.classify(*self.attend(texts))

    def classify(self, alpha: Tensor, scaled: Tensor) -> Tensor:
        return self.output((alpha[..., None] * scaled).sum(dim=1))

    def attend(self, texts: Sequence[Sequence[str]]) -> tuple[Tensor, Tensor]:
        """RETURNS: alpha (n_texts, n_words), and s * h (n_texts, n_words, width)."""
        longest = max(1, *map(len, texts))
        words = [word for text in texts for word in (*text, *[PAD] * (longest - len(text)))]
        shape = (len(texts), longest)
        present = torch.tensor([word != PAD for word in words], device=self.device).view(shape)
        embeddings, scores = self.embed(words)
        if self.spec.transformer is not None:
            states = self._transform(texts, longest)
        else:
            lengths = torch.tensor([len(text) for text in texts])
            inputs = self.dropout(embeddings.view(*shape, -1)) * present[..., None]
            states = self.encoder(inputs, lengths)
        if self.spec.attention == "tanh":
            logits = self.query(self.project(states).tanh())[..., 0]
        else:
            logits = self.query(states)[..., 0] / states.shape[-1] ** 0.5
        # With no word present, alpha is all zero and the output layer's bias decides.
        alpha = logits.masked_fill(~present, -1e9).softmax(dim=1) * present
        return alpha, scores.view(*shape, 1) * states

    def embed(self, words: Sequence[str]) -> tuple[Tensor, Tensor]:
        """RETURNS: e (n_words, embedding_width), and s (n_words,)."""
        types = torch.tensor([self._type(word) for word in words], device=self.device)
        if self.training:
            types = types * (torch.rand(len(types), device=self.device) > _UNKNOWN_RATE)
        if self.tokenizer is None:
            e = self.embeddings(types[:, None])
        else:
            e = _mean_of_bags(self.embeddings.weight, [self._split(word) for word in words])
        if self.spec.scaling == "none":
            return e, e.new_ones(len(words))
        weighted = self.u(types) * e
        return e, (self.channels(weighted) if self.spec.scaling == "conv" else weighted).sum(-1)

    def _type(self, word: str) -> int:
        if self.training and word != PAD and len(self.words) + 1 < self.spec.max_words:
            self.words.setdefault(word, len(self.words) + 1)
        return self.words.get(word, 0)

    def _split(self, word: str) -> list[int]:
        assert self.tokenizer is not None
        if word in self._pieces:
            return self._pieces[word]
        self.tokenizer.encode_special_tokens = True
        text = " " * self.spec.leading_space + word
        pieces = [] if word == PAD else self.tokenizer.encode(text, add_special_tokens=False).ids
        if len(self._pieces) < 100_000:
            self._pieces[word] = pieces
        return pieces

    def _transform(self, texts: Sequence[Sequence[str]], longest: int) -> Tensor:
        """The mean state of each word's pieces. A padded word is a piece that none attends to."""
        assert self.tokenizer is not None
        opener, closer = self.tokenizer.encode("").ids
        rows: list[list[int]] = []
        places: list[list[tuple[int, int]]] = []
        for text in texts:
            rows.append([opener])
            for word in text:
                pieces = self._split(word)[:_WINDOW] or [-1]
                if len(rows[-1]) + len(pieces) > _WINDOW + 1:
                    rows.append([opener])
                places.append([(len(rows) - 1, len(rows[-1]) + k) for k in range(len(pieces))])
                rows[-1] += pieces
            places += [[] for _ in range(longest - len(text))]
        size = max(map(len, rows)) + 1
        padded = [[*row, closer, *[-1] * (size - len(row) - 1)] for row in rows]
        ids = torch.tensor(padded, device=self.device)
        with fast_training(self.encoder) if self.training else nullcontext():
            states = self.encoder(input_ids=ids.clamp(min=0), attention_mask=ids >= 0)[0]
        bags = [[row * size + column for row, column in cells] for cells in places]
        return _mean_of_bags(states.flatten(0, 1), bags).view(len(texts), longest, -1)


def _mean_of_bags(table: Tensor, bags: Sequence[Sequence[int]]) -> Tensor:
    indices = torch.tensor([i for bag in bags for i in bag], dtype=torch.long, device=table.device)
    offsets = torch.tensor([0, *accumulate(map(len, bags[:-1]))], device=table.device)
    return nn.functional.embedding_bag(indices, table, offsets, mode="mean")
