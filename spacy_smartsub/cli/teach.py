"""`smartsub teach` and `smartsub diff`"""

from enum import StrEnum
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Exit, Option

from ..errors import SmartsubError
from ..storage.outputs import atomic, open_output
from . import options as shared
from .console import print_lines, progress, say

if TYPE_CHECKING:
    from spacy.tokens import Doc

_GOT_WORSE = 4


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    html = "html"


@shared.command(shared.LABELLER, shared.INPUT)
def teach(
    corrections: Annotated[
        Path, Argument(help="JSON Lines with 'gold' or 'not_predicates', or edited 'frames'.")
    ],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the new pipeline.")],
    model: shared.Model = "biomedical",
    rehearse: Annotated[
        Path | None, Option(help="Unlabelled text like yours, on which the model must not change.")
    ] = None,
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Learn a few corrections, keep the rest, and write a ready pipeline."""
    from ..api.pipelines import PipelineSpec
    from ..api.teach_files import teach_pipeline
    from ..display.diff_views import summary
    from ..teaching.learning import MUCH
    from .documents import SOME_DOCUMENTS_FAILED, input_options

    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise SmartsubError(f"{output}: exists already. Name a new folder.")
    nlp = PipelineSpec(model, (), shared.given(flags, shared.LABELLER), gpu_id=gpu_id).load_models()
    # Made first, so that a folder which cannot be written is known before the long work.
    with atomic(output, folder=True) as partial:
        options = input_options(flags)
        outcome = teach_pipeline(nlp, corrections, rehearse, options, progress=progress)
        nlp.to_disk(partial)
    for where, word, learned in outcome.corrections:
        print_lines(f"{'learned' if learned else 'NOT learned'}: {word.text!r} ({where})")
    print_lines(f"On other text: {summary(outcome.changes)}\nWrote {output}.")
    if (share := outcome.changes.share("numbered", "lost")) > MUCH:
        say(
            f"warning: {share:.0%} of other frames changed their numbered arguments or were lost. "
            "Look at them with `smartsub diff`, and pass more of your text as --rehearse."
        )
    if lacking := sum(not learned for *_, learned in outcome.corrections):
        say(f"error: {lacking} of {len(outcome.corrections)} corrections were not learned.")
        raise Exit(SOME_DOCUMENTS_FAILED)


@shared.command(shared.LABELLER, shared.INPUT)
def diff(
    before: Annotated[str, Argument(help="A pipeline's name or folder.")],
    after: Annotated[str, Argument(help="The pipeline to compare with it.")],
    source: shared.Input = None,
    output: shared.Output = None,
    kind: Annotated[
        Format | None, Option("--format", "-f", help="Default: by the output's ending, or text.")
    ] = None,
    fail_if_worse: Annotated[
        bool, Option("--fail-if-worse", help="Exit with 4 if more frames got worse than better.")
    ] = False,
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Show the frames in which two pipelines differ; with gold, which is right."""
    from ..api.pipelines import load_labeller
    from ..api.processing import process
    from ..corpus.items import format_record
    from ..display import diff_views as views
    from ..teaching.comparing import Changes
    from . import documents

    documents.check_input(None, source, output)
    kind, settings = (
        documents.choose_format(kind, output, Format.text),
        shared.given(flags, shared.LABELLER),
    )
    old, new = (load_labeller(name, settings, gpu_id) for name in (before, after))
    with documents.running() as run:
        first, second = tee(documents.read_input(old, None, source, flags))
        pairs, total = zip(process(old, first), process(new, second), strict=True), Changes()
        changes = run.started(
            change
            for (_, a), (_, b) in progress(pairs, None, "Documents")
            if run.accept(a, b)
            for change in total.add(cast("Doc", a), cast("Doc", b))
        )
        with open_output(output) as stream:
            if kind == Format.jsonl:
                stream.writelines(map(format_record, changes))
                say(views.summary(total))
            elif kind == Format.html:
                names = (before, after)
                stream.write(views.render_changes(list(changes), total, names))
            else:
                documents.show((part for c in changes for part in views.show_change(c)), stream)
                documents.show(views.show_totals(total), stream)
        if fail_if_worse and not total.counts["gold"]:
            raise SmartsubError("--fail-if-worse needs gold, and the input has none.")
        if fail_if_worse and total.counts["worse"] > total.counts["better"]:
            say(f"error: {after} is worse than {before} on this gold.")
            raise Exit(_GOT_WORSE)
