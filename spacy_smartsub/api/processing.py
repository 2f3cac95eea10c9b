"""Running a pipeline over users' files, so that a document which fails costs only itself."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.items import Item
from ..corpus.metadata import set_number
from ..corpus.records import record_to_doc
from ..errors import SmartsubError
from ..explainer.predictors.kinds import gold_reader
from ..inputs.reading import InputOptions, read_items
from ..runtime.batching import batch_in_order
from .pipelines import explainers

_BATCH_CHARACTERS = 4000


def read_for(nlp: Language, path: Path, options: InputOptions) -> Iterator[Item]:
    """The documents of a file or folder, with the gold that the pipeline's target needs."""
    target = next((explainer.target for explainer in explainers(nlp)), None)
    gold = gold_reader(nlp, target) if target else None
    return read_items(path, options, target=target or "srl", gold=gold)


def make_doc(nlp: Language, item: Item) -> Doc:
    record = item.record()
    with item.located():
        doc = record_to_doc(record, nlp, target=next((e.target for e in explainers(nlp)), "srl"))
    set_number(doc, item.number)
    return doc


def process(nlp: Language, items: Iterable[Item]) -> Iterator[tuple[Item, Doc | SmartsubError]]:
    """Each item's Doc, or the reason why it has none."""
    for batch in batch_in_order(items, _size, _BATCH_CHARACTERS):
        try:
            docs = list(nlp.pipe([make_doc(nlp, item) for item in batch]))
        except Exception:
            yield from ((item, _process_alone(nlp, item)) for item in batch)
        else:
            yield from zip(batch, docs, strict=True)


def _process_alone(nlp: Language, item: Item) -> Doc | SmartsubError:
    try:
        doc = make_doc(nlp, item)
        with item.located():
            return nlp(doc)
    except SmartsubError as error:
        return error
    except Exception as error:  # Any component may fail on one document.
        return SmartsubError(f"{item.where}: {type(error).__name__}: {error}")


def _size(item: Item) -> int:
    return len(item.content if isinstance(item.content, str) else str(item.content.get("text")))
