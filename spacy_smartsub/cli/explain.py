"""`smartsub explain`"""

import sys
from collections.abc import Iterable, Iterator, Mapping
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Exit, Option

from ..errors import SmartsubError
from . import options as shared
from .console import say

if TYPE_CHECKING:
    from ..api.pipelines import PipelineSpec

Records = Iterable[dict[str, Any]]


@shared.command(shared.EXPLAINER, shared.LABELLER, shared.INPUT, shared.CLUSTER)
def explain(
    text: shared.Text = None,
    source: shared.Input = None,
    output: Annotated[
        Path | None,
        Option("--output", "-o", help="Where to write. An .svg, .pdf or .png file is a figure."),
    ] = None,
    kind: shared.OutputFormat = None,
    model: shared.Model = "biomedical",
    text_pair: Annotated[str | None, Option(help="The second text, for a model of pairs.")] = None,
    question: Annotated[str | None, Option(help="A question to answer from TEXT.")] = None,
    classes: Annotated[
        list[str] | None,
        Option("--class", help="A class of a zero-shot model or a function. Repeat for each."),
    ] = None,
    threshold: Annotated[
        float | None, Option(help="The score from which a class counts, or a number has turned.")
    ] = None,
    methods: Annotated[
        list[str] | None, Option("--method", help="smart, fluent, mask, ... Repeat to compare.")
    ] = None,
    labels: Annotated[
        list[str] | None, Option("--label", "--role", help="Only this label.")
    ] = None,
    predicates: Annotated[
        list[str] | None, Option("--predicate", help="Only this word or lemma.")
    ] = None,
    errors: Annotated[
        bool, Option("--errors", help="With gold: only the wrong and the missed spans.")
    ] = False,
    everything: Annotated[
        bool, Option("--all", help="In the terminal, show every span with its scores.")
    ] = False,
    max_variants: Annotated[int | None, Option(min=1, help="The limit for one document.")] = None,
    auxiliaries: shared.Auxiliaries = False,
    gpu_id: shared.GpuId = -1,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Only count variants and estimate the time.")
    ] = False,
    **flags: Any,
) -> None:
    """Label text, and name the words that decide each span."""
    from ..api.pipelines import PipelineSpec
    from ..display import figure
    from ..runtime.progress import counting_calls
    from . import documents

    documents.check_input(text, source, output)
    selection = shared.given({"labels": labels, "predicates": predicates})
    spec = PipelineSpec(
        model,
        tuple(methods or ()),
        shared.given(flags, shared.LABELLER),
        shared.given(flags, shared.EXPLAINER)
        | selection
        | shared.given({"max_variants": max_variants}),
        gpu_id,
        shared.given({"classes": classes, "threshold": threshold}),
    )
    given = _pair(text, text_pair, question)
    if dry_run:
        _estimate(spec, given, source, flags)
        return
    if flags["workers"] or flags["scheduler"]:
        from .corpus_runs import write_shards

        if errors or kind not in (None, shared.Format.jsonl):
            raise SmartsubError("A corpus run writes every explanation, as jsonl.")
        is_whole = write_shards(spec, "records", source, output, flags)
        raise Exit(0 if is_whole else documents.SOME_DOCUMENTS_FAILED)
    is_figure = not kind and output is not None and output.suffix.lower() in figure.ENDINGS
    if is_figure:
        figure.check_available()
    else:
        kind = documents.choose_format(kind, output, shared.Format.text)
    nlp = spec.load()
    with documents.running() as run, counting_calls(interval=0.2 if sys.stderr.isatty() else 30):
        docs = run.docs(nlp, documents.read_input(nlp, given, source, flags))
        records: Records = documents.to_records(docs, kind)
        records = _noting_no_match(records) if selection else records
        records = _errors(records) if errors else records
        if kind is None:
            assert output is not None
            figure.write_figure(records, output, auxiliaries)
        else:
            options = {"auxiliaries": auxiliaries, "everything": everything}
            documents.write(records, kind, output, explained=True, **options)


def _pair(text: str | None, second: str | None, question: str | None) -> Any:
    if second is None and question is None:
        return text
    if text is None or None not in (second, question):
        raise SmartsubError("Give TEXT, with either --text-pair or --question.")
    return (
        {"text": text, "text_pair": second} if second else {"question": question, "context": text}
    )


def _noting_no_match(records: Records) -> Iterator[dict[str, Any]]:
    has_matched, offered = False, set[str]()
    for record in records:
        has_matched |= bool(record.get("explanations"))
        if len(offered) < 12:
            offered |= {frame["lemma"] for frame in record.get("frames", ())}
        yield record
    if not has_matched:
        names = f" The predicates include: {', '.join(sorted(offered)[:12])}." * bool(offered)
        say(f"warning: no span matches --predicate and --label.{names}")


def _errors(records: Records) -> Iterator[dict[str, Any]]:
    from ..display.layout import only_errors

    has_gold = has_errors = False
    for record in records:
        has_gold |= any(e["has_gold"] for e in record.get("explanations", ()))
        if (kept := only_errors(record))["explanations"]:
            has_errors = True
            yield kept
    if not has_gold:
        raise SmartsubError("--errors needs gold, and the input has none for these spans.")
    if not has_errors:
        say("No span is wrong or missed.")


def _estimate(
    spec: "PipelineSpec", text: Any, source: Path | None, flags: Mapping[str, Any]
) -> None:
    from ..api.pipelines import explainers
    from ..jobs.estimate import estimate
    from . import documents

    pipes = explainers(nlp := spec.load())
    for explainer in pipes:
        explainer.on_demand = True
    with documents.running() as run:
        cost = estimate(pipes, run.docs(nlp, documents.read_input(nlp, text, source, flags)))
        print(f"documents: {cost.documents}\nvariants: {cost.variants} at most")
        time = timedelta(seconds=round(cost.seconds + 0.5))
        print(f"estimated time: {time} (hours:minutes:seconds, in one process)")
        if cost.refused:
            print(f"refused: {cost.refused} documents are past --max-variants")
