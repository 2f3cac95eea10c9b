"""The model of a `smartsub_transformers` pipe. It reads each variant within its whole text."""

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc

from ...corpus.metadata import get_metadata
from ...corpus.records import PAIR_KEY
from ...errors import SmartsubError
from ...external.annotator import TransformersPipe
from ...external.batches import Bounds, Texts
from ...external.classifiers import EXCLUSIVE, Classifier
from ...external.span_finders import Answerer, SpanFinder
from ...registry import predictors
from ...text.sentences import Sentence, fits, get_sentences
from .classes import Classes
from .context import variant_text
from .ner import entities
from .pipes import gold_spans
from .protocol import Case, Predictor, Request, Tagged, TargetKind, Track, in_words, keep_spans_open
from .variants import Variant, unchanged

# A longer context is scored only in the sentences of its answer.
_LONG_CONTEXT = 60


def _second_text(sentence: Sentence) -> int | None:
    """The first word of a pair's second text."""
    if (start := get_metadata(sentence.doc).get(PAIR_KEY)) is None:
        return None
    return sum(sentence.doc[i].idx < start for i in sentence.indices)


def _spell(sentence: Sentence, variant: Variant) -> tuple[Texts, Bounds]:
    """The model's input, and where each of the variant's words lies in it."""
    text, bounds = variant_text(sentence, variant)
    if (second := _second_text(sentence)) is None:
        whole, span = sentence.doc.text, sentence.span
        before, after = whole[: span.start_char], whole[span.end_char :]
        return (before + text + after,), [(a + len(before), b + len(before)) for a, b in bounds]
    n_first = sum(position < second for position in variant.positions)
    end = bounds[n_first - 1][1] if n_first else 0
    start = bounds[n_first][0] if n_first < len(bounds) else len(text)
    moved = [(a - start + end, b - start + end) for a, b in bounds[n_first:]]
    return (text[:end], text[start:]), [*bounds[:n_first], *moved]


class _Predictor:
    def __init__(self, name: str, model: Any) -> None:
        self._name, self._model = name, model
        self.mask_token, self.model_name = model.mask_token, model.name

    def ranking(self, case: Case, kind: str) -> np.ndarray:
        if kind != "attention":
            raise SmartsubError(f"The method {kind!r} needs a textcat built on TaSc.")
        texts, bounds = _spell(case.sentence, unchanged(case.sentence))
        if len(texts) > 1:
            raise SmartsubError("The method 'attention' reads one text, not a pair.")
        return self._model.attention(texts[0], bounds)


class ClassifierPredictor(_Predictor):
    def __init__(self, pipe: TransformersPipe, model: Classifier) -> None:
        super().__init__(pipe.name, model)
        self._threshold = pipe.threshold

    @property
    def _classes(self) -> Classes:
        """A function shows its kind only once it has run."""
        model = self._model
        return Classes(self._name, model.labels, model.kind == EXCLUSIVE, self._threshold, True)

    def cases(self, doc: Doc) -> list[Case]:
        cases = self._classes.cases(doc)
        for case in cases:
            sentence = case.sentence
            if (second := _second_text(sentence)) is not None:
                case.pinned = min(range(second), range(second, len(sentence)), key=len)
            elif len(sentence) > _LONG_CONTEXT:
                read = self._model.characters_read(doc.text)
                case.focus = {k for k, i in enumerate(sentence.indices) if doc[i].idx in read}
        return cases

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        inputs = [_spell(case.sentence, variant)[0] for case, variant in requests]
        return self._classes.decide(self._model.score(inputs), requests)


class SpanPredictor(_Predictor):
    def cases(self, doc: Doc) -> list[Case]:
        spans, gold = [(e.label_, e.start, e.end) for e in doc.ents], gold_spans(doc, self._name)
        sentences = get_sentences(doc, unbroken=[span[1:] for span in spans])
        if not isinstance(self._model, Answerer):
            return [self._case(sentence, spans, gold) for sentence in sentences if fits(sentence)]
        case = self._case(whole := Sentence.from_range(doc, 0, len(doc)), spans, gold)
        if len(whole) > _LONG_CONTEXT:
            near = [s for s in sentences if in_words(s, [*spans, *(gold or ())])]
            places = (range(*whole.to_words(s.span.start, s.span.end)) for s in near)
            case.focus = {*range(_second_text(whole) or 0), *(i for words in places for i in words)}
        return [case] if sentences else []

    def _case(self, sentence: Sentence, spans: Any, gold: Any) -> Case:
        wanted = None if gold is None else in_words(sentence, gold)
        moves = isinstance(self._model, Answerer)
        track = Track(self._model.tagset, in_words(sentence, spans), wanted, may_move=moves)
        return Case(sentence.as_written(), [track])

    def predict(self, requests: Sequence[Request]) -> list[list[Tagged | None]]:
        model: SpanFinder = self._model
        spelled = [_spell(case.sentence, variant) for case, variant in requests]
        results: list[list[Tagged | None]] = []
        answers = model.find([texts for texts, _ in spelled])
        for answer, (_, bounds), request in zip(answers, spelled, requests, strict=True):
            spans = []
            for label, start, end in answer[0]:
                if inside := [k for k, (a, b) in enumerate(bounds) if a < end and start < b]:
                    spans.append((label, inside[0], inside[-1] + 1))
            rows = model.word_rows(answer, bounds)
            for label, start, _ in spans:
                model.tagset.keep_open(rows, start, label)
            results.append(
                [(keep_spans_open(rows, request), model.tagset.encode(spans, len(rows)))]
            )
        return results


def _make(nlp: Language, name: str) -> Predictor:
    pipe = cast(TransformersPipe, nlp.get_pipe(name))
    model = pipe.external
    return (
        ClassifierPredictor(pipe, model)
        if isinstance(model, Classifier)
        else SpanPredictor(name, model)
    )


def _gold(pipe: TransformersPipe, doc: Doc) -> Any:
    return doc.cats or None if isinstance(pipe.external, Classifier) else entities(pipe, doc)


predictors.register("smartsub_transformers", func=TargetKind(_make, _gold, lambda pipe: True))
