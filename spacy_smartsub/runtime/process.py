"""Settings for a whole process. Only our own command and workers may make them."""

import os


def claim_process() -> None:
    """Call before torch is imported."""
    # PyTorch's CPU library keeps a kernel for each of the last 1,024 tensor shapes. Our batches
    # keep changing shape, and those kernels pin freed memory, so that the process would grow.
    os.environ.setdefault("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "16")
    from srsly.msgpack import msgpack_decoders, msgpack_encoders

    # srsly looks through all entry points for each message, and a stored Doc has several.
    for registry in (msgpack_encoders, msgpack_decoders):
        for name, function in registry.get_all().items():
            registry.register(name, func=function)
        registry.entry_points = False
