"""Settings for a whole process. Only our own command and workers may make them."""

import atexit
import csv
import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager

from .. import limits


def claim_process() -> None:
    """Call before torch first runs."""
    # PyTorch's CPU library keeps a kernel for each of the last 1,024 tensor shapes. Our batches
    # keep changing shape, and those kernels pin freed memory, so that the process would grow.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    # torch and transformers make a million lasting objects as they are imported. With Python's
    # own threshold, the collector would walk them again and again, and once more on the way out.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    csv.field_size_limit(limits.MAX_LINE_CHARACTERS)


@contextmanager
def making_lasting_objects() -> Iterator[None]:
    """For imports and model loads, which make much for the collector to walk, and no garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        # Together, these put everything into the oldest generation, without a walk.
        gc.freeze()
        gc.unfreeze()
        if was_on:
            gc.enable()


def pin_codecs() -> None:
    """srsly looks through all entry points for each message, and a stored Doc has several."""
    from srsly.msgpack import msgpack_decoders, msgpack_encoders

    for registry in (msgpack_encoders, msgpack_decoders):
        for name, function in registry.get_all().items():
            registry.register(name, func=function)
        registry.entry_points = False
