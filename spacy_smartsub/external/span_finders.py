"""Models that find spans: token classifiers, and extractive question answering."""

import re
from collections.abc import Sequence
from copy import copy
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy.special import softmax

from ..errors import SmartsubError
from ..text.bio import LabelledSpan, TagSet
from .batches import Bounds, Texts, last_attention, ownership, require_offsets, run_model

ANSWER = "ANSWER"
_PREFIXES = dict(zip("BSUIELM", "BBBIIII", strict=True))
_LONGEST_ANSWER = 30
# The spans, in characters; the characters of each piece; and (n_pieces, n_tags) probabilities.
# In a pair, characters count on through the second text.
Found = tuple[list[LabelledSpan], Bounds, np.ndarray]


class TokenClassifier:
    """A `token-classification` pipeline. Its own `postprocess` groups the pieces into spans."""

    def __init__(self, pipe: Any) -> None:
        from transformers.pipelines.token_classification import AggregationStrategy as Grouping

        require_offsets(pipe.tokenizer, "Explaining a token classifier")
        self.pipe, config = pipe, pipe.model.config
        self.name, self.mask_token = config.name_or_path, pipe.tokenizer.mask_token
        tags = {i: _as_bio(str(label)) for i, label in config.id2label.items()}
        self.tagset = TagSet(list(dict.fromkeys(["O", *tags.values()])))
        self._columns = np.eye(len(self.tagset))[[self.tagset.index[tags[i]] for i in sorted(tags)]]
        # It knows only "B-" and "I-", so a copy of it groups under those names.
        self._grouper = copy(pipe)
        self._grouper.model = SimpleNamespace(config=SimpleNamespace(id2label=tags))
        self._after = {"aggregation_strategy": Grouping.NONE, **pipe._postprocess_params}
        self._is_grouped = self._after["aggregation_strategy"] != Grouping.NONE
        if not self._is_grouped:  # It answers piece by piece. A word takes its first piece's tag.
            has_words = getattr(
                pipe.tokenizer.backend_tokenizer.model, "continuing_subword_prefix", None
            )
            ignored = [
                _as_bio(label).removeprefix("B-").removeprefix("I-")
                for label in self._after.get("ignore_labels", ())
            ]
            self._after = {
                "aggregation_strategy": Grouping.FIRST if has_words else Grouping.SIMPLE,
                "ignore_labels": ["O", *ignored],
            }

    def find(self, inputs: Sequence[Texts]) -> list[Found]:
        if any(len(texts) > 1 for texts in inputs):
            raise SmartsubError("A token classifier reads one text, not a pair.")
        options = {**self.pipe._preprocess_params, "is_split_into_words": False}
        nested = [list(self.pipe.preprocess(text, **options)) for (text,) in inputs]
        rows = [row for chunks in nested for row in chunks]
        outputs = iter(run_model(self.pipe.model, self.pipe.tokenizer, rows, "logits"))
        return [self._finish([row | next(outputs) for row in chunks]) for chunks in nested]

    def _finish(self, chunks: list[dict[str, Any]]) -> Found:
        spans = _spans(self._grouper.postprocess(chunks, **self._after))
        pieces = [bounds for chunk in chunks for bounds in chunk["offset_mapping"][0].tolist()]
        logits = np.concatenate([chunk["logits"][0].numpy() for chunk in chunks])
        return spans, pieces, softmax(logits, axis=-1) @ self._columns

    def check(self, texts: Texts, spans: list[LabelledSpan]) -> None:
        if self._is_grouped and (own := _spans(self.pipe(texts[0]))) != spans:
            first = min(set(own) ^ set(spans), key=lambda span: span[1:])
            raise SmartsubError(
                f"The pipeline groups {texts[0][first[1] : first[2]]!r} against its own tags. "
                "It understands only tags such as B-PER and I-PER. Make it without "
                "aggregation_strategy, and the spans will follow the tags."
            )

    def word_rows(self, answer: Found, words: Bounds) -> np.ndarray:
        """(n_words, n_tags), from each word's first piece. A word that was cut off is O."""
        owns = ownership(answer[1], words)
        rows = answer[2][owns.argmax(axis=1)]
        rows[~owns.any(axis=1)] = np.eye(len(self.tagset))[self.tagset.outside]
        return rows

    def attention(self, text: str, words: Bounds) -> np.ndarray:
        return last_attention(self.pipe.model, self.pipe.tokenizer, text, words, pooled=False)


def _spans(entities: Sequence[dict[str, Any]]) -> list[LabelledSpan]:
    spans = ((e["entity_group"], int(e["start"]), int(e["end"])) for e in entities)
    return [span for span in spans if span[0] != "O" and span[1] < span[2]]


def _as_bio(label: str) -> str:
    """BILOU and BIOES become BIO. A bare label, such as a part of speech, marks a run of words."""
    if match := re.fullmatch("([BSUIELM])[-_](.+)", label, re.IGNORECASE):
        return f"{_PREFIXES[match[1].upper()]}-{match[2]}"
    if match := re.fullmatch("(.+)[-_]([BSUIELM])", label):
        return f"{_PREFIXES[match[2]]}-{match[1]}"
    return "O" if label in ("O", "o") else f"I-{label}"


class Answerer:
    """A model for extractive question answering, for which transformers has no pipeline.

    The answer is the likeliest range of up to 30 pieces of the context.
    """

    def __init__(self, module: Any, tokenizer: Any) -> None:
        require_offsets(tokenizer, "Explaining an answer")
        self.pipe = SimpleNamespace(model=module, tokenizer=tokenizer)
        self.name, self.mask_token = module.config.name_or_path, tokenizer.mask_token
        self.tagset = TagSet.from_labels([ANSWER])

    def find(self, inputs: Sequence[Texts]) -> list[Found]:
        if any(len(texts) != 2 for texts in inputs):
            raise SmartsubError(
                'This model answers questions. Give it {"question": ..., "context": ...}, or on '
                "the command line, --question beside the text."
            )
        module, tokenizer = self.pipe.model, self.pipe.tokenizer
        options = {"return_offsets_mapping": True, "return_tensors": "pt", "verbose": False}
        rows = [tokenizer(*texts, **options) for texts in inputs]
        outputs = run_model(module, tokenizer, rows, "start_logits", "end_logits")
        return [self._finish(*parts) for parts in zip(inputs, rows, outputs, strict=True)]

    def _finish(self, texts: Texts, row: Any, output: dict[str, Any]) -> Found:
        context = [i for i, part in enumerate(row.sequence_ids()) if part == 1]
        if not context:
            return [], [(0, 0)], np.zeros((1, 2))
        pieces = (row["offset_mapping"][0, context] + len(texts[0])).tolist()
        starts, ends = (
            softmax(output[key][0, context].double().numpy())
            for key in ("start_logits", "end_logits")
        )
        joint = np.tril(np.triu(np.outer(starts, ends)), _LONGEST_ANSWER - 1)
        first, last = np.unravel_index(joint.argmax(), joint.shape)
        return [(ANSWER, pieces[first][0], pieces[last][1])], pieces, np.stack([starts, ends], 1)

    def check(self, texts: Texts, spans: list[LabelledSpan]) -> None:
        """There is no pipeline to differ from."""

    def word_rows(self, answer: Found, words: Bounds) -> np.ndarray:
        """B: the answer starts at the word. I: it starts before, and ends there or later."""
        starts, ends = (ownership(answer[1], words) @ answer[2]).T
        inside = (starts.cumsum() - starts) * ends[::-1].cumsum()[::-1]
        return np.stack([1 - starts - inside, starts, inside], axis=1).clip(0, 1)

    def attention(self, text: str, words: Bounds) -> np.ndarray:
        raise SmartsubError("The method 'attention' reads one text, and this model reads a pair.")


SpanFinder = TokenClassifier | Answerer
