"""Keys that travel with a document, such as its `id` and its paraphrase `family`."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from spacy.tokens import Doc

from ..errors import SmartsubError

_KEY = "smartsub_metadata"
_NUMBER = "smartsub_number"


@dataclass(frozen=True)
class Dropped:
    """An example that a reader could not keep."""

    where: str
    reason: str

    def __str__(self) -> str:
        return f"{self.where}: {self.reason}"


OnDrop = Callable[[Dropped], None]


def refuse(dropped: Dropped) -> None:
    """The default for `on_drop`: nothing is lost in silence."""
    raise SmartsubError(str(dropped))


def get_metadata(doc: Doc) -> dict[str, Any]:
    return doc.user_data.get(_KEY, {})


def set_metadata(doc: Doc, **values: Any) -> None:
    doc.user_data[_KEY] = {**get_metadata(doc), **values}


def replace_metadata(doc: Doc, values: dict[str, Any]) -> None:
    doc.user_data[_KEY] = values


def set_number(doc: Doc, number: int) -> None:
    doc.user_data[_NUMBER] = number


def get_number(doc: Doc, default: int) -> int:
    """The document's place in a command's input, where skipped ones count too."""
    return doc.user_data.get(_NUMBER, default)
