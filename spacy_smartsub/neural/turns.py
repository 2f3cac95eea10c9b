"""Threads take turns at the models.

Thinc puts a torch module back into training mode after each call, under any other thread that is
using it. Tokenisers and the int8 encoder have state too, and pipelines share the default encoder.
So there is one lock for the process.
"""

import os
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from spacy.language import Language
from thinc.api import Model, get_current_ops, set_current_ops

from .encoding import find_transformer
from .modes import one_thread

_FIRST_PROCESS = os.getpid()
# By process, since a fork copies a lock that another thread may hold.
_LOCKS: dict[int, Any] = {}


@contextmanager
def take_turn(model: Model | None = None) -> Iterator[None]:
    """model: gives the device, which Thinc otherwise remembers only for the thread that set it."""
    # OpenMP's thread pool does not survive a fork: nlp.pipe(n_process=2) would hang.
    threads = nullcontext() if os.getpid() == _FIRST_PROCESS else one_thread()
    with _LOCKS.setdefault(os.getpid(), threading.RLock()), threads:
        ops = get_current_ops()
        if model is None or model.ops.device_type == ops.device_type:
            yield
            return
        set_current_ops(model.ops)
        try:
            yield
        finally:
            set_current_ops(ops)


@dataclass
class _InTurn:
    forward: Callable[..., Any]

    def __call__(self, model: Model, inputs: Any, is_train: bool) -> Any:
        with take_turn(model):
            return self.forward(model, inputs, is_train)


def share_models(nlp: Language) -> None:
    """Let the torch models of other components take their turns too.

    The explainer runs them on its variants while another thread's `nlp()` runs them on a Doc.
    spaCy has no hook around a component's call, so their forward function is the only place.
    """
    for _, pipe in nlp.components:
        model = getattr(pipe, "model", None)
        if isinstance(model, Model):
            node = find_transformer(model) or (model if model.shims else None)
            if node is not None and not isinstance(node._func, _InTurn):
                node.replace_callbacks(_InTurn(node._func), init=node.init)
