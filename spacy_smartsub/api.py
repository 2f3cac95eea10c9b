"""`load()` and `explain()`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import dot_to_dict, is_package

from .annotation.explanation import Explanation, read_explanations, write_records
from .errors import SmartsubError
from .explainer.predictors.function import FunctionPredictor, Predict
from .explainer.scoring.engine import make_records, score_tasks
from .explainer.scoring.runner import Runner
from .explainer.scoring.task import Task
from .explainer.settings import Settings
from .explainer.substitution.source import Source
from .explainer.substitution.table import CandidateTable
from .pretrained import MODELS
from .text.bio import TagSet, spans_from_tags


def load(
    name: str | Path = "biomedical",
    *,
    exclude: str | Iterable[str] = (),
    config: Mapping[str, Any] | None = None,
    **options: Any,
) -> Language:
    """A shipped pipeline ("biomedical", "general" or "accurate"), or any that `spacy.load` takes.

    exclude, config and the other options are `spacy.load`'s.
    """
    overrides = dict(config or {})
    if name not in MODELS:
        if not (Path(name) / "config.cfg").exists() and not is_package(str(name)):
            raise SmartsubError(
                f"No pipeline {str(name)!r}. Name one of {', '.join(MODELS)}, an installed spaCy "
                "package, or a folder with a config.cfg."
            )
        return spacy.load(name, exclude=exclude, config=overrides, **options)
    components = {
        "srl": {"factory": "srl", "pretrained": name},
        "smartsub_explainer": {"factory": "smartsub_explainer"},
    }
    base = {"nlp": {"lang": "en", "pipeline": list(components)}, "components": components}
    merged = spacy.Config(base).merge(dot_to_dict(spacy.util.dict_to_dot(overrides)))
    meta = {"name": f"smartsub_{name}"}
    return spacy.util.get_lang_class("en").from_config(
        merged, exclude=exclude, meta=meta, auto_fill=True, **options
    )


@cache
def _english() -> Language:
    return spacy.blank("en")


def explain(
    predict: Predict,
    words: Sequence[str],
    *,
    labels: Sequence[str],
    gold: Sequence[str] | None = None,
    method: str = "smart",
    attention: Callable[[list[str]], Any] | None = None,
    candidates: str | Path | None = None,
    base_encoder: str | None = None,
    **settings: Any,
) -> list[Explanation]:
    """Explain each span that a tagger finds in `words`.

    predict: maps a list of word lists to a list of (words x labels) probability arrays.
    labels: the BIO tag of each column.
    gold: one tag a word, for Usefulness.
    attention: for method="attention"; maps a word list to a (words x words) array.
    settings: as for the `smartsub_explainer` component.
    """
    chosen = Settings.create(method=method, **settings)
    if isinstance(words, str) or not all(isinstance(word, str) and word for word in words):
        raise SmartsubError("`words` must be a list of strings, one a word and none empty.")
    if gold is not None:
        if len(gold) != len(words):
            raise SmartsubError(f"`gold` has {len(gold)} tags for {len(words)} words.")
        if bad := [tag for tag in gold if tag != "O" and str(tag)[:2] not in ("B-", "I-")]:
            raise SmartsubError(f"`gold` must hold BIO tags, and has {bad[0]!r}.")
    doc = Doc(_english().vocab, list(words), [i < len(words) - 1 for i in range(len(words))])
    spans = None if gold is None else spans_from_tags(gold)
    predictor = FunctionPredictor(predict, TagSet(labels), spans, attention)
    table = CandidateTable.from_disk(candidates) if candidates else None
    runner = Runner(predictor, Source(table=table, base_encoder=base_encoder).chooser(), chosen)
    tasks = [task for task in map(Task, predictor.cases(doc)) if task.subjects]
    for task, scores in zip(tasks, score_tasks(tasks, runner), strict=True):
        write_records(doc, "function", make_records(task, scores, runner, "function"))
    return read_explanations(doc)
