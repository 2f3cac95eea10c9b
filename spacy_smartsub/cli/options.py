"""Options that several commands share."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import fields
from enum import StrEnum
from functools import wraps
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from ..explainer.settings import Settings
from ..runtime.process import making_lasting_objects, pin_codecs
from ..runtime.signatures import add_parameters


class Format(StrEnum):
    text = "text"
    jsonl = "jsonl"
    html = "html"
    csv = "csv"


Text = Annotated[str | None, Argument(help="One document. Without it or --input, standard input.")]
Input = Annotated[
    Path | None,
    Option(
        "--input", "-i", help="Text, JSON, CSV, MEDLINE, RIS, PubTator, XML, .spacy, or a folder."
    ),
]
Output = Annotated[
    Path | None, Option("--output", "-o", help="Where to write, instead of standard output.")
]
OutputFormat = Annotated[
    Format | None, Option("--format", "-f", help="Default: by the output's ending, or text.")
]
Model = Annotated[
    str,
    Option(
        "--model",
        "-m",
        help="biomedical, general, accurate, a pipeline, hf:NAME or py:MODULE:FUNCTION.",
    ),
]
Target = Annotated[str | None, Option(help="The component to explain. Default: srl.")]
Auxiliaries = Annotated[
    bool, Option("--auxiliaries", help='Also show frames such as that of "are" in "are encoded".')
]
GpuId = Annotated[int, Option("--gpu-id", "-g", help="The GPU to use, or -1 for the CPU.")]
Language = Annotated[str, Option("--lang", help="The language whose tokeniser to use.")]

# A flag's name, and its type for Typer. Each is None unless the user gives it.
Flags = Mapping[str, Any]


def _flag(name: str, kind: Any, help: str) -> Any:
    return Annotated[kind | None, Option(f"--{name.replace('_', '-')}", help=help)]


def _text_flags(**helps: str) -> dict[str, Any]:
    return {name: _flag(name, str, help) for name, help in helps.items()}


def _describe(help: str, choices: tuple[str, ...]) -> str:
    return f"{help} One of: {', '.join(choices)}." if choices else help


INPUT = _text_flags(
    input_format="text, jsonl, json, csv, tsv, medline, ris, pubtator, xml or spacy.",
    text_column="The column or key that holds the text.",
    id_column="The column or key that holds the id.",
    encoding="The input's encoding. Default: UTF-8, or UTF-16 with a byte-order mark.",
) | {"lines": _flag("lines", bool, "Read plain text as one document a line.")}
LABELLER = _text_flags(
    domain="srl's roles: biomedical or general.",
    precision="auto: int8 where it can run. Or float32; or int8, which fails where it cannot.",
    base_encoder="A folder with a copy of the base encoder.",
    frame_files="PropBank frame files, to describe roles.",
)
CLUSTER = {
    "workers": Annotated[int | None, Option(min=1, help="Write shards, on a local Dask cluster.")],
    **_text_flags(
        scheduler="Write shards, on this Dask scheduler.",
        dashboard="Serve the local dashboard, as HOST:PORT.",
    ),
    "shard_size": Annotated[int | None, Option(min=1, help="Documents a shard. Default: 50.")],
}
EXPLAINER = {
    "target": Target,
    **{
        setting.name: _flag(setting.name, setting.type, _describe(**setting.metadata))
        for setting in fields(Settings)
        if setting.name != "method"
    },
    **_text_flags(candidates="A table from `smartsub candidates`."),
}


def command(*groups: Flags) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command these flags, which arrive in its `**flags`; and load spaCy when it runs."""

    def decorate(function: Callable[..., None]) -> Callable[..., None]:
        @wraps(function)
        def run(**arguments: Any) -> None:
            with making_lasting_objects():
                import_module("spacy_smartsub.factories")
            pin_codecs()
            function(**arguments)

        kind = inspect.Parameter.KEYWORD_ONLY
        named = [pair for group in groups for pair in group.items()]
        return add_parameters(
            run, [inspect.Parameter(name, kind, default=None, annotation=t) for name, t in named]
        )

    return decorate


def given(values: Mapping[str, Any], group: Flags | None = None) -> dict[str, Any]:
    """The options that the user set; with a group, only its own."""
    return {k: v for k, v in values.items() if v is not None and (group is None or k in group)}
