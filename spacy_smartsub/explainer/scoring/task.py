"""The predictions to explain in one sentence, and how each variant changes them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...text.bio import LabelledSpan
from ..predictors.protocol import Case, Tagged, Track
from ..predictors.variants import Variant, unchanged
from .counterparts import overlap, owners
from .formulas import brier, impact_terms, usefulness_terms, weighted_mean

# None if the prediction stood, or else the spans in its place.
Outcome = list[LabelledSpan] | None


@dataclass(frozen=True)
class Prediction:
    """A predicted span, or a gold one that the model missed."""

    track: Track
    span: LabelledSpan
    missed: bool
    # Its gold counterparts; None where the gold is unknown.
    gold: list[LabelledSpan] | None
    # Its words under another label: in the gold, or for a missed span, as predicted.
    rival: LabelledSpan | None = None

    @property
    def words(self) -> tuple[int, int]:
        return self.track.unit or self.span[1:]

    @property
    def predicate(self) -> tuple[int, int] | None:
        return self.span[1:] if self.track.finds_predicates else self.track.predicate

    @property
    def mended(self) -> list[LabelledSpan] | None:
        """The outcome that would make it right; None if it is right, or has no gold."""
        wanted = self.gold or ([self.rival] if self.rival else self.gold)
        return None if wanted == [self.span] and not self.missed else wanted


@dataclass
class Effects:
    """Each array has the shape (n_variants, n_predictions)."""

    impact: np.ndarray
    usefulness: np.ndarray
    # The fall in the mean log-odds of the span's own tags, and the rise in that of the gold tags.
    log_odds: np.ndarray
    gold_gain: np.ndarray
    # The mean probability of the span's own tags.
    probability: np.ndarray
    # Objects: an Outcome each.
    outcomes: np.ndarray

    @classmethod
    def empty(cls, *shape: int) -> "Effects":
        a, b, c, d, e = (np.full(shape, np.nan) for _ in range(5))
        return cls(a, b, c, d, e, np.full(shape, None, dtype=object))

    @property
    def measures(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """What each word gets a score for."""
        return self.impact, self.usefulness, self.log_odds

    @property
    def flipped(self) -> np.ndarray:
        return np.not_equal(self.outcomes, np.array(None))

    @classmethod
    def gather(cls, rows: Sequence[tuple["Effects", int]], n_predictions: int) -> "Effects":
        gathered = cls.empty(len(rows), n_predictions)
        for name, values in vars(gathered).items():
            for i, (source, row) in enumerate(rows):
                values[i] = getattr(source, name)[row]
        return gathered

    def take(self, rows: Sequence[int]) -> "Effects":
        return Effects(*(values[list(rows)] for values in vars(self).values()))


def find_predictions(track: Track) -> list[Prediction]:
    golds: list[list[LabelledSpan]] = [[] for _ in track.spans]
    missed = []
    for span in track.gold or ():
        # A classifier's one token has one gold class, whichever was predicted.
        if track.unit and track.spans:
            answers = [0]
        else:
            answers = owners(span, track.spans, may_move=track.may_move)
        for i in answers:
            golds[i].append(span)
        if not answers:
            missed.append(Prediction(track, span, True, [span]))
    known = track.gold is not None and track.gold_complete
    predicted = []
    for span, gold in zip(track.spans, golds, strict=True):
        others = [s for s in track.gold or () if s[0] != span[0] and overlap(s, span) > 0]
        others = [s for s in others if s[1:] == span[1:] or not gold]
        rival = None if track.unit else max(others, key=lambda s: overlap(s, span), default=None)
        is_known = bool(gold) or known or (rival is not None and rival[1:] == span[1:])
        predicted.append(
            Prediction(track, span, False, *((gold, rival) if is_known else (None, None)))
        )
    confused = {prediction.rival: prediction.span for prediction in predicted}
    return predicted + [replace(one, rival=confused.get(one.span)) for one in missed]


class Task:
    """A case, cut down to the tracks that hold a wanted prediction."""

    def __init__(
        self, case: Case, wanted: Callable[[Case, Prediction], bool] | None = None
    ) -> None:
        self.source, self.sentence = case, case.sentence
        self.original = unchanged(case.sentence)
        self._tracks = []
        for track in case.tracks:
            everything = find_predictions(track)
            chosen = [i for i, s in enumerate(everything) if wanted is None or wanted(case, s)]
            if chosen:
                self._tracks.append(_Comparison(track, len(case.sentence), everything, chosen))
        self.case = replace(case, tracks=[comparison.track for comparison in self._tracks])
        self.predictions = [
            comparison.predictions[i] for comparison in self._tracks for i in comparison.chosen
        ]
        self.baseline: Effects | None = None

    def set_baseline(self, output: Sequence[Tagged | None], *, relative: bool) -> None:
        for comparison, tagged in zip(self._tracks, output, strict=True):
            comparison.before = comparison.expand([self.original], [tagged])[0][0]
        self.baseline = self.compare([self.original], [output], relative=relative)

    def compare(
        self,
        variants: Sequence[Variant],
        outputs: Sequence[Sequence[Tagged | None]],
        *,
        relative: bool,
    ) -> Effects:
        parts = [
            vars(comparison.compare(variants, [output[i] for output in outputs], relative)).values()
            for i, comparison in enumerate(self._tracks)
        ]
        return Effects(*(np.concatenate(arrays, axis=1) for arrays in zip(*parts, strict=True)))

    def brier_scores(self) -> list[float]:
        """For each prediction, over its own and its gold's tokens; NaN without gold."""
        return [
            np.nan
            if comparison.predictions[i].gold is None
            else brier(
                comparison.before, comparison.gold, comparison.tokens[i] | comparison.gold_tokens[i]
            )
            for comparison in self._tracks
            for i in comparison.chosen
        ]


class _Comparison:
    """One track. Unwanted predictions stay in, so that choosing spans moves no score."""

    def __init__(
        self, track: Track, n_words: int, predictions: list[Prediction], chosen: list[int]
    ) -> None:
        self.track, self.predictions, self.chosen = track, predictions, chosen
        self.length = 1 if track.unit else n_words
        self.tags = track.tagset.encode(track.spans, self.length)
        self.gold = track.tagset.encode(track.gold or (), self.length)
        self.tokens = np.array([self._mask([prediction.span]) for prediction in predictions])
        self.gold_tokens = np.array(
            [self._mask(prediction.gold or ()) for prediction in predictions]
        )
        self.before = np.zeros((self.length, len(track.tagset)))

    def _mask(self, spans: Sequence[LabelledSpan]) -> np.ndarray:
        mask = np.zeros(self.length, dtype=bool)
        for _, start, end in spans:
            mask[start:end] = True
        return mask

    def expand(self, variants: Sequence[Variant], outputs: Sequence[Tagged | None]) -> Tagged:
        """Rows for all of the sentence's words: a deleted one is O with probability 1."""
        outside = self.track.tagset.outside
        dtype = next((output[0].dtype for output in outputs if output), np.float32)
        probabilities = np.zeros((len(variants), self.length, len(self.track.tagset)), dtype)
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
        if self.track.gold is not None:
            terms = usefulness_terms(
                self.before, after, self.tags, new_tags, self.gold, relative=relative
            )
            judged = tokens | self.gold_tokens[self.chosen, None]
            effects.usefulness = self.track.useful * weighted_mean(terms, judged).T
            judged = (self.tokens | self.gold_tokens)[self.chosen]
            effects.gold_gain = -self._fall(after, self.gold, judged)
        masks = self.tokens[self.chosen]
        effects.probability = (
            after[:, np.arange(self.length), self.tags] @ masks.T / masks.sum(axis=1)
        )
        effects.log_odds = self._fall(after, self.tags, masks)
        predictions = [self.predictions[i] for i in self.chosen]
        effects.impact[:, [prediction.missed for prediction in predictions]] = np.nan
        effects.usefulness[:, [prediction.gold is None for prediction in predictions]] = np.nan
        return effects

    def _fall(self, after: np.ndarray, tags: np.ndarray, masks: np.ndarray) -> np.ndarray:
        """In the log-odds of the tags, averaged over each mask. RETURNS: (n_variants, n_masks)"""
        falls = self.track.odds(self.before, tags) - self.track.odds(after, tags)
        return falls @ masks.T / masks.sum(axis=1)

    def _counterparts(
        self, variant: Variant, output: Tagged | None
    ) -> tuple[np.ndarray, list[Outcome]]:
        """For each chosen prediction: its tokens with its counterparts', and its outcome."""
        positions = (0,) if self.track.unit else variant.positions
        decoded = [] if output is None else self.track.tagset.spans(output[1])
        spans = [(label, positions[start], positions[end - 1] + 1) for label, start, end in decoded]
        predicted, moves = self.track.spans, self.track.may_move
        missed = [prediction.span for prediction in self.predictions[len(predicted) :]]
        answers: list[list[LabelledSpan]] = [[] for _ in self.predictions]
        for span in spans:
            for i in owners(span, predicted, may_move=moves):
                answers[i].append(span)
            for i in owners(span, missed, may_move=moves):
                answers[len(predicted) + i].append(span)
        outcomes: list[Outcome] = []
        for i in self.chosen:
            prediction = self.predictions[i]
            # A span that lost only its deleted words is still the same prediction.
            kept = [p for p in positions if prediction.span[1] <= p < prediction.span[2]]
            stands = bool(kept) and (prediction.span[0], kept[0], kept[-1] + 1) in answers[i]
            if prediction.missed:
                outcomes.append(answers[i] or None)
            elif stands:
                outcomes.append(None)
            else:
                outcomes.append(answers[i] or [s for s in spans if overlap(s, prediction.span) > 0])
        return np.array([self.tokens[i] | self._mask(answers[i]) for i in self.chosen]), outcomes
