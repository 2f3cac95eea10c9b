"""A masked language model's likeliest other words for a place in a sentence."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch

from ...pretrained.hub import fetch_model
from ...text.inflection import possible_lemmas
from ...text.sentences import Words
from .grammar import OFFENSIVE

# Words on each side of the place. They fit any model, unless they are very long.
_REACH = 40
_SHORTLIST = 200


class LanguageModel:
    def __init__(self, name: str) -> None:
        advice = "name a folder with the setting `language_model`"
        self._tokenizer, module = fetch_model(
            name, "AutoModelForMaskedLM", what="masked language model", advice=advice
        )
        self._module = module.eval()
        self._limit = min(self._tokenizer.model_max_length, 512) // 2 - 2
        self._ends = self._tokenizer("")["input_ids"]

    def likeliest(self, text: Words, places: Sequence[int], count: int) -> dict[int, list[str]]:
        """For each place that holds a word or number, whole words that are no form of it."""
        return {
            i: self._choose(text, i, count) for i in places if any(map(str.isalnum, text.words[i]))
        }

    def _pieces(self, text: str) -> list[int]:
        options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
        return self._tokenizer(text, **options)["input_ids"]

    @torch.no_grad()
    def _choose(self, text: Words, i: int, count: int) -> list[str]:
        """One place at a time, so that no batch can change the order of near ties."""
        spelled = [word + " " * space for word, space in zip(text.words, text.spaces, strict=True)]
        left = self._pieces("".join(spelled[max(0, i - _REACH) : i]).rstrip())[-self._limit :]
        right = self._pieces(" " * text.spaces[i] + "".join(spelled[i + 1 : i + 1 + _REACH]))
        ids = [self._ends[0], *left, self._tokenizer.mask_token_id, *right[: self._limit]]
        # Only the masked place needs the projection onto the whole vocabulary.
        with self._module.get_output_embeddings().register_forward_pre_hook(
            lambda _, inputs: inputs[0][:, len(left) + 1 : len(left) + 2]
        ):
            logits = self._module(input_ids=torch.tensor([[*ids, self._ends[-1]]])).logits[0, 0]
        word, spaced = text.words[i], i > 0 and text.spaces[i - 1]
        taken, chosen = {*possible_lemmas(word.lower())}, list[str]()
        for piece in np.argsort(-logits.numpy(), kind="stable")[:_SHORTLIST].tolist():
            other = self._tokenizer.decode([piece]).strip()
            lemmas = {*possible_lemmas(other.lower())}
            if not other.isalnum() or lemmas & (taken | OFFENSIVE):
                continue
            if self._pieces(" " * spaced + other) == [piece] and other.lower() not in map(
                str.lower, chosen
            ):
                chosen.append(other[0].upper() + other[1:] if word.istitle() and not i else other)
            if len(chosen) == count:
                break
        return chosen


load_language_model = lru_cache(maxsize=2)(LanguageModel)
