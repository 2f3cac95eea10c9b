"""How to explain: the method and its settings, with their defaults."""

from dataclasses import asdict, dataclass, fields
from typing import Any

from ..errors import SmartsubError

SUBSTITUTING = ("smart", "original", "random", "shapley")
RANKINGS = ("alpha", "grad", "alpha_grad")
METHODS = (*SUBSTITUTING, "delete", "mask", "lime", "shap", "attention", *RANKINGS)

_CHOICES = {
    "method": METHODS,
    "scope": ("content", "all"),
    "pooling": ("sum", "mean"),
    "similarity": ("cosine", "cosine_module"),
    "hypothesis": ("unrelated", "opposite"),
}
# LIME's and SHAP's are their libraries' own.
_SAMPLES = {"smart": 8, "shapley": 16, "lime": 5000, "shap": 500}


@dataclass(frozen=True)
class Settings:
    method: str = "smart"
    scope: str = "content"
    samples: int | None = None
    seed: int = 0
    pooling: str = "sum"
    similarity: str = "cosine_module"
    hypothesis: str = "unrelated"
    relative: bool = False
    mask_token: str | None = None
    backdrop: float = 0.0

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            if (value := getattr(self, name)) not in choices:
                raise SmartsubError(f"Unknown {name} {value!r}. Choose from {', '.join(choices)}.")
        if self.samples is not None and not (isinstance(self.samples, int) and self.samples > 0):
            raise SmartsubError(f"samples must be a whole number above 0, not {self.samples!r}.")
        if not isinstance(self.seed, int):
            raise SmartsubError(f"seed must be a whole number, not {self.seed!r}.")
        if not 0 <= self.backdrop < 1:
            raise SmartsubError(f"backdrop is a share from 0 to below 1, not {self.backdrop!r}.")
        if self.mask_token is not None and not self.mask_token.strip():
            raise SmartsubError("mask_token is blank. To remove words, use method='delete'.")

    @classmethod
    def create(cls, **values: Any) -> "Settings":
        names = [field.name for field in fields(cls)]
        if unknown := sorted(set(values) - set(names)):
            raise SmartsubError(f"Unknown setting {unknown[0]!r}. Choose from {', '.join(names)}.")
        return cls(**values)

    @property
    def n_samples(self) -> int:
        """Substitutes a word; orders of the words for `shapley`; variants for LIME and SHAP."""
        return self.samples or _SAMPLES.get(self.method, 1)

    def to_dict(self) -> dict[str, Any]:
        return {**asdict(self), "samples": self.n_samples}
