"""`teach`, from files to a changed pipeline."""

from pathlib import Path

from spacy.language import Language

from ..corpus.inputs import InputOptions, read_items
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
    existing = explainers(nlp)
    source = existing[0].source if existing else Source(nlp)
    with nlp.select_pipes(disable=[explainer.name for explainer in existing]):
        items = read_items(corrections, InputOptions(encoding=options.encoding))
        outcome = teach(
            nlp,
            labellers(nlp)[0],
            [read_correction(item, nlp) for item in items],
            others=[make_doc(nlp, item) for item in read_items(texts, options)] if texts else (),
            chooser=source.chooser() if variants else None,
            progress=progress,
        )
    if not existing and nlp.lang == "en":
        nlp.add_pipe("smartsub_explainer", config={"target": labellers(nlp)[0].name})
    return outcome
