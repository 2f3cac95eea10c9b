"""Results kept on disk one by one, so that an interrupted run goes on."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..storage.outputs import write_text

# Raise this when a change to a method would make stored results differ from fresh ones.
FORMAT = 5


@dataclass(frozen=True)
class Cache:
    """context: all that every result depends on, such as the model's fingerprint."""

    folder: Path | None
    context: str = ""

    def get(self, key: Any, compute: Callable[[], Any]) -> Any:
        if self.folder is None:
            return compute()
        name = hashlib.sha256(json.dumps([FORMAT, self.context, key]).encode()).hexdigest()
        path = self.folder / name[:2] / f"{name[2:34]}.json"
        try:
            return json.loads(path.read_text("utf-8"))["value"]
        except (FileNotFoundError, ValueError, KeyError):
            value = compute()
        write_text(path, json.dumps({"format": FORMAT, "value": value}))
        return value
