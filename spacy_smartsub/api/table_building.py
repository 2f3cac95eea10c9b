"""Building a pipeline's candidate table from files, and packing a pipeline as the shipped one."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from spacy.language import Language
from spacy.tokens import Doc

from ..corpus.formats.docbin import read_docbin
from ..errors import SmartsubError
from ..explainer.substitution.encoders import WordEncoder, pipeline_encoders
from ..inputs.reading import InputOptions, input_files, read_items
from ..pretrained import CANDIDATES
from ..srl.state import pack_pretrained
from .pipelines import explainers, labellers
from .processing import make_doc


def choose_encoder(nlp: Language, name: str | None) -> WordEncoder:
    encoders = {one.pipe.name: one for one in pipeline_encoders(nlp) if one.is_ready}
    if not encoders or (name is not None and name not in encoders):
        raise SmartsubError(
            f"No such encoder. The components with one are: {', '.join(encoders) or 'none'}."
        )
    return encoders[name or next(iter(encoders))]


def read_tagged(nlp: Language, sources: Sequence[Path], options: InputOptions) -> Iterator[Doc]:
    """A corpus's own tags are better than the pipeline's."""
    # srl tags while the table is built, from the same pass of its encoder.
    skipped = [pipe.name for pipe in labellers(nlp)]
    for file in [file for source in sources for file in input_files(source, options)]:
        if file.suffix == ".spacy":
            docs = read_docbin(file, nlp.vocab)
        else:
            docs = (make_doc(nlp, item) for item in read_items(file, options))
        for doc in docs:
            yield doc if doc.has_annotation("POS") else nlp(doc, disable=skipped)


def pack_pipeline(nlp: Language, output: Path, *, bits: int) -> None:
    """Write srl's weights and the explainer's table as this package ships them."""
    srl: Any = next(iter(labellers(nlp)), None)
    encoder = explainers(nlp)[0].source.own_encoder() if explainers(nlp) else None
    if srl is None or encoder is None or encoder.pipe is not srl:
        raise SmartsubError(
            "Packing needs an srl, and an explainer whose table that srl built. "
            "`smartsub candidates --pipeline` writes such a pipeline."
        )
    table = explainers(nlp)[0].table
    pack_pretrained(srl.model, srl.schema, output, bits=bits)
    # Packing rounds the encoder's weights, and the table must recognise the rounded encoder.
    srl.load_packed(output)
    table.fingerprint, table.shipped = encoder.fingerprint(), True
    table.to_disk(output / CANDIDATES)
