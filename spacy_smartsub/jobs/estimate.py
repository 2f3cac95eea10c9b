"""What explaining a corpus would cost."""

import time
from collections.abc import Iterable
from dataclasses import dataclass

from spacy.tokens import Doc

from ..explainer.pipe import Explainer
from ..explainer.predictors.variants import substitute
from ..explainer.scoring.engine import variant_work

_TIMING_SECONDS = 2


@dataclass
class Estimate:
    documents: int = 0
    variants: int = 0
    seconds: float = 0.0
    # Documents that are past an explainer's `max_variants`.
    refused: int = 0


def estimate(explainers: list[Explainer], docs: Iterable[Doc]) -> Estimate:
    """Count the variants of labelled Docs, and time the model on some of the first."""
    result, work, timed_work, seconds = Estimate(), 0.0, 0.0, 0.0
    runners = [(explainer, explainer.runner()) for explainer in explainers]
    for doc in docs:
        result.documents += 1
        for explainer, runner in runners:
            plan = explainer.plan(doc, runner)
            result.refused += bool(explainer.why_refused(plan))
            for task, count in plan:
                result.variants, work = result.variants + count, work + count * variant_work(task)
                if seconds < _TIMING_SECONDS:
                    size = max(1, min(count, 32, int(2000 / variant_work(task))))
                    trial = [substitute(task.sentence, {0: str(i)}) for i in range(size)]
                    runner.prepare([task])
                    start = time.perf_counter()
                    runner.measure([task], [trial])
                    seconds += time.perf_counter() - start
                    timed_work += len(trial) * variant_work(task)
    result.seconds = seconds * work / max(timed_work, 1)
    return result
