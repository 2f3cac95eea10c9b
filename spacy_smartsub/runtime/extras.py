"""Importing optional dependencies on use."""

import importlib
from typing import Any

from ..errors import SmartsubError


def require(module: str, *, extra: str, purpose: str) -> Any:
    """Import `module`, or name the extra that installs it."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise SmartsubError(
            f"{purpose} needs the package '{module.split('.')[0]}', which the extra '{extra}' "
            f'brings. In a clone of spacy_smartsub, run: pip install ".[{extra}]"'
        ) from error
