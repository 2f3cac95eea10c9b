"""A masked language model's words for a place in a sentence."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ...neural.graphs import Int8Linear
from ...neural.int8_encoder import Int8Encoder, can_round
from ...pretrained.hub import fetch_model
from ...text.inflection import possible_lemmas
from ...text.sentences import Words
from .grammar import OFFENSIVE

# Words on each side of a place. They fit any model, unless they are very long.
_REACH = 40
_SHORTLIST = 200
# Places this far apart are hidden in one pass. The model was trained with 1 in 7 hidden.
_STRIDE, _QUICK_STRIDE = 7, 5


@dataclass(frozen=True)
class Fill:
    word: str
    # Its row in the model's vocabulary.
    piece: int
    log_probability: float


class _AtMasks(nn.Module):
    """Only the masked places need the projection onto the whole vocabulary."""

    def __init__(self, encoder: nn.Module, mask: int) -> None:
        super().__init__()
        self.encoder, self._mask = encoder, mask

    def forward(self, input_ids: Tensor, attention_mask: Tensor, **_: Any) -> Any:
        from transformers.modeling_outputs import BaseModelOutput

        states = self.encoder(input_ids=input_ids, attention_mask=attention_mask)[0]
        return BaseModelOutput(last_hidden_state=states[input_ids == self._mask][None])


class LanguageModel:
    """exact: keep it in float32, as the judge of a test must be."""

    def __init__(self, name: str, exact: bool = False) -> None:
        advice = "name a folder that holds a copy with the setting `language_model`"
        self._tokenizer, module = fetch_model(
            name, "AutoModelForMaskedLM", what="masked language model", advice=advice
        )
        self.name, self.family = name, module.config.model_type
        self._embeddings = module.get_input_embeddings().weight.detach()
        encoder = module.eval().base_model
        if not exact and can_round(encoder):
            with torch.no_grad():
                encoder, output = Int8Encoder(encoder), module.get_output_embeddings()
                place = next(name for name, layer in module.named_modules() if layer is output)
                module.set_submodule(place, Int8Linear(output))
        setattr(module, module.base_model_prefix, _AtMasks(encoder, self._tokenizer.mask_token_id))
        self._module, self._ends = module, self._tokenizer("")["input_ids"]
        self._room = min(self._tokenizer.model_max_length, 512) - 2
        self._pieces = lru_cache(maxsize=50_000)(self._cut)
        self._read = lru_cache(maxsize=2)(self._log_probabilities)
        self._word = lru_cache(maxsize=None)(self._whole_word)

    def _cut(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return self._tokenizer(text, **options)["input_ids"]

    def _whole_word(self, piece: int, spaced: bool) -> str:
        """The piece as a word; "" if it is only a part of one."""
        word = self._tokenizer.decode([piece]).strip()
        return word if word and self._pieces(" " * spaced + word) == [piece] else ""

    @cached_property
    def is_cased(self) -> bool:
        return self._pieces("The") != self._pieces("the")

    def likeness(self, word: str, fills: Sequence[Fill]) -> tuple[np.ndarray, np.ndarray]:
        """RETURNS: each fill's cosine with the word, and the fills' vectors at unit length."""
        own = self._embeddings[self._pieces(f" {word}") or [0]].double().mean(0)
        rows = nn.functional.normalize(self._embeddings[[f.piece for f in fills]].double())
        return (rows @ nn.functional.normalize(own, dim=0)).numpy(), rows.numpy()

    def fills(
        self,
        text: Words,
        places: Sequence[int],
        *,
        alone: bool = False,
        count: int = _SHORTLIST,
        quick: bool = False,
    ) -> dict[int, list[Fill]]:
        """For each place, the likeliest whole words and signs, the best first.

        alone: hide one place at a time, which is better and slower. Otherwise a place's words do
        not depend on which other places are asked for.
        quick: hide more places at a time, which is enough for the likeliest words.
        """
        results, stride = {}, _QUICK_STRIDE if quick else _STRIDE
        for start in sorted({i if alone else i // _REACH * _REACH for i in places}):
            block = range(start, min(start + (1 if alone else _REACH), len(text.words)))
            groups = [block[k::stride] for k in range(min(stride, len(block)))]
            rows = self._read(tuple(self._hide(text, group) for group in groups))
            for i, row in zip(chain(*groups), rows, strict=True):
                if i in places:
                    spaced, (values, pieces) = i > 0 and text.spaces[i - 1], row.topk(count)
                    ranked = sorted(zip((-values).tolist(), pieces.tolist(), strict=True))
                    results[i] = [
                        Fill(w, p, -cost) for cost, p in ranked if (w := self._word(p, spaced))
                    ]
        return results

    def _hide(self, text: Words, hidden: Sequence[int]) -> tuple[int, ...]:
        reach = _REACH if len(hidden) == 1 else _REACH // 4
        bounds = [
            max(0, hidden[0] - reach) - 1,
            *hidden,
            min(len(text.words), hidden[-1] + reach + 1),
        ]
        ids, room = [self._ends[0]], self._room // (len(hidden) + 1) - 1
        for before, end in zip(bounds, bounds[1:], strict=False):
            spelled = (text.words[i] + " " * text.spaces[i] for i in range(before + 1, end))
            lead = " " * (before in hidden and text.spaces[before])
            pieces = self._pieces((lead + "".join(spelled)).rstrip())
            ids += pieces[-room:] if end in hidden else pieces[:room]
            ids.append(self._tokenizer.mask_token_id if end in hidden else self._ends[-1])
        return tuple(ids)

    @torch.no_grad()
    def _log_probabilities(self, texts: Sequence[Sequence[int]]) -> Tensor:
        """A batch is always one block's texts, so nothing else can change the order of ties."""
        rows = [torch.tensor(ids) for ids in texts]
        inputs = pad_sequence(rows, True, self._tokenizer.pad_token_id or 0)
        attention = pad_sequence([torch.ones_like(row) for row in rows], True)
        return self._module(input_ids=inputs, attention_mask=attention).logits[0].log_softmax(-1)

    def guesses(self, text: Words, i: int) -> set[str]:
        """The likeliest pieces for one place, whole words or not, in lower case."""
        pieces = self._read((self._hide(text, [i]),))[0].topk(_SHORTLIST).indices.tolist()
        return {self._tokenizer.decode([piece]).strip().lower() for piece in pieces}

    def likeliest(self, text: Words, places: Sequence[int], count: int) -> dict[int, list[str]]:
        """For each place that holds a word or number, whole words that are no form of it."""
        wordy = [i for i in places if any(map(str.isalnum, text.words[i]))]
        chosen = {}
        for i, fills in self.fills(text, wordy, alone=True).items():
            others = [
                fill.word for fill in other_words(text.words[i], fills) if fill.word.isalnum()
            ]
            opens = text.words[i].istitle() and not i
            chosen[i] = [word[0].upper() + word[1:] if opens else word for word in others[:count]]
        return chosen


def other_words(word: str, fills: Sequence[Fill]) -> list[Fill]:
    """Each once, without the word's own forms and without those that would offend."""
    banned, seen, kept = {*possible_lemmas(word.lower()), *OFFENSIVE}, set(), []
    for fill in fills:
        if (lower := fill.word.lower()) not in seen and banned.isdisjoint(possible_lemmas(lower)):
            seen.add(lower)
            kept.append(fill)
    return kept


load_language_model = lru_cache(maxsize=3)(LanguageModel)
