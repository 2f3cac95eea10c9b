"""Running a transformers classifier on texts, with one row for each word or for each text."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch

from ..errors import SmartsubError
from ..neural.modes import plain_attention
from ..pretrained.hub import fetch_config, fetch_model
from ..runtime.batching import batch_by_length
from ..text.bio import TagSet

Bounds = Sequence[tuple[int, int]]
_KINDS = ("ForTokenClassification", "ForSequenceClassification")
_PREFIXES = {"B": "B", "S": "B", "U": "B", "I": "I", "E": "I", "L": "I"}


class Classifier:
    """module: a model for token or sequence classification, with its fast tokeniser."""

    def __init__(self, module: Any, tokenizer: Any) -> None:
        if not type(module).__name__.endswith(_KINDS) or tokenizer is None:
            raise SmartsubError(
                f"Cannot explain a {type(module).__name__}. Use a token-classification or "
                "text-classification pipeline, or pass a function and `labels`."
            )
        self.module, self.tokenizer, config = module, tokenizer, module.config
        self.tags_words = type(module).__name__.endswith(_KINDS[0])
        self.labels = [str(config.id2label[i]) for i in range(config.num_labels)]
        is_multiple = config.problem_type == "multi_label_classification"
        self.exclusive = self.tags_words or not (is_multiple or len(self.labels) == 1)
        if config.problem_type == "regression":
            raise SmartsubError("Cannot explain a regression model: it gives no probabilities.")
        self.limit = min(
            tokenizer.model_max_length, getattr(config, "max_position_embeddings", 1e9)
        )
        if self.tags_words:
            tags = list(map(_as_bio, self.labels))
            self.tagset = TagSet(list(dict.fromkeys(["O", *tags])))
            self._columns = np.eye(len(self.tagset))[[self.tagset.index[tag] for tag in tags]]

    @classmethod
    def fetch(cls, name: str) -> "Classifier":
        architectures = fetch_config(name).architectures or ["model of no stated kind"]
        kind = next((k for k in _KINDS if architectures[0].endswith(k)), None)
        if kind is None:
            raise SmartsubError(
                f"{name!r} is a {architectures[0]}, not a token or text classifier."
            )
        tokenizer, module = fetch_model(
            name, f"AutoModel{kind}", what="model", advice="name a folder that holds a copy"
        )
        return cls(module, tokenizer)

    def _tokenise(self, texts: Sequence[str], masked: bool) -> Any:
        """masked: whether the mask token in these texts is ours, and not typed text."""
        inputs = self.tokenizer(
            list(texts), return_offsets_mapping=True, split_special_tokens=not masked, verbose=False
        )
        for text, ids in zip(texts, inputs["input_ids"], strict=True):
            if len(ids) > self.limit:
                raise SmartsubError(
                    f"The text that starts {text[:40]!r} has {len(ids)} word pieces, and the model "
                    f"reads {self.limit}. Split it: nothing is cut off for you."
                )
        return inputs

    def _run(self, inputs: Any, rows: Sequence[int], **options: Any) -> Any:
        longest, tensors = max(len(inputs["input_ids"][i]) for i in rows), {}
        for key in inputs.keys() - {"offset_mapping"}:
            filler = (self.tokenizer.pad_token_id or 0) if key == "input_ids" else 0
            padded = [inputs[key][i] + [filler] * (longest - len(inputs[key][i])) for i in rows]
            tensors[key] = torch.tensor(padded, device=self.module.device)
        return self.module.eval()(**tensors, **options)

    @torch.no_grad()
    def predict(
        self, texts: Sequence[str], words: Sequence[Bounds], *, masked: bool = False
    ) -> list[np.ndarray]:
        """For each text: (n_words, n_tags) from each word's first piece, or (n_classes,)."""
        inputs, results = self._tokenise(texts, masked), {}
        # A model without a padding token finds a text's end only if it comes alone.
        size = 1 if self.module.config.pad_token_id is None else 2000
        for rows in batch_by_length(list(map(len, inputs["input_ids"])), size=size):
            logits = self._run(inputs, rows).logits.float()
            chances = (logits.softmax(-1) if self.exclusive else logits.sigmoid()).cpu().numpy()
            for i, row in zip(rows, chances, strict=True):
                if self.tags_words:
                    owns = _ownership(inputs["offset_mapping"][i], words[i])
                    row = row[owns.argmax(axis=1)] @ self._columns
                    row[~owns.any(axis=1)] = np.eye(len(self.tagset))[self.tagset.outside]
                results[i] = row
        return [results[i] for i in range(len(texts))]

    @torch.no_grad()
    def attention(self, text: str, words: Bounds) -> np.ndarray:
        """The last layer's: (n_words, n_words), or (n_words,) from a classifier's first piece."""
        inputs = self._tokenise([text], False)
        with plain_attention(self.module):
            last = self._run(inputs, [0], output_attentions=True).attentions[-1]
        owns = _ownership(inputs["offset_mapping"][0], words).astype(float)
        to_words = last[0].float().mean(dim=0).cpu().numpy() @ owns.T
        if not self.tags_words:
            return to_words[0]
        return owns / np.maximum(owns.sum(axis=1, keepdims=True), 1) @ to_words


def _ownership(pieces: Bounds, words: Bounds) -> np.ndarray:
    """RETURNS: (n_words, n_pieces), true where they share a character."""
    (starts, ends), (firsts, lasts) = np.array(words).T[:, :, None], np.array(pieces).T
    return (firsts < ends) & (lasts > starts)


def _as_bio(label: str) -> str:
    """BILOU and BIOES become BIO. A bare label, such as a part of speech, marks a run of words."""
    if match := re.fullmatch("([BSUIEL])[-_](.+)", label):
        return f"{_PREFIXES[match[1]]}-{match[2]}"
    return label if label == "O" else f"I-{label}"
