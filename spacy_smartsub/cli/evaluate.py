"""`smartsub evaluate`"""

import json
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..corpus.inputs import read_annotated
from ..errors import SmartsubError
from ..evaluation.accuracy import gold_frames, score_accuracy
from ..evaluation.shortcuts import score_shortcuts
from ..evaluation.study import Study
from ..evaluation.tables import accuracy_tables, comparison_tables, shortcut_tables
from ..jobs.job import Job, explainers
from ..storage.files import refuse_overwrite, write_text
from . import options as shared
from .console import print_lines, progress
from .convert import report_dropped


def evaluate(
    data: Annotated[Path, Argument(help="Annotated data, in any format that `convert` reads.")],
    model: shared.Model = "biomedical",
    methods: Annotated[
        list[str] | None,
        Option("--method", help="Also test this method's explanations. Repeat to compare."),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the results as JSON too.")
    ] = None,
    target: shared.Target = None,
    domain: Annotated[str | None, Option(help="srl's roles: biomedical or general.")] = None,
    accuracy: Annotated[bool, Option(help="Score srl's frames.")] = True,
    shortcuts: Annotated[bool, Option(help="With --method, run the planted shortcuts.")] = True,
    sentences: Annotated[int, Option(min=1, help="Sentences for Smart and Honesty.")] = 400,
    removal_sentences: Annotated[int, Option(min=1, help="Sentences for the other tests.")] = 100,
    cache: Annotated[Path, Option(help="Where explanations are kept between runs.")] = Path(
        ".smartsub_cache"
    ),
    scope: shared.Scope = None,
    samples: shared.Samples = None,
    seed: shared.Seed = None,
    candidates: shared.Candidates = None,
    precision: shared.Precision = None,
    base_encoder: shared.BaseEncoder = None,
    gpu_id: shared.GpuId = -1,
) -> None:
    """Measure a pipeline's accuracy, and the faithfulness of explanation methods on it."""
    refuse_overwrite(output, data)
    if not data.exists():
        raise SmartsubError(f"{data}: no such file or folder.")
    settings = shared.given(
        target=target, scope=scope, samples=samples, seed=seed, candidates=candidates
    )
    srl = shared.given(domain=domain, precision=precision, base_encoder=base_encoder)
    nlp = Job(model, (), srl, settings, gpu_id).load()
    explainer = explainers(nlp)[0]
    is_srl = nlp.get_pipe_meta(explainer.target).factory == "srl"
    names = methods or ([] if is_srl else ["smart", "mask", "delete"])
    chosen = {name: replace(explainer.settings, method=name) for name in names}
    docs = list(read_annotated(data, nlp, on_drop=report_dropped))
    if is_srl and not any(map(gold_frames, docs)):
        raise SmartsubError(f"{data}: holds no gold frames. In JSON Lines they go under 'gold'.")
    result: dict[str, Any] = {"format": 1}
    if accuracy and is_srl:
        with nlp.select_pipes(disable=[own.name for own in explainers(nlp)]):
            result["accuracy"] = {
                name: score_accuracy(nlp, docs, predicates_given=given, progress=progress)
                for name, given in (("predicates_given", True), ("end_to_end", False))
            }
        print_lines(accuracy_tables(result["accuracy"]))
    if chosen:
        size = max(sentences, removal_sentences)
        study = Study(explainer, docs, sentences=size, cache=cache, progress=progress)
        result["methods"] = study.compare(chosen, honesty=sentences, removal=removal_sentences)
        print_lines(comparison_tables(result["methods"]))
        if shortcuts:
            result["shortcuts"] = score_shortcuts(study, chosen, removal_sentences)
            print_lines(shortcut_tables(result["shortcuts"]))
    if output is not None:
        write_text(output, json.dumps(result, indent=1))
