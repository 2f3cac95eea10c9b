"""`smartsub candidates`"""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import SmartsubError
from . import options as shared
from .console import progress, say


@shared.command(shared.LABELLER, shared.INPUT)
def candidates(
    sources: Annotated[
        list[Path], Argument(help="The corpus: files or folders of any kind of input.")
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
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Build a table of substitutes from a corpus, with a pipeline's own encoder."""
    from ..api.pipelines import PipelineSpec
    from ..api.table_building import choose_encoder, read_tagged
    from ..explainer.substitution.building import build_table
    from ..explainer.substitution.encoders import default_encoder
    from ..storage.outputs import atomic, refuse_overwrite
    from .documents import input_options

    if output is None and pipeline is None:
        raise SmartsubError("Say where the table goes: --output FILE, --pipeline FOLDER, or both.")
    if pipeline is not None and Path(model).resolve() == pipeline.resolve():
        raise SmartsubError(f"{pipeline}: is the input model. Choose another folder.")
    refuse_overwrite(output, *sources)
    nlp = PipelineSpec(model, None, shared.given(flags, shared.LABELLER), gpu_id=gpu_id).load()
    chosen = choose_encoder(nlp, encoder)
    if pipeline is not None:
        explainer: Any = nlp.add_pipe("smartsub_explainer", config=shared.given({"target": target}))
        explainer.runner()  # A wrong target is reported before the long work.
        nlp.remove_pipe("smartsub_explainer")
    table = build_table(
        progress(read_tagged(nlp, sources, input_options(flags)), None, "Documents"),
        chosen,
        language=str(nlp.lang),
        tagger=default_encoder(flags["base_encoder"]) if nlp.lang == "en" else None,
        min_count=min_count,
        max_size=max_size,
    )
    if output is not None:
        table.to_disk(output)
    if pipeline is not None:
        explainer = nlp.add_pipe("smartsub_explainer", config=shared.given({"target": target}))
        explainer.table = table
        with atomic(pipeline, folder=True) as partial:
            nlp.to_disk(partial)
    say(f"{len(table)} candidates, from the encoder {table.encoder}.")
