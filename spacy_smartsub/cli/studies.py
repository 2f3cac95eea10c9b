"""The two experiments: `smartsub reproduce` and `smartsub tasc`."""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import SmartsubError
from ..runtime.extras import require
from ..storage.outputs import write_text
from . import options as shared
from .console import print_lines, progress

Folder = Annotated[Path, Argument(help="The folder for the results and their cache.")]


@shared.command(shared.EXPLAINER, shared.LABELLER)
def reproduce(
    data: Annotated[Path, Argument(help="Annotated sentences, such as the PASBio+ test families.")],
    output: Folder,
    model: shared.Model = "biomedical",
    honesty: Annotated[int, Option(min=4, help="Sentences for Smart and Honesty.")] = 400,
    removal: Annotated[int, Option(min=1, help="Sentences for the removal tests.")] = 100,
    subsample: Annotated[int, Option(min=1, help="Sentences for LIME, SHAP and Shapley.")] = 100,
    lime_samples: Annotated[int, Option(min=2, help="LIME's samples a sentence.")] = 1000,
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Run the Smart Substitution experiments, and set the published figures beside ours."""
    from ..api.pipelines import PipelineSpec, explainers
    from ..corpus.annotated import read_annotated
    from ..evaluation.study import Study
    from ..recipe.studies import reproduce as experiments

    srl, settings = (shared.given(flags, group) for group in (shared.LABELLER, shared.EXPLAINER))
    nlp = PipelineSpec(model, (), srl, settings, gpu_id).load()
    explainer, docs = explainers(nlp)[0], list(read_annotated(data, nlp))
    size = max(honesty, removal, subsample)
    study = Study(explainer, docs, sentences=size, cache=output / "cache", progress=progress)
    sizes = experiments.Sizes(honesty, removal, subsample, lime_samples)
    print_lines(experiments.reproduce(study, explainer, sizes, output))


@shared.command()
def tasc(
    data: Annotated[Path, Argument(help="The folder with SST-2's stsa.binary.* files.")],
    output: Folder,
    encoders: Annotated[str, Option(help="Separated by commas.")] = "lstm,gru,cnn,mlp,transformer",
    epochs: Annotated[int, Option(min=1, help="For the small encoders.")] = 6,
    transformer_epochs: Annotated[int, Option(min=1)] = 2,
    lstm_seeds: Annotated[int, Option(min=1)] = 3,
    sentences: Annotated[int, Option(min=1, help="Test sentences for the flips.")] = 200,
    limit: Annotated[
        int, Option(min=0, help="Use only this many lines of each file; 0 for all.")
    ] = 0,
    initial_score: Annotated[
        float, Option(help="Where word scores start. The authors' start is 0.")
    ] = 1.0,
) -> None:
    """Train attention classifiers with and without TaSc, and compare their explanations."""
    import spacy

    from ..corpus.formats.sst import read_sst
    from ..evaluation.cache import Cache
    from ..recipe.studies.tasc_report import plot_study, study_tables
    from ..recipe.studies.tasc_study import plan_runs, run_study
    from ..tasc.classifier import ENCODERS

    require("matplotlib", extra="plots", purpose="`smartsub tasc`")
    names = [name.strip() for name in encoders.split(",")]
    if unknown := set(names) - set(ENCODERS):
        raise SmartsubError(
            f"Unknown encoder {unknown.pop()!r}. Choose from {', '.join(ENCODERS)}."
        )
    vocab = spacy.blank("en").vocab
    splits = {
        name: list(read_sst(data / f"stsa.binary.{name}", vocab))[: limit or None]
        for name in ("train", "dev", "test")
    }
    runs = list(
        plan_runs(
            names,
            epochs=epochs,
            transformer_epochs=transformer_epochs,
            lstm_seeds=lstm_seeds,
            initial_score=initial_score,
        )
    )
    results = run_study(
        runs, splits, sentences=sentences, cache=Cache(output / "cache"), progress=progress
    )
    write_text(output / "results.json", json.dumps({"format": 1, "runs": results}))
    write_text(output / "tables.md", study_tables(results))
    plot_study(results, output / "fractions.png")
    print_lines(study_tables(results))
