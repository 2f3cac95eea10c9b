"""The heads on top of the encoder. Only they see the predicate."""

from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

from ..annotation.frames import STATUSES
from ..annotation.roles import INVENTORIES
from ..text.terms import N_SHAPES

N_SENSE_NUMBERS = 24
_SENSE_WIDTH = 48
_MAX_DISTANCE = 8
_MAX_PHRASE_LENGTH = 24


@dataclass
class Predicates:
    """A batch of predicates; each tensor has shape (n_predicates,)."""

    sentence: Tensor
    start: Tensor
    end: Tensor
    inventory: Tensor
    sense: Tensor  # 0 for an unknown one
    main_word: Tensor


class BiLSTM(nn.Module):
    """A bidirectional layer whose output does not depend on the batch's padding.

    Two one-way LSTMs over padded input keep the fused CPU kernel that packing loses.
    """

    def __init__(self, input_width: int, hidden_width: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_width, hidden_width, batch_first=True)
        self.leftward = nn.LSTM(input_width, hidden_width, batch_first=True)

    def forward(self, states: Tensor, lengths: Tensor) -> Tensor:
        """(batch, n_words, input_width) -> (batch, n_words, 2 * hidden_width)"""
        rows = torch.arange(len(states), device=states.device)[:, None]
        steps = torch.arange(states.shape[1], device=states.device)
        mirror = (lengths[:, None] - 1 - steps) % states.shape[1]
        leftward = self.leftward(states[rows, mirror])[0][rows, mirror]
        return torch.cat([self.rightward(states)[0], leftward], dim=-1)


def _mlp(input_width: int, hidden_width: int, output_width: int) -> Any:
    return nn.Sequential(
        nn.Linear(input_width, hidden_width), nn.GELU(), nn.Linear(hidden_width, output_width)
    )


class Phrases(nn.Module):
    """Reads a sentence once for all its predicates, and scores each range of words as a phrase.

    It starts out adding nothing to the word vectors.
    """

    def __init__(self, input_width: int, width: int) -> None:
        super().__init__()
        self.shapes = nn.Embedding(N_SHAPES, width)
        self.word = nn.Sequential(nn.LayerNorm(input_width), nn.Linear(input_width, width))
        self.layer = BiLSTM(width, width)
        self.context = nn.Linear(2 * width, input_width, bias=False)
        self.first, self.last = (_mlp(3 * width, 2 * width, width) for _ in range(2))
        self.length = nn.Embedding(_MAX_PHRASE_LENGTH, 1)
        nn.init.zeros_(self.context.weight)
        nn.init.normal_(self.shapes.weight, std=0.2)
        nn.init.constant_(self.length.weight, -2.5)

    def forward(self, vectors: Tensor, shapes: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
        """RETURNS: the vectors with their context, and (n_sentences, n_words, 3 * width) states."""
        words = self.word(vectors) + self.shapes(shapes)
        states = self.layer(words, lengths)
        return vectors + self.context(states), torch.cat([words, states], dim=-1)

    def score(self, states: Tensor) -> Tensor:
        """RETURNS: (n_sentences, first word, last word) logits."""
        first, last = self.first(states), self.last(states)
        steps = torch.arange(states.shape[1], device=states.device)
        length = self.length((steps - steps[:, None]).clamp(0, _MAX_PHRASE_LENGTH - 1))[..., 0]
        return first @ last.transpose(1, 2) / first.shape[-1] ** 0.5 + length


class Head(nn.Module):
    """Scores predicates, parts of speech, senses, argument tags and statuses from word vectors."""

    def __init__(
        self,
        *,
        input_width: int,
        hidden_width: int,
        depth: int,
        dropout: float,
        n_argument_tags: int,
        n_word_classes: int,
        n_senses: int,
        phrase_width: int,
    ) -> None:
        super().__init__()
        width = 2 * hidden_width
        self.dropout = nn.Dropout(dropout)
        self.predicate_tags = _mlp(input_width, hidden_width, 3)
        self.word_classes = nn.Linear(input_width, max(n_word_classes, 1))
        self.parser = nn.Linear(input_width, hidden_width * 2)

        self.sense_query = _mlp(input_width, width, _SENSE_WIDTH)
        self.senses = nn.Embedding(n_senses, _SENSE_WIDTH)
        self.sense_numbers = nn.Embedding(N_SENSE_NUMBERS, _SENSE_WIDTH)
        self.sense_roles = nn.Embedding(n_senses, _SENSE_WIDTH)
        # Zero rows: a sense that training never met is judged by its number alone.
        for table in (self.senses, self.sense_numbers, self.sense_roles):
            nn.init.zeros_(table.weight)

        self.word = nn.Linear(input_width, width)
        self.predicate = nn.Linear(input_width, 2 * width)
        self.roleset = nn.Linear(_SENSE_WIDTH, width)
        self.inventory = nn.Embedding(len(INVENTORIES), width)
        self.distance = nn.Embedding(2 * _MAX_DISTANCE + 1, width)
        self.layers = nn.ModuleList(BiLSTM(width, hidden_width) for _ in range(depth))
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(depth + 1))
        self.hidden = nn.Linear(width, width)
        self.argument_tags = nn.Linear(width, n_argument_tags)
        self.phrases = Phrases(input_width, phrase_width)
        self.status = _mlp(2 * width, hidden_width, len(STATUSES))

    def input_layers(self) -> list[nn.Linear]:
        """The layers that read word vectors."""
        first = [self.predicate_tags[0], self.sense_query[0]]
        return [*first, self.word_classes, self.parser, self.word, self.predicate]

    def score_senses(self, vectors: Tensor, senses: Tensor, numbers: Tensor) -> Tensor:
        """vectors: (n_predicates, input_width)
        senses, numbers: (n_predicates, n_candidates); sense 0 pads
        RETURNS: (n_predicates, n_candidates) logits
        """
        keys = self.senses(senses) + self.sense_numbers(numbers)
        logits = torch.einsum("pw,pcw->pc", self.sense_query(self.dropout(vectors)), keys)
        return logits.masked_fill(senses == 0, -1e4)

    def score_frames(
        self, vectors: Tensor, lengths: Tensor, predicates: Predicates
    ) -> tuple[Tensor, Tensor]:
        """vectors: (n_sentences, n_words, input_width)
        RETURNS: logits of the tags, (n_predicates, n_words, n_argument_tags), and of the status,
        (n_predicates, n_statuses)
        """
        vectors = self.dropout(vectors)
        steps = torch.arange(vectors.shape[1], device=vectors.device)
        before = (steps - predicates.start[:, None]).clamp(-_MAX_DISTANCE, 0)
        after = (steps - predicates.end[:, None] + 1).clamp(0, _MAX_DISTANCE)
        gate, shift = self.predicate(vectors[predicates.sentence, predicates.main_word]).chunk(
            2, -1
        )
        roleset = self.roleset(self.sense_roles(predicates.sense))
        roleset = (roleset + self.inventory(predicates.inventory))[:, None]
        words = self.word(vectors).index_select(0, predicates.sentence)
        states = torch.addcmul(shift[:, None] + roleset, words, 1 + gate.tanh()[:, None])
        states += self.distance(before + after + _MAX_DISTANCE)
        for norm, layer in zip(self.norms, self.layers, strict=False):
            states = states + self.dropout(layer(norm(states), lengths[predicates.sentence]))
        states = self.norms[-1](states)
        hidden = nn.functional.gelu(self.hidden(states) + roleset)
        # The word that denies or hedges may stand anywhere, so status reads each unit's peak.
        padding = steps >= lengths[predicates.sentence, None]
        peaks = states.masked_fill(padding[..., None], -1e4).amax(1)
        at_predicate = states[torch.arange(len(states)).to(steps), predicates.main_word]
        status = self.status(self.dropout(torch.cat([at_predicate, peaks], dim=-1)))
        return self.argument_tags(self.dropout(hidden)), status

    def score_heads(self, vectors: Tensor, lengths: Tensor) -> Tensor:
        """Dependency heads, a training signal only. RETURNS: (n_sentences, n_words, n_words)"""
        dependent, head = self.parser(self.dropout(vectors)).chunk(2, dim=-1)
        logits = dependent @ head.transpose(1, 2) / head.shape[-1] ** 0.5
        padding = torch.arange(vectors.shape[1], device=vectors.device) >= lengths[:, None]
        return logits.masked_fill(padding[:, None], -1e4)

    def take_over(self, old: "Head") -> None:
        """Copy the weights of a head with fewer labels; new labels keep their fresh rows."""
        weights = self.state_dict()
        for name, tensor in old.state_dict().items():
            weights[name][: len(tensor)] = tensor
