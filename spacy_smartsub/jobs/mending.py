"""`teach` and `diff` from files to results."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.inputs import InputOptions, read_items
from ..corpus.records import doc_to_record, record_to_doc
from ..errors import SmartsubError
from ..explainer.substitution.source import Source
from ..mending.corrections import read_correction
from ..mending.teaching import Outcome, teach
from ..runtime.progress import Progress
from .job import explainers, labellers, make_doc


def teach_pipeline(
    nlp: Language,
    corrections: Path,
    texts: Path | None,
    options: InputOptions,
    *,
    variants: bool,
    progress: Progress,
) -> Outcome:
    """The pipeline is changed in place, and gets an explainer if it has none."""
    if not labellers(nlp):
        raise SmartsubError(f"The pipeline has no srl component to teach: {nlp.pipe_names}.")
    own = explainers(nlp)
    source = own[0].source if own else Source(nlp)
    with nlp.select_pipes(disable=[explainer.name for explainer in own]):
        items = read_items(corrections, InputOptions(encoding=options.encoding))
        outcome = teach(
            nlp,
            labellers(nlp)[0],
            [read_correction(item, nlp) for item in items],
            others=[make_doc(nlp, item) for item in read_items(texts, options)] if texts else (),
            chooser=source.chooser() if variants else None,
            progress=progress,
        )
    if not own and nlp.lang == "en":
        nlp.add_pipe("smartsub_explainer", config={"target": labellers(nlp)[0].name})
    return outcome


def relabel(nlp: Language, docs: Iterable[Doc]) -> Iterator[tuple[Doc, Doc]]:
    """Each Doc, beside the same input as another pipeline reads it."""

    def again(doc: Doc) -> tuple[Doc, Any]:
        return record_to_doc(doc_to_record(doc), nlp), doc

    for after, before in nlp.pipe(map(again, docs), as_tuples=True, batch_size=32):
        yield before, after
