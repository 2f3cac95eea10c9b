"""The faithfulness of explanation methods on one pipeline and its annotated data."""

import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from spacy.tokens import Doc

from ..annotation.frames import GOLD_KEY, read_frames
from ..corpus.examples import name_predicates
from ..corpus.families import family_of, spread_over_families
from ..corpus.gold import gold_record
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..explainer.digest import digest_pipeline
from ..explainer.methods.method import method_of
from ..explainer.pipe import Explainer
from ..explainer.predictors.kinds import gold_reader
from ..explainer.predictors.protocol import Case
from ..explainer.scoring.engine import score_tasks
from ..explainer.scoring.scores import Scores
from ..explainer.scoring.task import Prediction, Task
from ..explainer.settings import Settings
from ..runtime.progress import Progress, silent
from . import rewording
from .bootstrap import estimate_mean
from .cache import Cache
from .controls import CONTROLS, control_scores
from .correlation import Judged, score_honesty, score_stability
from .removal_tests import MEASURES, OPERATORS, Remover, rank


@dataclass
class Sample:
    """One sentence under study."""

    task: Task
    family: str
    # The (roleset, role) of each prediction.
    subsets: list[str]
    removers: dict[str, Remover] = field(default_factory=dict)

    @property
    def key(self) -> Any:
        tracks = [
            [track.spans, track.gold, track.predicate, track.query]
            for track in self.task.case.tracks
        ]
        return [self.task.sentence.words, self.task.sentence.spaces, tracks]


def _is_studied(case: Case, prediction: Prediction) -> bool:
    """Predicates are given, so only their arguments are predictions."""
    is_status = prediction.track.unit and prediction.track.predicate
    return not prediction.missed and not prediction.track.finds_predicates and not is_status


def _changes(scores: Scores, row: int) -> list[tuple[int, str]] | None:
    """None if no minimal edit was looked for."""
    return sorted(scores.edits[row].changes.items()) if row in scores.edits else None


class Study:
    """Any prefix of `samples` is spread over the families, so smaller studies nest in larger."""

    def __init__(
        self,
        explainer: Explainer,
        docs: Sequence[Doc],
        *,
        sentences: int,
        cache: Path | None = None,
        progress: Progress = silent,
    ) -> None:
        self.runner = explainer.runner()
        self.progress = progress
        scope = self.runner.settings.word_scope
        self.runner.settings = replace(self.runner.settings, scope=scope)
        self.cache = Cache(
            cache, digest_pipeline(explainer.nlp) + explainer.target if cache else ""
        )
        self.samples: list[Sample] = []
        self._warm: set[str] = set()
        for doc in spread_over_families(docs, len(docs)):
            if len(self.samples) >= sentences:
                break
            self.samples += self._sample(explainer, doc)
        del self.samples[sentences:]
        if not self.samples:
            raise SmartsubError(f"{explainer.target!r} predicts nothing to explain in this data.")

    def _sample(self, explainer: Explainer, annotated: Doc) -> list[Sample]:
        nlp, target = explainer.nlp, explainer.target
        record = gold_record(annotated, target=target, reader=gold_reader(nlp, target))
        doc = record_to_doc(record, nlp, target=target)
        frames = read_frames(doc, key=GOLD_KEY)
        if frames:
            name_predicates(doc, frames)
        doc = nlp(doc, disable=[n for n, pipe in nlp.pipeline if isinstance(pipe, Explainer)])
        senses = {frame.predicate.start: frame.sense for frame in frames}
        samples = []
        for task in explainer.tasks(doc, self.runner, _is_studied):
            if self.runner.scored_words(task):
                starts = [
                    s.predicate and task.sentence.indices[s.predicate[0]] for s in task.predictions
                ]
                subsets = [
                    f"{senses.get(start)} {prediction.span[0]}"  # type: ignore[arg-type]
                    for start, prediction in zip(starts, task.predictions, strict=True)
                ]
                samples.append(Sample(task, family_of(annotated), subsets))
        return samples

    def _each(self, count: int, label: str) -> Iterable[Sample]:
        return self.progress(self.samples[:count], len(self.samples[:count]), label)

    def explain(self, sample: Sample, settings: Settings) -> dict[str, Any]:
        def compute() -> dict[str, Any]:
            runner = replace(self.runner, settings=settings, calls=0)
            self.runner.prepare([sample.task])
            if settings.method not in self._warm:  # A first run loads and compiles.
                self._warm.add(settings.method)
                next(score_tasks([sample.task], replace(runner)))
            start = time.process_time()
            scores = next(score_tasks([sample.task], runner))
            return {
                "impact": scores.impact.tolist(),
                "usefulness": scores.usefulness.tolist(),
                "substitutes": [
                    scores.substitutes_for(row, i) for row, i in np.ndindex(scores.impact.shape)
                ],
                "edits": [_changes(scores, row) for row in range(len(scores.impact))],
                "calls": runner.calls + 1,
                "seconds": time.process_time() - start,
            }

        return self.cache.get(["scores", sample.key, settings.to_dict()], compute)

    def _scores(self, sample: Sample, method: Settings | str) -> np.ndarray:
        if isinstance(method, str):
            return control_scores(method, sample.task)
        return np.array(self.explain(sample, method)["impact"])

    def honesty(self, name: str, settings: Settings, count: int) -> dict[str, Any]:
        predictions, calls = [], []
        self.runner.prepare([sample.task for sample in self.samples[:count]])
        for sample in self._each(count, f"Explaining: {name}"):
            scored = self.explain(sample, settings)
            calls.append(scored["calls"])
            rows = zip(
                sample.subsets,
                sample.task.brier_scores(),
                scored["impact"],
                scored["usefulness"],
                strict=True,
            )
            predictions += [
                Judged(sample.family, subset, brier, np.array(impact), np.array(usefulness))
                for subset, brier, impact, usefulness in rows
                if np.isfinite(brier)
            ]
        return {**score_honesty(predictions), "calls": float(np.mean(calls))}

    def remove(
        self, sample: Sample, method: Settings | str, operator: str
    ) -> list[dict[str, float]]:
        words = self.runner.scored_words(sample.task)
        rankings = [rank(row, words) for row in self._scores(sample, method)]

        def compute() -> list[dict[str, float]]:
            remover = sample.removers.setdefault(
                operator, Remover(sample.task, self.runner, operator)
            )
            pairs = zip(remover.erasure(rankings), remover.flips(rankings), strict=True)
            return [erasure | flips for erasure, flips in pairs]

        key = ["removal", sample.key, rankings, operator, self.runner.settings.mask_token]
        return self.cache.get(key, compute)

    def removal(
        self, methods: Mapping[str, Settings], count: int, *, reference: str
    ) -> dict[str, Any]:
        """Method -> operator -> measure. `flip_gain` is the reference's flips minus its own."""
        everything: dict[str, Settings | str] = {**methods, **{name: name for name in CONTROLS}}
        rows: dict[tuple[str, str], list[dict[str, float]]] = {}
        families: list[str] = []
        for sample in self._each(count, "Removing words"):
            families += [sample.family] * len(sample.subsets)
            for name, method in everything.items():
                for operator in OPERATORS:
                    rows.setdefault((name, operator), []).extend(
                        self.remove(sample, method, operator)
                    )
            sample.removers.clear()
        result: dict[str, Any] = {name: {} for name in everything}
        for (name, operator), measures in rows.items():
            gains = [
                a["flip"] - b["flip"]
                for a, b in zip(rows[reference, operator], measures, strict=True)
            ]
            result[name][operator] = {
                **{
                    key: estimate_mean(families, [row[key] for row in measures]) for key in MEASURES
                },
                "flip_gain": estimate_mean(families, gains),
            }
        return result

    def fluent_edits(self, methods: Mapping[str, Settings], count: int) -> dict[str, Any]:
        rewording.check_methods(methods)
        everything: dict[str, Settings | str] = {**methods, **{name: name for name in CONTROLS}}
        rows: dict[str, list[tuple[float, float]]] = {name: [] for name in everything}
        families: list[str] = []
        for sample in self._each(count, "Fluent edits"):
            key = ["edits", sample.key, self.runner.scored_words(sample.task)]
            edits = self.cache.get(key, partial(rewording.reword, sample.task, self.runner))
            families += [sample.family] * len(sample.subsets)
            for name, method in everything.items():
                rows[name] += rewording.judge(self._scores(sample, method), edits)
        result = rewording.summarise(families, rows)
        for name, settings in methods.items():
            runs = [self.explain(sample, settings) for sample in self.samples[:count]]
            result[name] |= {k: float(np.mean([r[k] for r in runs])) for k in ("calls", "seconds")}
            if settings.n_changes:
                pairs = zip(self.samples, runs, strict=False)
                edits = [(s.task.sentence, edit) for s, run in pairs for edit in run["edits"]]
                result[name] |= rewording.judge_minimal_edits(families, edits)
        return result

    def stability(self, name: str, settings: Settings, count: int) -> dict[str, Any] | None:
        """Agreement with the next seed; None for a method that draws nothing."""
        if not method_of(settings).seeded:
            return None
        families: list[str] = []
        runs: tuple[list[np.ndarray], ...] = ([], [])
        shared = drawn = 0
        for sample in self._each(count, f"Another seed: {name}"):
            other = replace(settings, seed=settings.seed + 1, max_changes=0)
            pair = [self.explain(sample, one) for one in (settings, other)]
            families += [sample.family] * len(sample.subsets)
            for run, scored in zip(runs, pair, strict=True):
                run.extend(np.array(scored["impact"]))
            for a, b in zip(pair[0]["substitutes"], pair[1]["substitutes"], strict=True):
                shared, drawn = shared + len(set(a) & set(b)), drawn + len(a)
        return {**score_stability(families, *runs), "shared": shared / drawn if drawn else None}

    def compare(
        self,
        methods: Mapping[str, Settings],
        *,
        honesty: int,
        removal: int,
        edits: int = 0,
        stability: bool = True,
    ) -> dict[str, Any]:
        """Each measure on the first so many sentences, with every method at the same scope."""
        methods = {
            name: replace(settings, scope=settings.scope or self.runner.settings.scope)
            for name, settings in methods.items()
        }
        honesty, removal, edits = (min(n, len(self.samples)) for n in (honesty, removal, edits))
        stable = (removal or edits) * stability
        if all(
            p.gold is None for sample in self.samples[:honesty] for p in sample.task.predictions
        ):
            honesty = 0
        seeds = {
            name: self.stability(name, settings, stable)
            for name, settings in methods.items()
            if stable
        }
        return {
            "sentences": {
                "honesty": honesty,
                "removal": removal,
                "edits": edits,
                "stability": stable,
            },
            "families": len({sample.family for sample in self.samples[:honesty]}),
            "edits": self.fluent_edits(methods, edits) if edits else {},
            "honesty": {
                n: self.honesty(n, settings, honesty) for n, settings in methods.items() if honesty
            },
            "removal": self.removal(methods, removal, reference=next(iter(methods)))
            if removal
            else {},
            "stability": {name: agreement for name, agreement in seeds.items() if agreement},
        }
