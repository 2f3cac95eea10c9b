"""The encoders of the attention classifier that work on word embeddings."""

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pack_padded_sequence, pad_packed_sequence

WIDTH = 128


class Recurrent(nn.Module):
    def __init__(self, cell: type[nn.LSTM] | type[nn.GRU], input_width: int) -> None:
        super().__init__()
        self.cell = cell(input_width, WIDTH // 2, batch_first=True, bidirectional=True)

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Tensor:
        packed = pack_padded_sequence(
            embeddings, lengths.clamp(min=1).cpu(), batch_first=True, enforce_sorted=False
        )
        return pad_packed_sequence(self.cell(packed)[0], batch_first=True)[0]


class Convolutional(nn.Module):
    def __init__(self, input_width: int) -> None:
        super().__init__()
        self.filters = nn.ModuleList(
            nn.Conv1d(input_width, WIDTH // 4, size, padding=size // 2) for size in (1, 3, 5, 7)
        )

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Tensor:
        channels = embeddings.transpose(1, 2)
        return torch.cat([layer(channels) for layer in self.filters], dim=1).relu().transpose(1, 2)


class Perceptron(nn.Module):
    def __init__(self, input_width: int) -> None:
        super().__init__()
        self.layer = nn.Linear(input_width, WIDTH)

    def forward(self, embeddings: Tensor, lengths: Tensor) -> Tensor:
        return self.layer(embeddings).tanh()


def make_encoder(name: str, input_width: int) -> nn.Module:
    """Each maps (batch, n_words, input_width), zero where padded, to (batch, n_words, 128)."""
    if name in ("lstm", "gru"):
        return Recurrent(nn.LSTM if name == "lstm" else nn.GRU, input_width)
    return Convolutional(input_width) if name == "cnn" else Perceptron(input_width)
