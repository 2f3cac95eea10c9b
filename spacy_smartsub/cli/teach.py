"""`smartsub teach` and `smartsub diff`"""

from enum import StrEnum
from itertools import tee
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

from typer import Argument, Option

from ..errors import SmartsubError
from ..storage.files import open_output
from . import options as shared
from .console import print_lines, progress, say

if TYPE_CHECKING:
    from spacy.tokens import Doc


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
    from ..api.pipelines import Job
    from ..display.diff_views import summary
    from ..teaching.from_files import teach_pipeline
    from ..teaching.learning import MUCH
    from .documents import input_options

    if output.exists() and (output.is_file() or any(output.iterdir())):
        raise SmartsubError(f"{output}: exists already. Name a new folder.")
    nlp = Job(model, (), shared.given(flags, shared.LABELLER), gpu_id=gpu_id).load_models()
    outcome = teach_pipeline(nlp, corrections, rehearse, input_options(flags), progress=progress)
    output.parent.mkdir(parents=True, exist_ok=True)
    nlp.to_disk(output)
    for where, word, learned in outcome.corrections:
        print_lines(f"{'learned' if learned else 'NOT learned'}: {word.text!r} ({where})")
    print_lines(f"On other text: {summary(outcome.changes.counts)}\nWrote {output}.")
    if (share := outcome.changes.share("numbered", "lost")) > MUCH:
        say(
            f"warning: {share:.0%} of other frames changed their numbered arguments or were lost. "
            "Look at them with `smartsub diff`, and pass more of your text as --rehearse."
        )


@shared.command(shared.LABELLER, shared.INPUT)
def diff(
    before: Annotated[str, Argument(help="A pipeline's name or folder.")],
    after: Annotated[str, Argument(help="The pipeline to compare with it.")],
    source: shared.Input = None,
    output: shared.Output = None,
    kind: Annotated[
        Format | None, Option("--format", "-f", help="Default: by the output's ending, or text.")
    ] = None,
    gpu_id: shared.GpuId = -1,
    **flags: Any,
) -> None:
    """Show the frames in which two pipelines differ; with gold, which is right."""
    from ..api.pipelines import load_labeller, process
    from ..corpus.formats.jsonl import format_record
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
        changes = (
            change
            for (_, a), (_, b) in progress(pairs, None, "Documents")
            if run.accept(a, b)
            for change in total.add(cast("Doc", a), cast("Doc", b))
        )
        with open_output(output) as stream:
            if kind == Format.jsonl:
                stream.writelines(map(format_record, changes))
                say(views.summary(total.counts))
            elif kind == Format.html:
                names = (before, after)
                stream.write(views.render_changes(list(changes), total.counts, total.roles, names))
            else:
                documents.show((part for c in changes for part in views.show_change(c)), stream)
                documents.show(views.show_totals(total.counts, total.roles), stream)
