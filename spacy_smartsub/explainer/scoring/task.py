"""The predictions to explain in one sentence, and how each variant changes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...text.bio import LabelledSpan
from ..predictors.base import Case, Layer, Tagged
from ..predictors.variants import Variant, unchanged
from .counterparts import overlap, owners
from .formulas import brier, impact_terms, usefulness_terms, weighted_mean

# None if the prediction stood, or else the spans in its place.
Outcome = list[LabelledSpan] | None


@dataclass(frozen=True)
class Subject:
    """A predicted span, or a gold one that the model missed."""

    layer: Layer
    span: LabelledSpan
    missed: bool
    # Its gold counterparts; None where the gold is unknown.
    gold: list[LabelledSpan] | None

    @property
    def words(self) -> tuple[int, int]:
        return self.layer.unit or self.span[1:]

    @property
    def predicate(self) -> tuple[int, int] | None:
        return self.span[1:] if self.layer.finds_predicates else self.layer.predicate


@dataclass
class Effects:
    """Each array has the shape (n_variants, n_subjects)."""

    impact: np.ndarray
    usefulness: np.ndarray
    # The mean probability of the span's own tags.
    probability: np.ndarray
    # Objects: an Outcome each.
    outcomes: np.ndarray

    @classmethod
    def empty(cls, *shape: int) -> "Effects":
        impact, usefulness, probability = (np.full(shape, np.nan) for _ in range(3))
        return cls(impact, usefulness, probability, np.full(shape, None, dtype=object))

    @property
    def flipped(self) -> np.ndarray:
        return np.not_equal(self.outcomes, np.array(None))

    def fill(self, rows: Sequence[int], other: "Effects") -> None:
        for name, values in vars(other).items():
            getattr(self, name)[rows] = values

    def take(self, rows: Sequence[int]) -> "Effects":
        return Effects(*(values[list(rows)] for values in vars(self).values()))


def find_subjects(layer: Layer) -> list[Subject]:
    golds: list[list[LabelledSpan]] = [[] for _ in layer.spans]
    missed = []
    for span in layer.gold or ():
        # A classifier's one token has one gold class, whichever was predicted.
        if layer.unit and layer.spans:
            found = [0]
        else:
            found = owners(span, layer.spans, may_move=layer.predicate is not None)
        for i in found:
            golds[i].append(span)
        if not found:
            missed.append(Subject(layer, span, True, [span]))
    known = layer.gold is not None and layer.gold_complete
    return [
        Subject(layer, span, False, gold if gold or known else None)
        for span, gold in zip(layer.spans, golds, strict=True)
    ] + missed


class Task:
    """A case, cut down to the layers that hold a wanted subject."""

    def __init__(self, case: Case, wanted: Callable[[Case, Subject], bool] | None = None) -> None:
        self.sentence = case.sentence
        self.original = unchanged(case.sentence)
        self._layers = []
        for layer in case.layers:
            everything = find_subjects(layer)
            chosen = [i for i, s in enumerate(everything) if wanted is None or wanted(case, s)]
            if chosen:
                self._layers.append(_Comparison(layer, len(case.sentence), everything, chosen))
        self.case = replace(case, layers=[own.layer for own in self._layers])
        self.subjects = [own.subjects[i] for own in self._layers for i in own.chosen]
        self.baseline: Effects | None = None

    def set_baseline(self, output: Sequence[Tagged | None], *, relative: bool) -> None:
        for own, tagged in zip(self._layers, output, strict=True):
            own.before = own.expand([self.original], [tagged])[0][0]
        self.baseline = self.compare([self.original], [output], relative=relative)

    def compare(
        self,
        variants: Sequence[Variant],
        outputs: Sequence[Sequence[Tagged | None]],
        *,
        relative: bool,
    ) -> Effects:
        parts = [
            vars(own.compare(variants, [output[i] for output in outputs], relative)).values()
            for i, own in enumerate(self._layers)
        ]
        return Effects(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))

    def brier_scores(self) -> list[float]:
        """For each subject, over its own and its gold's tokens; NaN without gold."""
        return [
            np.nan
            if own.subjects[i].gold is None
            else brier(own.before, own.gold, own.tokens[i] | own.gold_tokens[i])
            for own in self._layers
            for i in own.chosen
        ]


class _Comparison:
    """One layer. Unwanted subjects stay in, so that choosing spans moves no score."""

    def __init__(
        self, layer: Layer, n_words: int, subjects: list[Subject], chosen: list[int]
    ) -> None:
        self.layer, self.subjects, self.chosen = layer, subjects, chosen
        self.length = 1 if layer.unit else n_words
        self.tags = layer.tagset.encode(layer.spans, self.length)
        self.gold = layer.tagset.encode(layer.gold or (), self.length)
        self.tokens = np.array([self._mask([subject.span]) for subject in subjects])
        self.gold_tokens = np.array([self._mask(subject.gold or ()) for subject in subjects])
        self.before = np.zeros((self.length, len(layer.tagset)))

    def _mask(self, spans: Sequence[LabelledSpan]) -> np.ndarray:
        mask = np.zeros(self.length, dtype=bool)
        for _, start, end in spans:
            mask[start:end] = True
        return mask

    def expand(self, variants: Sequence[Variant], outputs: Sequence[Tagged | None]) -> Tagged:
        """Rows for all of the sentence's words: a deleted one is O with probability 1."""
        outside = self.layer.tagset.outside
        dtype = next((output[0].dtype for output in outputs if output), np.float32)
        probabilities = np.zeros((len(variants), self.length, len(self.layer.tagset)), dtype)
        probabilities[..., outside] = 1
        tags = np.full((len(variants), self.length), outside)
        for i, (variant, output) in enumerate(zip(variants, outputs, strict=True)):
            if output is not None:
                rows = slice(None) if len(output[1]) == self.length else list(variant.positions)
                probabilities[i, rows], tags[i, rows] = output
        return probabilities, tags

    def compare(
        self, variants: Sequence[Variant], outputs: Sequence[Tagged | None], relative: bool
    ) -> Effects:
        after, new_tags = self.expand(variants, outputs)
        effects = Effects.empty(len(variants), len(self.chosen))
        tokens = np.zeros((len(self.chosen), *new_tags.shape), dtype=bool)
        seen: dict[tuple[bytes, tuple[int, ...]], tuple[np.ndarray, list[Outcome]]] = {}
        for i, (variant, output) in enumerate(zip(variants, outputs, strict=True)):
            key = (new_tags[i].tobytes(), variant.positions)
            if key not in seen:
                seen[key] = self._counterparts(variant, output)
            tokens[:, i], outcomes = seen[key]
            for j, outcome in enumerate(outcomes):
                effects.outcomes[i, j] = outcome
        impact = impact_terms(self.before, after, self.tags, new_tags, relative=relative)
        effects.impact = weighted_mean(impact, tokens).T
        if self.layer.gold is not None:
            terms = usefulness_terms(
                self.before, after, self.tags, new_tags, self.gold, relative=relative
            )
            effects.usefulness = weighted_mean(
                terms, tokens | self.gold_tokens[self.chosen, None]
            ).T
        own = self.tokens[self.chosen]
        effects.probability = after[:, np.arange(self.length), self.tags] @ own.T / own.sum(axis=1)
        subjects = [self.subjects[i] for i in self.chosen]
        effects.impact[:, [subject.missed for subject in subjects]] = np.nan
        effects.usefulness[:, [subject.gold is None for subject in subjects]] = np.nan
        return effects

    def _counterparts(
        self, variant: Variant, output: Tagged | None
    ) -> tuple[np.ndarray, list[Outcome]]:
        """For each chosen subject: its tokens with its counterparts', and its outcome."""
        positions = (0,) if self.layer.unit else variant.positions
        decoded = [] if output is None else self.layer.tagset.spans(output[1])
        spans = [(label, positions[start], positions[end - 1] + 1) for label, start, end in decoded]
        predicted, moves = self.layer.spans, self.layer.predicate is not None
        missed = [subject.span for subject in self.subjects[len(predicted) :]]
        found: list[list[LabelledSpan]] = [[] for _ in self.subjects]
        for span in spans:
            for i in owners(span, predicted, may_move=moves):
                found[i].append(span)
            for i in owners(span, missed, may_move=moves):
                found[len(predicted) + i].append(span)
        outcomes: list[Outcome] = []
        for i in self.chosen:
            subject = self.subjects[i]
            # A span that lost only its deleted words is still the same prediction.
            kept = [p for p in positions if subject.span[1] <= p < subject.span[2]]
            stands = bool(kept) and (subject.span[0], kept[0], kept[-1] + 1) in found[i]
            if subject.missed:
                outcomes.append(found[i] or None)
            elif stands:
                outcomes.append(None)
            else:
                outcomes.append(found[i] or [s for s in spans if overlap(s, subject.span) > 0])
        return np.array([self.tokens[i] | self._mask(found[i]) for i in self.chosen]), outcomes
