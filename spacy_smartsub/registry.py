"""Where explanation methods and kinds of target are registered, by us and by other packages.

Their entry point groups are `spacy_smartsub_methods` and `spacy_smartsub_predictors`.
"""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import catalogue


class _Registry(catalogue.Registry):
    """Imports this package's own entries on first use, since they need torch."""

    def __init__(self, name: str, modules: Sequence[str]) -> None:
        super().__init__(("spacy_smartsub", name), entry_points=True)
        self._modules = [f"spacy_smartsub.explainer.{name}.{module}" for module in modules]

    def _import(self) -> None:
        for module in self._modules:
            import_module(module)

    def __contains__(self, name: str) -> bool:
        self._import()
        return super().__contains__(name)

    def get(self, name: str) -> Any:
        self._import()
        # A name registered in this process needs no search of the entry points, which is slow.
        return catalogue.REGISTRY.get((*self.namespace, name)) or super().get(name)

    def get_all(self) -> dict[str, Any]:
        self._import()
        return super().get_all()


methods = _Registry(
    "methods", ["smart", "published", "fluent", "shapley", "removal", "peers", "rankings"]
)
predictors = _Registry("predictors", ["srl", "ner", "spancat", "textcat", "external"])
