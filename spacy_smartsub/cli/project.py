"""The steps that `project.yml` needs to build the default pipeline."""

from pathlib import Path
from typing import Annotated

import spacy
from typer import Argument, Option

from ..api import load
from ..building.recipe import Recipe
from ..corpus.metadata import Dropped
from ..corpus.recipe.fetch import fetch_corpus, read_sources
from ..corpus.recipe.prepare import prepare_corpora
from ..errors import SmartsubError
from ..jobs.job import explainers
from ..pretrained import CANDIDATES, FOLDER
from ..srl.component import SemanticRoleLabeller
from ..srl.weights import pack_pretrained
from ..storage.files import write_text
from .console import progress, say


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
    corpora = read_sources(sources)
    for corpus in progress(corpora, len(corpora), "Corpora"):
        fetch_corpus(corpus, output, local=Path(local) if local else None)
        say(f"{corpus.name}: verified.")


def prepare(
    data: Annotated[Path, Argument(help="The folder that `fetch` filled.")],
    output: Annotated[Path, Argument(help="The folder for the .spacy files.")],
) -> None:
    """Convert and split the public corpora for the default pipeline."""
    dropped: list[Dropped] = []
    for name, count in prepare_corpora(
        data, output, spacy.blank("en"), on_drop=dropped.append
    ).items():
        say(f"{output / name}.spacy: {count} documents.")
    write_text(output / "dropped.txt", "".join(f"{item}\n" for item in dropped))
    say(f"{output / 'dropped.txt'} gives the reason for each of {len(dropped)} dropped items.")


def build(
    step: Annotated[
        str, Argument(help="`label`, `splitter`, or the name of a stage in the recipe.")
    ],
    work: Annotated[Path, Option(help="Holds `data` and `corpus`; gets `models`.")] = Path("work"),
    recipe: Annotated[Path, Option(help="The stages and sizes.")] = Path("configs/recipe.cfg"),
    scale: Annotated[float, Option(min=0, help="Multiply every number of words by this.")] = 1.0,
) -> None:
    """Run one step of the recipe for the shipped weights. A step that was cut off resumes."""
    steps = Recipe.read(recipe, work)
    if step == "label":
        steps.label(work / "data", scale=scale, progress=progress)
    elif step == "splitter":
        say(f"{steps.split(work / 'data', scale=scale)}: done.")
    else:
        say(f"{steps.train(step, scale=scale, progress=progress)}: done.")


def pack(
    model: Annotated[str, Argument(help="A trained pipeline with srl and an explainer's table.")],
    output: Annotated[
        Path, Option("--output", "-o", help="Default: this package's own weights.")
    ] = FOLDER,
    bits: Annotated[int, Option(help="For each weight of the encoder's change: 4 or 8.")] = 4,
) -> None:
    """Rebuild the default weights from a trained pipeline."""
    nlp = load(model)
    srl = next((pipe for _, pipe in nlp.pipeline if isinstance(pipe, SemanticRoleLabeller)), None)
    encoder = explainers(nlp)[0].source.own_encoder() if explainers(nlp) else None
    if srl is None or encoder is None or encoder.pipe is not srl:
        raise SmartsubError(
            f"{model} needs an srl, and an explainer whose table that srl built. "
            "`smartsub candidates --pipeline` writes such a pipeline."
        )
    table = explainers(nlp)[0].table
    pack_pretrained(srl.model, srl.schema, output, bits=bits)
    # Packing rounds the encoder's weights, and the table must recognise the rounded encoder.
    srl.load_packed(output)
    table.fingerprint = encoder.fingerprint()
    table.to_disk(output / CANDIDATES)
    say(f"{output}: {sum(file.stat().st_size for file in output.iterdir()) / 1e6:.1f} MB.")
