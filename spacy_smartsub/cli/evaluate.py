"""`smartsub evaluate`"""

import json
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..errors import SmartsubError
from ..storage.outputs import refuse_overwrite, write_text
from . import options as shared
from .console import print_lines, progress, report_dropped


@shared.command(shared.EXPLAINER, shared.LABELLER)
def evaluate(
    data: Annotated[
        Path,
        Argument(
            help="Annotated data that `convert` reads, AMR graphs, or the folder of "
            " CRAFT, BioNLP or Evidence Inference."
        ),
    ],
    model: shared.Model = "biomedical",
    methods: Annotated[
        list[str] | None,
        Option(
            "--method", help="Also test this method. Repeat to compare; NAME:N sets its samples."
        ),
    ] = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write the results as JSON too.")
    ] = None,
    split: Annotated[str, Option(help="For a corpus's folder: dev or test.")] = "test",
    every: Annotated[int, Option(min=1, help="Use only each n-th document.")] = 1,
    max_words: Annotated[
        int | None, Option(min=1, help="Test methods only on documents this short.")
    ] = None,
    accuracy: Annotated[bool, Option(help="Score srl's frames.")] = True,
    shortcuts: Annotated[bool, Option(help="With --method, run the planted shortcuts.")] = True,
    stability: Annotated[bool, Option(help="With --method, run a second seed.")] = True,
    sentences: Annotated[int, Option(min=0, help="Sentences for Smart and Honesty.")] = 400,
    removal_sentences: Annotated[
        int, Option(min=0, help="Sentences for the removal tests and the shortcuts.")
    ] = 100,
    edit_sentences: Annotated[
        int, Option(min=0, help="Sentences for fluent edits, which download roberta-base.")
    ] = 0,
    planted_sentences: Annotated[
        int, Option(min=0, help="Sentences for the shortcuts, which are then planted in srl too.")
    ] = 0,
    cache: Annotated[Path, Option(help="Where explanations are kept between runs.")] = Path(
        ".smartsub_cache"
    ),
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Measure a pipeline's accuracy, and the faithfulness of explanation methods on it."""
    from ..api.pipelines import PipelineSpec, explainers, set_explainers
    from ..evaluation import tables
    from ..evaluation.accuracy import gold_frames, score_accuracy
    from ..evaluation.claim_measures import score_corpus
    from ..evaluation.data import read_data
    from ..evaluation.prose import score_probes
    from ..evaluation.shortcuts import score_shortcuts
    from ..evaluation.study import Study

    refuse_overwrite(output, data)
    if not data.exists():
        raise SmartsubError(f"{data}: no such file or folder.")
    spec = PipelineSpec(
        model,
        (),
        shared.given(flags, shared.LABELLER),
        shared.given(flags, shared.EXPLAINER),
        gpu_id,
    )
    nlp = spec.load_models()
    with nlp.select_pipes(disable=[explainer.name for explainer in explainers(nlp)]):
        claims = score_corpus(nlp, data, split, every, progress)
    if claims is not None:
        print_lines("\n".join(f"{name:20}{100 * value:5.1f}" for name, value in claims.items()))
        if output is not None:
            write_text(output, json.dumps({"format": 1, "claims": claims}, indent=1))
        return
    target = flags["target"] or next((explainer.target for explainer in explainers(nlp)), "srl")
    is_srl = target in nlp.pipe_names and nlp.get_pipe_meta(target).factory == "srl"
    names, chosen = methods or ([] if is_srl else ["smart", "mask", "delete"]), {}
    if names:
        set_explainers(nlp, (), spec.changes)
        chosen = {name: explainers(nlp)[0].settings.for_method(name) for name in names}
    gold = read_data(data, nlp, target=target, split=split, every=every, on_drop=report_dropped)
    if is_srl and not gold.probes and not any(map(gold_frames, gold.docs)):
        raise SmartsubError(f"{data}: holds no gold frames. In JSON Lines they go under 'gold'.")
    result: dict[str, Any] = {"format": 1}
    with nlp.select_pipes(disable=[explainer.name for explainer in explainers(nlp)]):
        if accuracy and is_srl and gold.probes:
            result["prose"] = score_probes(nlp, gold.probes, progress=progress)
            print_lines(tables.prose_table(result["prose"]))
        elif accuracy and is_srl:
            result["accuracy"] = {
                name: score_accuracy(nlp, gold.docs, predicates_given=given, progress=progress)
                for name, given in (("predicates_given", True), ("end_to_end", False))
            }
            print_lines(tables.accuracy_tables(result["accuracy"]))
    if chosen:
        docs = [doc for doc in gold.docs if len(doc) <= (max_words or len(doc))]
        size = max(sentences, removal_sentences, edit_sentences, 3 * planted_sentences)
        study = Study(explainers(nlp)[0], docs, sentences=size, cache=cache, progress=progress)
        result["methods"] = study.compare(
            chosen,
            honesty=sentences,
            removal=removal_sentences,
            edits=edit_sentences,
            stability=stability,
        )
        print_lines(tables.comparison_tables(result["methods"]))
        if shortcuts and (count := planted_sentences or removal_sentences):
            result["shortcuts"] = score_shortcuts(study, chosen, count)
            print_lines(tables.shortcut_tables(result["shortcuts"]))
        if shortcuts and planted_sentences:
            result["srl_shortcuts"] = score_shortcuts(study, chosen, planted_sentences, in_srl=True)
            print_lines(tables.shortcut_tables(result["srl_shortcuts"], "srl"))
    if output is not None:
        write_text(output, json.dumps(result, indent=1))
