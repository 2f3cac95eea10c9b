"""The `smartsub_explainer` pipe."""

import json
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Self

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc, Span
from thinc.api import Model

from ..annotation.explanation import Explanation, view_record, write_records
from ..annotation.schema import Record
from ..errors import SmartsubError, check_format
from ..neural.turns import take_turn
from ..runtime.batching import BATCH_WORDS, batch_in_order
from ..storage.serialization import Parts, SavedAsParts
from .methods.method import method_of
from .predictors.kinds import make_predictor
from .predictors.protocol import Case
from .scoring.engine import count_variants, count_work, score_tasks
from .scoring.recording import make_records
from .scoring.runner import Runner
from .scoring.task import Prediction, Task
from .selection import Selection
from .settings import Settings
from .sourcing import calling_pipeline
from .substitution.encoders import blank_default_encoder
from .substitution.source import Source
from .substitution.table import CandidateTable

FORMAT = 2
_TABLE = "candidates.safetensors"
_SPARE = "default-"
# Enough to fill the model's batches, and few enough that results come soon.
_BATCH_WORDS = 1000


class Explainer(SavedAsParts, Pipe):
    """Scores each word's Impact and Usefulness for every prediction of the `target` component."""

    def __init__(
        self,
        nlp: Language,
        name: str,
        *,
        target: str,
        settings: Settings,
        selection: Selection,
        candidates: str | None,
        base_encoder: str | None,
        on_demand: bool,
        max_variants: int,
    ) -> None:
        self.nlp = nlp
        self.name = name
        self.target = target
        self.settings = settings
        self.selection = selection
        self.on_demand = on_demand
        self.max_variants = max_variants
        self._candidates = candidates
        self._source = Source(nlp, base_encoder=base_encoder)

    @property
    def source(self) -> Source:
        # Read on use: a saved pipeline carries its table, and the named file may be gone.
        if self._source.table is None and self._candidates:
            self._source.table = CandidateTable.from_disk(self._candidates)
        return self._source

    @property
    def table(self) -> CandidateTable:
        return self.source.get_table()

    @table.setter
    def table(self, table: CandidateTable) -> None:
        self._source.table = table

    def share_source(self, other: "Explainer") -> None:
        """Use the table and the spare encoder that another explainer has loaded."""
        self._source.table, self._source.spare = other._source.table, other._source.spare

    def __call__(self, doc: Doc) -> Doc:
        self._annotate([doc])
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        for batch in batch_in_order(stream, len, _BATCH_WORDS):
            for start in range(0, len(batch), batch_size):
                docs = batch[start : start + batch_size]
                try:
                    self._annotate(docs)
                except Exception as error:
                    self.get_error_handler()(self.name, self, docs, error)
                else:
                    yield from docs

    def _annotate(self, docs: Sequence[Doc]) -> None:
        if not self.on_demand:
            for doc, records in zip(docs, self._explain(docs, self.selection), strict=True):
                write_records(doc, self.name, records)

    def explain_span(self, span: Span, *, predicate: Span | None = None) -> list[Explanation]:
        """Explain one predicted span of a processed Doc, which stays as it is.

        RETURNS: an explanation for each frame that has the span, or only `predicate`'s.
        """

        def wanted(case: Case, prediction: Prediction) -> bool:
            locate = case.sentence.to_words
            return (
                locate(span.start, span.end) == prediction.words
                and span.label_ in ("", prediction.span[0])
                and (
                    predicate is None
                    or locate(predicate.start, predicate.end) == prediction.predicate
                )
            )

        records = self._explain([span.doc], wanted)[0]
        if not records:
            raise SmartsubError(f"{self.target!r} predicted no span {span.text!r} there.")
        return [view_record(span.doc, record) for record in records]

    def plan(self, doc: Doc, runner: Runner) -> list[tuple[Task, int]]:
        """Each sentence of a processed Doc, with the most model runs that it can take."""
        return [(task, count_variants(task, runner)) for task in self.tasks(doc, runner)]

    def check(self) -> None:
        """Raise now what would otherwise fail every document: a wrong target, table or install."""
        runner = self.runner()
        method_of(self.settings).check(runner)

    def runner(self, settings: Settings | None = None) -> Runner:
        """The target is looked up now, since the pipeline may have changed."""
        predictor = make_predictor(self.nlp, self.target)
        size = getattr(predictor, "batch_words", BATCH_WORDS)
        return Runner(predictor, self.source.chooser(), settings or self.settings, size)

    def tasks(
        self, doc: Doc, runner: Runner, wanted: Callable[[Case, Prediction], bool] | None = None
    ) -> list[Task]:
        tasks = (Task(case, wanted or self.selection) for case in runner.predictor.cases(doc))
        return [task for task in tasks if task.predictions]

    def _explain(
        self, docs: Sequence[Doc], wanted: Callable[[Case, Prediction], bool]
    ) -> list[list[Record]]:
        with take_turn():
            self._check_pipeline(docs)
            with take_turn(self._target_model()):
                return self._score(docs, wanted)

    def _target_model(self) -> Model | None:
        model = getattr(dict(self.nlp.pipeline).get(self.target), "model", None)
        return model if isinstance(model, Model) else None

    def _score(
        self, docs: Sequence[Doc], wanted: Callable[[Case, Prediction], bool]
    ) -> list[list[Record]]:
        runner, settings = self.runner(), self.settings.to_dict()
        nested = [self.tasks(doc, runner, wanted) for doc in docs]
        for tasks in nested:
            # Counting exactly may need the tagger, so a rough bound comes first.
            bound = [(task, count_variants(task, runner, every_word=True)) for task in tasks]
            if self.why_refused(bound) and (
                reason := self.why_refused([(t, count_variants(t, runner)) for t in tasks])
            ):
                raise SmartsubError(reason)
        model = getattr(runner.predictor, "model_name", None)
        scores = score_tasks([task for tasks in nested for task in tasks], runner)
        return [
            [
                r
                for task in tasks
                for r in make_records(task, next(scores), settings, self.target, model)
            ]
            for tasks in nested
        ]

    def _check_pipeline(self, docs: Sequence[Doc]) -> None:
        if any(doc.vocab is not self.nlp.vocab for doc in docs):
            raise SmartsubError(
                f"{self.name!r} was made for another pipeline than this Doc's, and would explain "
                "that one's model. Add a new explainer with nlp.add_pipe instead of source=, "
                "and make Docs with nlp.vocab."
            )
        self.nlp = self._source.nlp = calling_pipeline(self) or self.nlp
        names = self.nlp.pipe_names
        if {self.name, self.target} <= set(names) and names.index(self.target) > names.index(
            self.name
        ):
            raise SmartsubError(f"{self.name!r} must come after its target {self.target!r}.")

    def why_refused(self, plan: Sequence[tuple[Task, int]]) -> str | None:
        """plan: that of one document."""
        if (needed := count_work(plan)) <= self.max_variants:
            return None
        return (
            f"Explaining this document takes up to {needed:,} variants, past the limit of "
            f"{self.max_variants:,}. A long sentence's variants count several times. Split it, "
            "explain less, or raise `max_variants`."
        )

    def initialize(self, get_examples: Any = None, *, nlp: Language | None = None) -> None:
        if nlp is not None:
            self.nlp = self._source.nlp = nlp

    def to_parts(self) -> dict[str, bytes]:
        """The table, and the default encoder if that chooses substitutes, for offline use."""
        parts, source = {}, self.source
        needs_words = method_of(self.settings).uses_table or self.settings.word_scope == "content"
        if source.table is not None or (needs_words and self.nlp.lang == "en"):
            parts[_TABLE] = self.table.to_bytes()
            encoder = source.own_encoder()
            metas = map(self.nlp.get_pipe_meta, self.nlp.pipe_names)
            tags = any("token.pos" in meta.assigns for meta in metas)
            if self.nlp.lang == "en" and (encoder is None or not (encoder.can_tag or tags)):
                spare = source.get_spare().pipe.to_parts()
                parts.update({_SPARE + name: data for name, data in spare.items()})
        return {
            **parts,
            "cfg.json": json.dumps({"format": FORMAT, "parts": sorted(parts)}).encode(),
        }

    def from_parts(self, parts: Parts) -> Self:
        with parts.open("cfg.json") as data:
            cfg = json.loads(data)
            check_format(cfg.get("format"), FORMAT, f"{parts.where}/cfg.json")
            saved = list(cfg["parts"])
        if _TABLE in saved:
            with parts.open(_TABLE) as data:
                self.table = CandidateTable.from_bytes(data, f"{parts.where}/{_TABLE}")
        if any(name.startswith(_SPARE) for name in saved):
            self._source.spare = blank_default_encoder()
            self._source.spare.pipe.from_parts(parts.within(_SPARE))
        return self
