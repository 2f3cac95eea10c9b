"""`load()`"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.util import dot_to_dict, is_package

from ..errors import SmartsubError
from ..pretrained import FUNCTION, HUGGING_FACE, MODELS


def load(
    name: str | Path = "biomedical",
    *,
    exclude: str | Iterable[str] = (),
    config: Mapping[str, Any] | None = None,
    **options: Any,
) -> Language:
    """A shipped pipeline, or any that `spacy.load` takes.

    "biomedical" and "general" are the default model, in either domain. "accurate" is a larger one.
    "hf:NAME" is a Hugging Face model, by its name or folder. "py:MODULE:FUNCTION" is a function.

    exclude, config and the other options are `spacy.load`'s.
    """
    overrides = dict(config or {})
    is_foreign = str(name).startswith((HUGGING_FACE, FUNCTION))
    if name not in MODELS and not is_foreign:
        if not (Path(name) / "config.cfg").exists() and not is_package(str(name)):
            raise SmartsubError(
                f"No pipeline {str(name)!r}. Name one of {', '.join(MODELS)}, an installed spaCy "
                "package, a folder with a config.cfg, or hf:NAME for a Hugging Face model."
            )
        return spacy.load(name, exclude=exclude, config=overrides, **options)
    components: dict[str, Any] = {
        "srl": {"factory": "srl", "pretrained": name},
        "smartsub_explainer": {"factory": "smartsub_explainer"},
    }
    if is_foreign:
        source = (
            str(name).removeprefix(HUGGING_FACE) if str(name).startswith(HUGGING_FACE) else None
        )
        components = {
            "hf": {"factory": "smartsub_transformers", "source": source},
            "smartsub_explainer": {"factory": "smartsub_explainer", "target": "hf"},
        }
    base = {"nlp": {"lang": "en", "pipeline": list(components)}, "components": components}
    merged = spacy.Config(base).merge(dot_to_dict(spacy.util.dict_to_dot(overrides)))
    meta = {"name": f"smartsub_{'hf' if is_foreign else name}"}
    nlp = spacy.util.get_lang_class("en").from_config(
        merged, exclude=exclude, meta=meta, auto_fill=True, **options
    )
    if is_foreign:
        from ..external.annotator import widen_tokenizer
        from ..external.opening import fetch

        pipe: Any = widen_tokenizer(nlp).get_pipe("hf")
        if source is None:
            pipe.external = fetch(str(name), pipe.classes, None)
    return nlp
