"""The steps that `project.yml` needs to build the default pipeline."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from ..errors import SmartsubError
from ..pretrained import FOLDER
from . import options as shared
from .console import progress, say


@shared.command()
def fetch(
    sources: Annotated[
        Path, Argument(help="A JSON file that names corpora by commit and SHA-256.")
    ],
    output: Annotated[Path, Argument(help="The folder to put them in.")],
    local: Annotated[
        str, Option(help="Copy them from this folder instead of their repositories.")
    ] = "",
) -> None:
    """Fetch corpora and verify them."""
    from ..recipe.data.fetch import fetch_corpus, read_sources

    if str(output).startswith('"'):  # On Windows, Weasel leaves the quotes in.
        raise SmartsubError(f'{output}: starts with a quote. On Windows, add --vars.quote "".')
    corpora = read_sources(sources)
    for corpus in progress(corpora, len(corpora), "Corpora"):
        fetch_corpus(corpus, output, local=Path(local) if local else None)
        say(f"{corpus.name}: verified.")


@shared.command()
def prepare(
    data: Annotated[Path, Argument(help="The folder that `fetch` filled.")],
    output: Annotated[Path, Argument(help="The folder for the .spacy files.")],
    limit: Annotated[int, Option(min=0, help="The most documents in a file; 0 for all.")] = 0,
) -> None:
    """Convert and split the public corpora for the default pipeline."""
    import spacy

    from ..corpus.metadata import Dropped
    from ..recipe.data.prepare import prepare_corpora
    from ..storage.outputs import write_text

    dropped: list[Dropped] = []
    for name, count in prepare_corpora(
        data, output, spacy.blank("en"), limit=limit or None, on_drop=dropped.append
    ).items():
        say(f"{output / name}.spacy: {count} documents.")
    write_text(output / "dropped.txt", "".join(f"{item}\n" for item in dropped))
    say(f"{output / 'dropped.txt'} gives the reason for each of {len(dropped)} dropped items.")


@shared.command()
def build(
    step: Annotated[
        str, Argument(help="first, roles, splitter, ship, or a labelling or stage of the recipe.")
    ],
    work: Annotated[Path, Option(help="Holds `data` and `corpus`; gets `models`.")] = Path("work"),
    recipe: Annotated[Path, Option(help="The stages and sizes.")] = Path("configs/recipe.cfg"),
    scale: Annotated[float, Option(min=0, help="Multiply every number of words by this.")] = 1.0,
    gpu_id: shared.GpuId = -1,
) -> None:
    """Run one step of the recipe for the shipped weights. A step that was cut off resumes."""
    from ..api.pipelines import use_gpu
    from ..recipe.steps import Recipe

    use_gpu(gpu_id)
    say(f"{Recipe.read(recipe, work, scale, progress).run(step)}: done.")


@shared.command()
def pack(
    model: Annotated[str, Argument(help="A trained pipeline with srl and an explainer's table.")],
    output: Annotated[
        Path, Option("--output", "-o", help="Default: this package's own weights.")
    ] = FOLDER,
    bits: Annotated[int, Option(help="For each weight of the encoder's change: 4 or 8.")] = 4,
) -> None:
    """Rebuild the default weights from a trained pipeline."""
    from ..api.loading import load
    from ..api.table_building import pack_pipeline

    pack_pipeline(load(model), output, bits=bits)
    size = sum(file.stat().st_size for file in output.iterdir() if file.is_file())
    say(f"{output}: {size / 1e6:.1f} MB.")
