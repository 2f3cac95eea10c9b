"""`explain()`: a model that is no part of a spaCy pipeline."""

from collections.abc import Callable, Mapping, Sequence
from functools import cache
from numbers import Integral
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc

from ..annotation.explanation import Explanation, read_explanations, write_records
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..explainer.predictors.classes import Classes
from ..explainer.predictors.function import FunctionClassifier, FunctionPredictor
from ..explainer.predictors.kinds import make_predictor
from ..explainer.predictors.protocol import Predictor
from ..explainer.scoring.engine import score_tasks
from ..explainer.scoring.recording import make_records
from ..explainer.scoring.runner import Runner
from ..explainer.scoring.task import Task
from ..explainer.settings import Settings
from ..explainer.substitution.source import Source
from ..explainer.substitution.table import CandidateTable
from ..huggingface.model import Classifier
from ..neural.turns import take_turn
from ..text.bio import TagSet, spans_from_tags

_FUNCTION, _PIPELINE = "function", "hf"


def explain(
    predict: Any,
    words: str | Sequence[str],
    *,
    labels: Sequence[str] | Mapping[Any, Any] | None = None,
    gold: Any = None,
    method: str = "smart",
    attention: Callable[[list[str]], Any] | None = None,
    candidates: str | Path | None = None,
    base_encoder: str | None = None,
    **settings: Any,
) -> list[Explanation]:
    """Explain each span or class that a model finds.

    predict, words and labels are one of:
        a transformers token- or text-classification pipeline; a text or several; None
        a function from texts to (texts x classes) probabilities; a text or several; the classes
        a function from word lists to (words x tags) arrays; one list of words; the BIO tags
    labels: in the order of the columns, or a map between labels and columns.
    gold: a class; spans as {"text", "label"} or (start_char, end_char, label); or for a tagging
        function, one tag a word. For several texts, a list with one such for each.
    attention: for method="attention" on a tagging function; maps a word list to (words x words).
    settings: as for the `smartsub_explainer` component.
    """
    chosen, target = Settings.create(method=method, **settings), _FUNCTION
    predictor: Predictor
    if hasattr(predict, "model") and hasattr(predict, "tokenizer") and labels is None:
        nlp, target = spacy.blank("en"), _PIPELINE
        pipe: Any = nlp.add_pipe("smartsub_transformers", target)
        pipe.classifier = Classifier(predict.model, predict.tokenizer)
        docs = [nlp(doc) for doc in _texts(nlp, words, gold, pipe.classifier.tags_words)]
        predictor = make_predictor(nlp, target)
    elif labels is None:
        raise SmartsubError("A function needs `labels`: the tag or class of each of its columns.")
    elif any(label == "O" or label[:2] in ("B-", "I-") for label in _in_order(labels)):
        docs, spans = [_word_list(words, gold)], None if gold is None else spans_from_tags(gold)
        predictor = FunctionPredictor(predict, TagSet(_in_order(labels)), spans, attention)
    else:
        docs = _texts(_english(), words, gold, False)
        predictor = FunctionClassifier(predict, Classes(target, _in_order(labels), True, 0.5))
    table = CandidateTable.from_disk(candidates) if candidates else None
    runner = Runner(predictor, Source(table=table, base_encoder=base_encoder).chooser(), chosen)
    with take_turn():
        for doc in docs:
            tasks = [task for task in map(Task, predictor.cases(doc)) if task.predictions]
            pairs = zip(tasks, score_tasks(tasks, runner), strict=True)
            records = [r for pair in pairs for r in make_records(*pair, chosen.to_dict(), target)]
            write_records(doc, target, records)
    return [explanation for doc in docs for explanation in read_explanations(doc)]


@cache
def _english() -> Language:
    return spacy.blank("en")


def _in_order(labels: Sequence[str] | Mapping[Any, Any]) -> list[str]:
    if not isinstance(labels, Mapping):
        return list(map(str, labels))
    by_label = all(isinstance(value, Integral) for value in labels.values())
    columns = {str(v if by_label else k): str(k if by_label else v) for k, v in labels.items()}
    if set(columns) != set(map(str, range(len(labels)))):
        raise SmartsubError(f"`labels` must number its columns from 0 to {len(labels) - 1}.")
    return [columns[str(i)] for i in range(len(labels))]


def _word_list(words: Sequence[str], gold: Sequence[str] | None) -> Doc:
    if isinstance(words, str) or not all(isinstance(word, str) and word for word in words):
        raise SmartsubError("`words` must be a list of strings, one a word and none empty.")
    if gold is not None:
        if len(gold) != len(words):
            raise SmartsubError(f"`gold` has {len(gold)} tags for {len(words)} words.")
        if bad := [tag for tag in gold if tag != "O" and str(tag)[:2] not in ("B-", "I-")]:
            raise SmartsubError(f"`gold` must hold BIO tags, and has {bad[0]!r}.")
    return Doc(_english().vocab, list(words), [i < len(words) - 1 for i in range(len(words))])


def _texts(nlp: Language, given: str | Sequence[str], gold: Any, has_spans: bool) -> list[Doc]:
    texts, golds = ([given], [gold]) if isinstance(given, str) else (list(given), gold)
    golds = [None] * len(texts) if golds is None else golds
    if isinstance(golds, str) or len(golds) != len(texts):
        raise SmartsubError(f"`gold` must be a list with one entry for each of {len(texts)} texts.")
    docs = []
    for text, wanted in zip(texts, golds, strict=True):
        record: dict[str, Any] = {"text": text}
        if wanted is not None and has_spans:
            record["gold_spans"] = [_span(span) for span in wanted]
        elif wanted is not None:
            record["gold_cats"] = wanted if isinstance(wanted, Mapping) else {str(wanted): 1.0}
        docs.append(record_to_doc(record, nlp, target=_PIPELINE))
    return docs


def _span(span: Any) -> Any:
    if isinstance(span, tuple | list) and len(span) == 3:
        return dict(zip(("start_char", "end_char", "label"), span, strict=True))
    return span
