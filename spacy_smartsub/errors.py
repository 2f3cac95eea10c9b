"""The package's own error and warning types, and the check of stored formats."""

from typing import Any


class SmartsubError(ValueError):
    """Bad input or a missing step. The message gives the cause and the fix."""


class SmartsubWarning(UserWarning):
    """Something was left out or approximated, and the work went on."""


def check_format(version: Any, supported: int, where: str) -> None:
    """Refuse stored data whose format version this release cannot read."""
    if isinstance(version, bool) or not isinstance(version, int) or version < 1:
        raise SmartsubError(f"{where}: expected a format version such as 1, found {version!r}.")
    if version > supported:
        raise SmartsubError(
            f"{where}: format {version} is newer than this release reads (up to {supported}). "
            "Upgrade spacy_smartsub."
        )
