"""Models that give scores for a whole text, or for a pair of texts.

A pipeline's own `preprocess` and `postprocess` make the answer, so its settings all count.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ..errors import SmartsubError
from .batches import Bounds, Texts, last_attention, piece_limit, run_model

# What a classifier's columns are: one class wins; each class is chosen from 0.5 on; or a number.
EXCLUSIVE, MULTI_LABEL, SCORE = "exclusive", "multi-label", "score"
_TOLERANCE = 0.02


class TextClassifier:
    """A `text-classification` pipeline."""

    def __init__(self, pipe: Any) -> None:
        self.pipe, config = pipe, pipe.model.config
        self.name, self.mask_token = config.name_or_path, pipe.tokenizer.mask_token
        self.labels = [str(config.id2label[i]) for i in range(config.num_labels)]
        if len(set(self.labels)) < len(self.labels):
            raise SmartsubError(f"Two of the model's classes have one name: {self.labels}.")
        self.kind = self._find_kind()

    def _find_kind(self) -> str:
        """By what the pipeline makes of logits that are all 2."""
        import torch

        scores = self._finish({"logits": torch.full((1, len(self.labels)), 2.0)})
        if len(self.labels) == 1:
            return SCORE
        if scores[0] > 1:
            raise SmartsubError(
                "The pipeline gives several raw numbers, which are no probabilities. Make it with "
                "function_to_apply='softmax' or 'sigmoid', or pass a function of one number."
            )
        return EXCLUSIVE if scores[0] <= 0.5 else MULTI_LABEL

    def _finish(self, output: Any) -> list[float]:
        options = {**self.pipe._postprocess_params, "top_k": None, "_legacy": False}
        by_label = {row["label"]: row["score"] for row in self.pipe.postprocess(output, **options)}
        return [by_label[label] for label in self.labels]

    def _inputs(self, texts: Texts, **options: Any) -> Any:
        return self.pipe.preprocess(_as_input(texts), **{**self.pipe._preprocess_params, **options})

    def score(self, inputs: Sequence[Texts]) -> np.ndarray:
        """RETURNS: (n_inputs, n_labels)"""
        rows = [self._inputs(texts, verbose=False) for texts in inputs]
        outputs = run_model(self.pipe.model, self.pipe.tokenizer, rows, "logits")
        return np.array([self._finish(output) for output in outputs])

    def own_answer(self, texts: Texts) -> dict[str, float]:
        """What calling the pipeline gives."""
        answer = self.pipe([_as_input(texts)])[0]
        return {
            row["label"]: row["score"] for row in ([answer] if isinstance(answer, dict) else answer)
        }

    def characters_read(self, text: str) -> range:
        """Those that are left after the pipeline has cut the text to its length."""
        if not self.pipe.tokenizer.is_fast:
            return range(len(text))
        offsets = self._inputs((text,), return_offsets_mapping=True, verbose=False)[
            "offset_mapping"
        ][0]
        offsets = offsets[offsets[:, 1] > 0]
        return range(int(offsets.min()), int(offsets.max())) if len(offsets) else range(0)

    def attention(self, text: str, words: Bounds) -> np.ndarray:
        return last_attention(self.pipe.model, self.pipe.tokenizer, text, words, pooled=True)


def _as_input(texts: Texts) -> Any:
    return texts[0] if len(texts) == 1 else {"text": texts[0], "text_pair": texts[1]}


class ZeroShotClassifier:
    """A `zero-shot-classification` pipeline, on the user's own labels."""

    def __init__(self, pipe: Any, labels: Sequence[str] | None, multi_label: bool | None) -> None:
        self.pipe, self._before = pipe, dict(pipe._preprocess_params)
        self.name, self.mask_token = pipe.model.config.name_or_path, pipe.tokenizer.mask_token
        self.labels = list(labels or self._before.get("candidate_labels") or ())
        if not self.labels or len(set(self.labels)) < len(self.labels):
            raise SmartsubError(
                "A zero-shot model needs distinct `labels` to choose from (--class)."
            )
        self._before["candidate_labels"] = self.labels
        self._after = {
            **pipe._postprocess_params,
            **({} if multi_label is None else {"multi_label": multi_label}),
        }
        is_multiple = self._after.get("multi_label")
        self.kind = SCORE if len(self.labels) == 1 else MULTI_LABEL if is_multiple else EXCLUSIVE

    def score(self, inputs: Sequence[Texts]) -> np.ndarray:
        if any(len(texts) > 1 for texts in inputs):
            raise SmartsubError("A zero-shot model reads one text, not a pair.")
        rows = [row for (text,) in inputs for row in self.pipe.preprocess(text, **self._before)]
        outputs = run_model(self.pipe.model, self.pipe.tokenizer, rows, "logits")
        merged, size = (
            [row | output for row, output in zip(rows, outputs, strict=True)],
            len(self.labels),
        )
        answers = (
            self.pipe.postprocess(merged[i : i + size], **self._after)
            for i in range(0, len(rows), size)
        )
        return np.array([[_by_label(answer)[label] for label in self.labels] for answer in answers])

    def own_answer(self, texts: Texts) -> dict[str, float]:
        return _by_label(self.pipe(texts[0], candidate_labels=self.labels, **self._after))

    def characters_read(self, text: str) -> range:
        tokenizer = self.pipe.tokenizer
        limit = min(piece_limit(self.pipe.model, tokenizer), tokenizer.model_max_length, 10**6)
        if not tokenizer.is_fast:
            return range(len(text))
        inputs = tokenizer(
            text, truncation=True, max_length=int(limit), return_offsets_mapping=True
        )
        return range(max(end for _, end in inputs["offset_mapping"]))

    def attention(self, text: str, words: Bounds) -> np.ndarray:
        raise SmartsubError(
            "A zero-shot model reads a text once for each label, so it has no one attention."
        )


def _by_label(answer: dict[str, Any]) -> dict[str, float]:
    return dict(zip(answer["labels"], answer["scores"], strict=True))


class FunctionClassifier:
    """function: maps a list of texts, or of (text, pair) tuples, to a row or a number for each.

    multi_label: None to tell by the first row, which sums to 1 if one class wins.
    """

    def __init__(
        self,
        function: Callable[[list[Any]], Any],
        labels: Sequence[str] | None,
        multi_label: bool | None,
    ) -> None:
        self._function, self.labels = function, list(labels or ["score"])
        self.name, self.mask_token = getattr(function, "__qualname__", None), "[MASK]"
        self._is_settled = multi_label is not None or len(self.labels) == 1
        self.kind = SCORE if len(self.labels) == 1 else MULTI_LABEL if multi_label else EXCLUSIVE

    def score(self, inputs: Sequence[Texts]) -> np.ndarray:
        output = self._function([texts[0] if len(texts) == 1 else texts for texts in inputs])
        scores, shape = as_array(output), (len(inputs), len(self.labels))
        if scores.shape != shape and (self.kind, scores.shape) != (SCORE, shape[:1]):
            advice = "A tagger's `labels` are BIO tags, such as ['O', 'B-PER', 'I-PER']."
            if self.kind == SCORE:
                advice = "Give one number a text, or name each column in `labels`."
            wanted = "one number each" if self.kind == SCORE else f"{shape[1]} classes"
            raise SmartsubError(
                f"`predict` returned the shape {scores.shape} for {shape[0]} texts and "
                f"{wanted}. {advice}"
            )
        if not self._is_settled and abs(scores[0].sum() - 1) > _TOLERANCE:
            self.kind = MULTI_LABEL
        self._is_settled = True
        if not np.isfinite(scores).all():
            raise SmartsubError("`predict` returned a number that is not finite.")
        if self.kind != SCORE:
            check_probabilities(scores, exclusive=self.kind == EXCLUSIVE)
        return scores.reshape(shape)

    def own_answer(self, texts: Texts) -> dict[str, float]:
        return {}

    def characters_read(self, text: str) -> range:
        return range(len(text))

    def attention(self, text: str, words: Bounds) -> np.ndarray:
        raise SmartsubError(
            "The method 'attention' needs a model's insides, which a function hides."
        )


Classifier = TextClassifier | ZeroShotClassifier | FunctionClassifier


def as_array(output: Any) -> np.ndarray:
    try:
        return np.asarray(
            output.detach().cpu().double() if hasattr(output, "detach") else output, dtype=float
        )
    except (TypeError, ValueError) as error:
        raise SmartsubError(
            f"`predict` must return numbers, and gave {str(output)[:60]!r}."
        ) from error


def check_probabilities(rows: np.ndarray, *, exclusive: bool = True) -> None:
    in_range = ((rows >= -1e-6) & (rows <= 1 + _TOLERANCE)).all()
    if not in_range or (exclusive and not np.allclose(rows.sum(axis=1), 1, atol=_TOLERANCE)):
        raise SmartsubError(
            "`predict` returned rows that are not probabilities: each must be finite, not "
            "negative, and sum to 1. Apply a softmax to logits. If classes do not compete, "
            "pass multi_label=True."
        )


def check_answer(model: Classifier, texts: Texts, scores: np.ndarray) -> None:
    """What is explained must be what the user's own pipeline answers."""
    ours = dict(zip(model.labels, scores.tolist(), strict=True))
    for label, score in model.own_answer(texts).items():
        if label not in ours or not np.isclose(
            ours[label], score, rtol=_TOLERANCE, atol=_TOLERANCE
        ):
            raise SmartsubError(
                f"The pipeline gives {label!r} the score {score:.3f}, and its steps run one by one "
                f"give {ours.get(label, np.nan):.3f}. It has code of its own, or dropout is on. "
                "Wrap it in a function, and explain that."
            )
