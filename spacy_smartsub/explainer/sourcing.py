"""Finding the pipeline that an explainer now stands in.

A component that a config sources keeps the `nlp` that made it. It shares the new pipeline's vocab,
and spaCy calls none of its methods on loading, so only the call stack tells the two apart. Without
this it would explain its old pipeline's model, and nothing would show it.
"""

import inspect

from spacy.language import Language

_CALLS = (Language.__call__.__code__, Language.pipe.__code__)


def calling_pipeline(component: object) -> Language | None:
    """The nearest pipeline on this thread's stack that holds the component."""
    frame = inspect.currentframe()
    while frame is not None:
        nlp = frame.f_locals["self"] if frame.f_code in _CALLS else None
        if nlp is not None and any(pipe is component for _, pipe in nlp.components):
            return nlp
        frame = frame.f_back
    return None
