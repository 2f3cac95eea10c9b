"""`teach`, from files to a changed pipeline."""

from pathlib import Path

from spacy.language import Language

from ..api.pipelines import explainers, labellers, make_doc
from ..errors import SmartsubError
from ..inputs.reading import InputOptions, read_items
from ..runtime.progress import Progress
from .corrections import read_correction
from .learning import Outcome, teach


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
            others=[make_doc(nlp, item) for item in read_items(texts, options)] if texts else (),
            progress=progress,
        )
    if not existing and nlp.lang == "en":
        nlp.add_pipe("smartsub_explainer", config={"target": labellers(nlp)[0].name})
    return outcome
