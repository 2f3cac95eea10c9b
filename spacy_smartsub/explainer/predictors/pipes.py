"""What the predictors of spaCy components share: running the encoder on variants."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...annotation.frames import current_spans
from ...errors import SmartsubError
from ...neural.encoding import find_listeners, find_transformer
from ...text.bio import LabelledSpan
from .attention import word_attention
from .context import place
from .protocol import Case, Request
from .variants import Variant


class Component:
    """A pipeline component, with the shared encoders that it listens to."""

    def __init__(self, nlp: Language, name: str) -> None:
        self.name = name
        self.pipe = cast(Any, nlp.get_pipe(name))
        self.upstream = _find_upstream(nlp, name)
        earlier = map(nlp.get_pipe_meta, nlp.pipe_names[: nlp.pipe_names.index(name)])
        self._has_sentences = any("token.is_sent_start" in meta.assigns for meta in earlier)
        models = [self.pipe.model, *(encoder.model for encoder in self.upstream)]
        self.transformer = next(filter(None, map(find_transformer, models)), None)

    @property
    def mask_token(self) -> str | None:
        return self.transformer.tokenizer.mask_token if self.transformer else None

    def encode(self, docs: list[Doc]) -> list[Doc]:
        """Run the shared encoders on fresh Docs; a listener would give zeros."""
        for encoder in self.upstream:
            encoder.set_annotations(docs, encoder.predict(docs))
        return docs

    @contextmanager
    def placed(self, requests: Sequence[Request]) -> Iterator[tuple[list[Doc], list[list[int]]]]:
        """Encoded Docs for the variants, and the token of each of their words."""
        with self.real_masks([variant for _, variant in requests]) as variants:
            views = [
                place(case.sentence, variant, self.pipe.vocab, sentences=self._has_sentences)
                for (case, _), variant in zip(requests, variants, strict=True)
            ]
            yield self.encode([one.doc for one in views]), [one.rows for one in views]

    @contextmanager
    def real_masks(self, variants: Sequence[Variant]) -> Iterator[Sequence[Variant]]:
        """Let our masks through a tokeniser that takes special tokens for plain text."""
        tokenizer = self.transformer.tokenizer if self.transformer else None
        if not (tokenizer and tokenizer.split_special_tokens and any(v.masks for v in variants)):
            yield variants
            return
        tokenizer.split_special_tokens = False
        try:
            yield [break_up(variant, tokenizer.all_special_tokens) for variant in variants]
        finally:
            tokenizer.split_special_tokens = True

    def gold_spans(self, doc: Doc) -> list[LabelledSpan] | None:
        return gold_spans(doc, self.name)

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        if kind != "attention":
            raise SmartsubError(
                f"The method {kind!r} needs a textcat built on spacy-smartsub.TaSc.v1, and "
                f"{self.name!r} is not one."
            )
        if self.transformer is None:
            raise SmartsubError(
                f"The method 'attention' needs a transformer; {self.name!r} has none."
            )
        return word_attention(self.transformer, case.sentence)


def gold_spans(doc: Doc, name: str) -> list[LabelledSpan] | None:
    if f"{name}_gold" not in doc.spans:
        return None
    return [(s.label_, s.start, s.end) for s in current_spans(doc.spans[f"{name}_gold"])]


def break_up(variant: Variant, special_tokens: Sequence[str]) -> Variant:
    """Put a space into any special token that the user typed, so that it stays text."""
    typed = "".join(" " if i in variant.masks else word for i, word in enumerate(variant.words))
    openers = {token[0] for token in special_tokens if token in typed}
    table = str.maketrans({opener: f"{opener} " for opener in openers})
    words = (w if i in variant.masks else w.translate(table) for i, w in enumerate(variant.words))
    return replace(variant, words=tuple(words)) if openers else variant


def _find_upstream(nlp: Language, name: str) -> list[Any]:
    """By the model's listeners, since an encoder's own list of them can be stale."""
    earlier = nlp.pipeline[: nlp.pipe_names.index(name)]
    upstream: list[Any] = []
    for listener in find_listeners(nlp.get_pipe(name).model):  # type: ignore[attr-defined]
        matches = [
            pipe
            for other, pipe in earlier
            if hasattr(pipe, "add_listener")
            and listener.upstream_name in ("*", other)
            and ("transformer" in listener.name) == ("transformer" in pipe.model.name)  # type: ignore[attr-defined]
        ]
        if not matches:
            raise SmartsubError(
                f"{name!r} listens to a shared encoder that is disabled or does not come before it."
            )
        if matches[-1] not in upstream:
            upstream.append(matches[-1])
    return upstream
