"""`teach`, from files to a changed pipeline."""

from collections.abc import Iterator
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..errors import SmartsubError
from ..inputs.entries import note
from ..inputs.reading import InputOptions, read_items
from ..runtime.progress import Progress
from ..teaching.corrections import read_correction
from ..teaching.learning import Outcome, teach
from .pipelines import explainers, labellers
from .processing import make_doc


def teach_pipeline(
    nlp: Language,
    corrections: Path,
    texts: Path | None,
    options: InputOptions,
    *,
    progress: Progress,
) -> Outcome:
    """The pipeline is changed in place, and gets an explainer if it has none."""
    if not labellers(nlp):
        raise SmartsubError(f"The pipeline has no srl component to teach: {nlp.pipe_names}.")
    existing = explainers(nlp)
    with nlp.select_pipes(disable=[explainer.name for explainer in existing]):
        items = read_items(corrections, InputOptions(encoding=options.encoding))
        outcome = teach(
            nlp,
            labellers(nlp)[0],
            [read_correction(item, nlp) for item in items],
            others=list(_readable(nlp, texts, options)) if texts else (),
            progress=progress,
        )
    if not existing and nlp.lang == "en":
        nlp.add_pipe("smartsub_explainer", config={"target": labellers(nlp)[0].name})
    return outcome


def _readable(nlp: Language, path: Path, options: InputOptions) -> Iterator[Doc]:
    for item in read_items(path, options):
        try:
            yield make_doc(nlp, item)
        except SmartsubError as error:
            note(f"Not rehearsed: {error}")
