"""Running variants through a predictor: batched across sentences, each distinct one once."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from ...errors import SmartsubWarning
from ...runtime.batching import BATCH_WORDS, batch_by_length
from ..predictors.protocol import Predictor, Tagged
from ..predictors.variants import Variant
from ..settings import Settings
from ..substitution.choosing import Chooser
from .task import Effects, Task


@dataclass
class Runner:
    """What a method has to work with. `calls` counts the variants that the model has seen."""

    predictor: Predictor
    chooser: Chooser
    settings: Settings
    batch_words: int = BATCH_WORDS
    calls: int = 0

    @cached_property
    def mask_token(self) -> str:
        token = self.settings.mask_token or self.predictor.mask_token
        if token is None:
            warnings.warn(
                "The model has no mask token, so '[MASK]' stands in as an unknown word. "
                "Set `mask_token` to choose another.",
                SmartsubWarning,
                stacklevel=1,
            )
        return token or "[MASK]"

    def scored_words(self, task: Task) -> list[int]:
        return self.chooser.scored_words(task.sentence, self.settings.word_scope)

    def substitutes(self, task: Task) -> list[list[str]]:
        """The method's substitutes for each word."""
        pick = self.settings.definition.substitutes
        return pick(task, self) if pick else [[] for _ in task.sentence.words]

    def prepare(self, tasks: Sequence[Task]) -> None:
        """Run the unedited sentences."""
        fresh = [(task, task.original) for task in tasks if task.baseline is None]
        for batch, outputs in self._predict(fresh):
            for i, output in zip(batch, outputs, strict=True):
                fresh[i][0].set_baseline(output, relative=self.settings.relative)

    def measure(
        self, tasks: Sequence[Task], variants: Sequence[Sequence[Variant]]
    ) -> list[Effects]:
        """RETURNS: for each task, the effects of its variants in their order."""
        self.prepare(tasks)
        rows: list[dict[Variant, int]] = []
        effects, work = [], []
        for task, edited in zip(tasks, variants, strict=True):
            rows.append({v: row for row, v in enumerate(dict.fromkeys([task.original, *edited]))})
            effects.append(Effects.empty(len(rows[-1]), len(task.predictions)))
            assert task.baseline is not None
            effects[-1].fill([0], task.baseline)
            work += [(len(effects) - 1, variant) for variant in list(rows[-1])[1:]]
        for batch, outputs in self._predict([(tasks[t], variant) for t, variant in work]):
            groups: dict[int, list[int]] = {}
            for k, i in enumerate(batch):
                groups.setdefault(work[i][0], []).append(k)
            for t, members in groups.items():
                edited = [work[batch[k]][1] for k in members]
                result = tasks[t].compare(
                    edited, [outputs[k] for k in members], relative=self.settings.relative
                )
                effects[t].fill([rows[t][variant] for variant in edited], result)
        return [
            result.take([index[variant] for variant in edited])
            for result, index, edited in zip(effects, rows, variants, strict=True)
        ]

    def _predict(
        self, work: Sequence[tuple[Task, Variant]]
    ) -> Iterator[tuple[list[int], list[list[Tagged | None]]]]:
        lengths = [len(variant.words) for _, variant in work]
        for batch in batch_by_length(lengths, size=self.batch_words):
            requests = [(work[i][0].case, work[i][1]) for i in batch if lengths[i]]
            outputs = iter(self.predictor.predict(requests) if requests else ())
            self.calls += len(requests)
            yield (
                batch,
                [
                    next(outputs) if lengths[i] else [None] * len(work[i][0].case.tracks)
                    for i in batch
                ],
            )
