"""`explain()`: a model that is no part of a spaCy pipeline."""

import sys
import warnings
from collections.abc import Callable, Mapping, Sequence
from contextlib import nullcontext
from functools import cache, partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import is_in_jupyter

from ..annotation.explanation import Explanation, read_explanations, write_records
from ..corpus.records import record_to_doc
from ..errors import SmartsubError, SmartsubWarning
from ..explainer.methods.method import method_of
from ..explainer.predictors.function import FunctionPredictor
from ..explainer.predictors.kinds import make_predictor
from ..explainer.predictors.protocol import Predictor
from ..explainer.scoring.engine import score_tasks
from ..explainer.scoring.recording import make_records
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings
from ..explainer.substitution.source import Source
from ..explainer.substitution.table import CandidateTable
from ..external.annotator import widen_tokenizer
from ..external.classifiers import Classifier, FunctionClassifier
from ..external.opening import Model, fetch, wrap
from ..external.span_finders import ANSWER
from ..neural.turns import take_turn
from ..pretrained import HUGGING_FACE
from ..runtime.progress import counting_calls
from ..text.bio import TagSet, spans_from_tags
from ..text.inflection import looks_foreign

_FUNCTION, _PIPELINE = "function", "hf"
Text = str | Mapping[str, str]


def explain(
    predict: Any,
    words: Text | Sequence[Text],
    *,
    labels: Sequence[str] | Mapping[Any, Any] | None = None,
    gold: Any = None,
    method: str = "smart",
    multi_label: bool | None = None,
    threshold: float | None = None,
    attention: Callable[[list[str]], Any] | None = None,
    candidates: str | Path | None = None,
    base_encoder: str | None = None,
    **settings: Any,
) -> list[Explanation]:
    """Explain each span, class or score that a model gives.

    predict, words and labels are one of:
        a transformers pipeline, or "hf:NAME"; texts; for zero-shot, the classes
        a function from texts to (texts x classes) probabilities; texts; the classes
        a function from texts to one number each; texts; None
        a function from word lists to (words x tags) arrays; one list of words; the BIO tags
    Texts are one or a list of: a string, {"text", "text_pair"} or {"question", "context"}.
    labels: in the order of the columns, or a map between labels and columns.
    gold: a class, a list of classes, a number or an answer; spans as {"text", "label"} or
        (start_char, end_char, label); or for a tagging function, one tag a word. For several
        texts, a list with one such for each.
    multi_label: whether classes are chosen each by itself.
    threshold: the score from which one is chosen, or past which a number counts as changed.
    attention: for method="attention" on a tagging function; maps a word list to (words x words).
    settings: as for the `smartsub_explainer` component.
    """
    chosen, target = Settings.create(method=method, **settings), _FUNCTION
    names = None if labels is None else _in_order(labels)
    predictor: Predictor
    if not hasattr(predict, "tokenizer") and callable(predict) and _are_tags(names or ()):
        docs, spans = [_word_list(words, gold)], None if gold is None else spans_from_tags(gold)
        predictor = FunctionPredictor(predict, TagSet(names or ()), spans, attention)
    else:
        model = _open(predict, names, multi_label)
        target = _FUNCTION if isinstance(model, FunctionClassifier) else _PIPELINE
        nlp = spacy.blank("en", vocab=_english().vocab)
        nlp.tokenizer = _english().tokenizer
        pipe: Any = nlp.add_pipe("smartsub_transformers", target, config={"threshold": threshold})
        pipe.external = model
        records = _records(words, gold, model)
        docs = [pipe(record_to_doc(record, nlp, target=target)) for record in records]
        predictor = make_predictor(nlp, target)
    table = CandidateTable.from_disk(candidates) if candidates else None
    runner = Runner(predictor, Source(table=table, base_encoder=base_encoder).chooser(), chosen)
    if not (chosen.language_model or table) and method_of(chosen).substitutes:
        _warn_of_language(docs)
    describe = partial(
        make_records,
        settings=chosen.to_dict(),
        target=target,
        model=getattr(predictor, "model_name", None),
    )
    is_watched = sys.stderr.isatty() or is_in_jupyter()
    with take_turn(), counting_calls() if is_watched else nullcontext():
        nested = [[t for t in map(Task, predictor.cases(doc)) if t.predictions] for doc in docs]
        # All texts go together, so that their variants fill batches.
        scores = score_tasks([task for tasks in nested for task in tasks], runner)
        for doc, tasks in zip(docs, nested, strict=True):
            write_records(doc, target, [r for task in tasks for r in describe(task, next(scores))])
    return [explanation for doc in docs for explanation in read_explanations(doc)]


def _are_tags(labels: Sequence[str]) -> bool:
    return any(label == "O" or label[:2] in ("B-", "I-") for label in labels)


def _open(predict: Any, labels: list[str] | None, multi_label: bool | None) -> Model:
    if not isinstance(predict, str):
        return wrap(predict, labels, multi_label)
    if not predict.startswith(HUGGING_FACE):
        raise SmartsubError(f"To explain a Hugging Face model, write {HUGGING_FACE + predict!r}.")
    return fetch(predict.removeprefix(HUGGING_FACE), labels, multi_label)


def _warn_of_language(docs: Sequence[Doc]) -> None:
    if foreign := next((doc.text for doc in docs if looks_foreign(doc.text)), None):
        warnings.warn(
            f"{foreign[:40]!r} does not look like English, and the substitutes are. Name a masked "
            "language model that knows it, such as "
            "language_model='google-bert/bert-base-multilingual-cased'.",
            SmartsubWarning,
            stacklevel=3,
        )


@cache
def _english() -> Language:
    return widen_tokenizer(spacy.blank("en"))


def _in_order(labels: Sequence[str] | Mapping[Any, Any]) -> list[str]:
    if not isinstance(labels, Mapping):
        return list(map(str, labels))
    by_label = all(isinstance(value, Integral) for value in labels.values())
    columns = {str(v if by_label else k): str(k if by_label else v) for k, v in labels.items()}
    if set(columns) != set(map(str, range(len(labels)))):
        raise SmartsubError(f"`labels` must number its columns from 0 to {len(labels) - 1}.")
    return [columns[str(i)] for i in range(len(labels))]


def _word_list(words: Any, gold: Sequence[str] | None) -> Doc:
    if isinstance(words, str) or not all(isinstance(word, str) and word for word in words):
        raise SmartsubError("`words` must be a list of strings, one a word and none empty.")
    if gold is not None:
        if len(gold) != len(words):
            raise SmartsubError(f"`gold` has {len(gold)} tags for {len(words)} words.")
        if bad := [tag for tag in gold if tag != "O" and str(tag)[:2] not in ("B-", "I-")]:
            raise SmartsubError(f"`gold` must hold BIO tags, and has {bad[0]!r}.")
    return Doc(_english().vocab, list(words), [i < len(words) - 1 for i in range(len(words))])


def _records(given: Text | Sequence[Text], gold: Any, model: Model) -> list[dict[str, Any]]:
    is_one = isinstance(given, str | Mapping)
    texts, golds = ([given], [gold]) if is_one else (list(given), gold)
    golds = [None] * len(texts) if golds is None else golds
    if isinstance(golds, str | Real) or len(golds) != len(texts):
        raise SmartsubError(f"`gold` must be a list with one entry for each of {len(texts)} texts.")
    records = []
    for text, wanted in zip(texts, golds, strict=True):
        record = dict(text) if isinstance(text, Mapping) else {"text": text}
        if set(record) not in ({"text"}, {"text", "text_pair"}, {"question", "context"}):
            raise SmartsubError(
                f"A text has the keys {list(record)}. A pair has 'text' and 'text_pair', or "
                "'question' and 'context'."
            )
        records.append(record if wanted is None else record | _gold(wanted, model))
    return records


def _gold(wanted: Any, model: Model) -> dict[str, Any]:
    if not isinstance(model, Classifier):
        spans = [wanted] if isinstance(wanted, str | Mapping) else wanted
        return {"gold_spans": [_span(span) for span in spans]}
    if isinstance(wanted, Real) and len(model.labels) == 1:
        return {"gold_cats": {model.labels[0]: float(wanted)}}
    if isinstance(wanted, Mapping):
        return {"gold_cats": dict(wanted)}
    names = [str(name) for name in (wanted if isinstance(wanted, list | tuple | set) else [wanted])]
    if unknown := [name for name in names if name not in model.labels]:
        raise SmartsubError(f"The gold names {unknown}, but the classes are {model.labels}.")
    return {"gold_cats": {label: float(label in names) for label in model.labels}}


def _span(span: Any) -> Any:
    if isinstance(span, tuple | list) and len(span) == 3:
        return dict(zip(("start_char", "end_char", "label"), span, strict=True))
    return {"text": span, "label": ANSWER} if isinstance(span, str) else span
