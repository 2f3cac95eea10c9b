"""`smartsub candidates`"""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

from spacy.language import Language
from spacy.tokens import Doc
from typer import Argument, Option

from ..corpus.formats.docbin import read_docbin
from ..corpus.inputs import input_files, read_items
from ..errors import SmartsubError
from ..explainer.substitution.building import build_table
from ..explainer.substitution.encoders import default_encoder, pipeline_encoders
from ..jobs.job import Job, make_doc
from ..srl.component import SemanticRoleLabeller
from ..storage.files import refuse_overwrite
from . import options as shared
from .console import progress, say


def candidates(
    sources: Annotated[
        list[Path], Argument(help="The corpus: .txt, .jsonl or .spacy files or folders.")
    ],
    output: Annotated[
        Path | None, Option("--output", "-o", help="The table file to write.")
    ] = None,
    pipeline: Annotated[
        Path | None, Option(help="Save the model here, with an explainer and the table.")
    ] = None,
    model: shared.Model = "biomedical",
    target: shared.Target = None,
    encoder: Annotated[str | None, Option(help="The component whose encoder to use.")] = None,
    min_count: Annotated[int, Option(min=1, help="Drop words that occur less often.")] = 1,
    max_size: Annotated[int, Option(min=1, help="Keep this many of the most frequent.")] = 20_000,
    base_encoder: shared.BaseEncoder = None,
    gpu_id: shared.GpuId = -1,
) -> None:
    """Build a table of substitutes from a corpus, with a pipeline's own encoder."""
    if output is None and pipeline is None:
        raise SmartsubError("Say where the table goes: --output FILE, --pipeline FOLDER, or both.")
    if pipeline is not None and Path(model).resolve() == pipeline.resolve():
        raise SmartsubError(f"{pipeline}: is the input model. Choose another folder.")
    refuse_overwrite(output, *sources)
    files = [file for source in sources for file in input_files(source)]
    nlp = Job(model, None, shared.given(base_encoder=base_encoder), gpu_id=gpu_id).load()
    encoders = {found.pipe.name: found for found in pipeline_encoders(nlp) if found.is_ready}
    if not encoders or (encoder is not None and encoder not in encoders):
        raise SmartsubError(
            f"No such encoder. The components with one are: {', '.join(encoders) or 'none'}."
        )
    if pipeline is not None:
        explainer: Any = nlp.add_pipe("smartsub_explainer", config=shared.given(target=target))
        explainer.runner()  # A wrong target is reported before the long work.
        nlp.remove_pipe("smartsub_explainer")
    table = build_table(
        progress(_tagged(nlp, files), None, "Documents"),
        encoders[encoder or next(iter(encoders))],
        language=str(nlp.lang),
        tagger=default_encoder(base_encoder) if nlp.lang == "en" else None,
        min_count=min_count,
        max_size=max_size,
    )
    if output is not None:
        table.to_disk(output)
    if pipeline is not None:
        explainer = nlp.add_pipe("smartsub_explainer", config=shared.given(target=target))
        explainer.table = table
        pipeline.parent.mkdir(parents=True, exist_ok=True)
        nlp.to_disk(pipeline)
    say(f"{len(table)} candidates, from the encoder {table.encoder}.")


def _tagged(nlp: Language, files: list[Path]) -> Iterator[Doc]:
    """A corpus's own tags are better than the pipeline's."""
    # srl tags while the table is built, from the same pass of its encoder.
    skipped = [name for name, pipe in nlp.pipeline if isinstance(pipe, SemanticRoleLabeller)]
    for file in files:
        if file.suffix == ".spacy":
            docs = read_docbin(file, nlp.vocab)
        else:
            docs = (make_doc(nlp, item) for item in read_items(file))
        for doc in docs:
            yield doc if doc.has_annotation("POS") else nlp(doc, disable=skipped)
