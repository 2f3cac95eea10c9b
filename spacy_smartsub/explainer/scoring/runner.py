"""Running variants through a predictor: batched across sentences, each distinct one once."""

import warnings
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property

from ...errors import SmartsubWarning
from ...runtime.batching import BATCH_WORDS, batch_by_length
from ...runtime.progress import tick
from ..predictors.protocol import Predictor, Tagged
from ..predictors.variants import Variant
from ..settings import Settings
from ..substitution.choosing import Chooser
from ..substitution.suiting import Suiter, find_language_model
from .task import Effects, Task

# Asks for variants, and is sent their effects.
Search = Generator[list[Variant], Effects, None]


@dataclass
class Runner:
    """What a method has to work with. `calls` counts the variants that the model has seen."""

    predictor: Predictor
    chooser: Chooser
    settings: Settings
    batch_words: int = BATCH_WORDS
    calls: int = 0
    # While `remembering`: for each task, where each variant's effects are.
    _known: dict[Task, dict[Variant, tuple[Effects, int]]] | None = field(default=None, init=False)

    @cached_property
    def suiter(self) -> Suiter | None:
        """None if there is no language model, or none for this language."""
        name = self.settings.language_model
        model = find_language_model(name) if name or self.chooser.language == "en" else None
        return Suiter(model) if model else None

    @contextmanager
    def remembering(self) -> Iterator[None]:
        """Within the block, no variant is run twice."""
        self._known = {}
        try:
            yield
        finally:
            self._known = None
            if suiter := vars(self).get("suiter"):
                suiter.forget()

    def drive(self, searches: Iterable[tuple[Task, Search]]) -> None:
        """All searches advance in step, so that their variants fill batches."""
        waiting = [(t, s, wish) for t, s in searches if (wish := next(s, None)) is not None]
        while waiting:
            answers = self.measure([task for task, *_ in waiting], [wish for *_, wish in waiting])
            asked, waiting = waiting, []
            for (task, search, _), effects in zip(asked, answers, strict=True):
                with suppress(StopIteration):
                    waiting.append((task, search, search.send(effects)))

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
        known = {} if self._known is None else self._known
        for task in tasks:
            assert task.baseline is not None
            known.setdefault(task, {task.original: (task.baseline, 0)})
        wishes = ((t, v) for t, edited in zip(tasks, variants, strict=True) for v in edited)
        work = [
            (task, variant) for task, variant in dict.fromkeys(wishes) if variant not in known[task]
        ]
        for batch, outputs in self._predict(work):
            groups: dict[Task, list[int]] = {}
            for k, i in enumerate(batch):
                groups.setdefault(work[i][0], []).append(k)
            for task, members in groups.items():
                edited = [work[batch[k]][1] for k in members]
                given = [outputs[k] for k in members]
                effects = task.compare(edited, given, relative=self.settings.relative)
                known[task] |= {variant: (effects, row) for row, variant in enumerate(edited)}
        return [
            Effects.gather([known[task][variant] for variant in edited], len(task.predictions))
            for task, edited in zip(tasks, variants, strict=True)
        ]

    def _predict(
        self, work: Sequence[tuple[Task, Variant]]
    ) -> Iterator[tuple[list[int], list[list[Tagged | None]]]]:
        lengths = [len(variant.words) for _, variant in work]
        for batch in batch_by_length(lengths, size=self.batch_words):
            requests = [(work[i][0].case, work[i][1]) for i in batch if lengths[i]]
            outputs = iter(self.predictor.predict(requests) if requests else ())
            self.calls += len(requests)
            tick(len(requests))
            yield (
                batch,
                [
                    next(outputs) if lengths[i] else [None] * len(work[i][0].case.tracks)
                    for i in batch
                ],
            )
