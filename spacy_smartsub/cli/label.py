"""`smartsub label`"""

from ..errors import SmartsubError
from ..jobs.job import Job
from ..srl.component import SemanticRoleLabeller
from . import documents
from . import options as shared


def label(
    text: shared.Text = None,
    source: shared.Input = None,
    output: shared.Output = None,
    kind: shared.OutputFormat = None,
    model: shared.Model = "biomedical",
    precision: shared.Precision = None,
    base_encoder: shared.BaseEncoder = None,
    frame_files: shared.FrameFiles = None,
    gpu_id: shared.GpuId = -1,
) -> None:
    """Find predicates and their arguments, without explaining them."""
    documents.check_input(text, source, output)
    settings = shared.given(precision=precision, base_encoder=base_encoder, frame_files=frame_files)
    nlp = Job(model, None, settings, gpu_id=gpu_id).load()
    if not any(isinstance(pipe, SemanticRoleLabeller) for _, pipe in nlp.pipeline):
        raise SmartsubError(f"The pipeline {model!r} has no srl component: {nlp.pipe_names}.")
    docs = documents.run(nlp, documents.read_input(text, source))
    documents.write(docs, kind, output, explained=False)
