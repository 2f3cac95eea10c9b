"""Options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    html = "html"
    csv = "csv"


Text = Annotated[str | None, Argument(help="One document. Without it or --input, standard input.")]
Input = Annotated[
    Path | None, Option("--input", "-i", help="A .txt, .jsonl or .spacy file, or a folder.")
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Where to write, instead of standard output.")
]
OutputFormat = Annotated[
    Format | None, Option("--format", "-f", help="Default: by the output's ending, or text.")
]
Model = Annotated[
    str, Option("--model", "-m", help="biomedical, general, or a pipeline's name or path.")
]
Methods = Annotated[
    list[str] | None, Option("--method", help="smart, original, mask, ... Repeat to compare.")
]
Target = Annotated[str | None, Option(help="The component to explain. Default: srl.")]
Scope = Annotated[str | None, Option(help="The words to score: content or all.")]
Samples = Annotated[int | None, Option(help="Substitutes a word, or the method's own samples.")]
Seed = Annotated[int | None, Option(help="Seeds the draw of substitutes.")]
Candidates = Annotated[str | None, Option(help="A table from `smartsub candidates`.")]
Precision = Annotated[str | None, Option(help="srl's encoder: float32, or the faster int8.")]
BaseEncoder = Annotated[str | None, Option(help="A folder with a copy of the base encoder.")]
FrameFiles = Annotated[str | None, Option(help="PropBank frame files, to describe roles.")]
GpuId = Annotated[int, Option("--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")]


def given(**values: Any) -> dict[str, Any]:
    """The options that the user set."""
    return {name: value for name, value in values.items() if value is not None}
