"""How to explain. Each setting is declared here, and the config and the flags follow from it."""

import inspect
from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any, Protocol

from .. import registry
from ..errors import SmartsubError
from ..runtime.signatures import Function, add_parameters


class Defaults(Protocol):
    """What a method gives the settings that are left to it."""

    samples: int
    scope: str
    max_changes: int


def _setting(default: Any, help: str, *choices: str) -> Any:
    return field(default=default, metadata={"help": help, "choices": choices})


@dataclass(frozen=True)
class Settings:
    """A setting that is None is left to the method."""

    method: str = _setting("smart", "How words are taken away.")
    scope: str | None = _setting(None, "The words to score.", "all", "content")
    samples: int | None = _setting(None, "Substitutes a word, or the method's own samples.")
    seed: int = _setting(0, "Seeds the draw of substitutes.")
    pooling: str = _setting("sum", "How a word's pieces are joined.", "sum", "mean")
    similarity: str = _setting("cosine_module", "Between words.", "cosine", "cosine_module")
    hypothesis: str = _setting("unrelated", "What a substitute is.", "unrelated", "opposite")
    relative: bool = _setting(False, "Score relative changes of probability.")
    mask_token: str | None = _setting(None, "What a masked word becomes. Default: the model's own.")
    backdrop: float = _setting(0.0, "For smart: rescore idle words with this share replaced.")
    language_model: str | None = _setting(
        None, "The masked language model that suggests words, or none."
    )
    max_changes: int | None = _setting(None, "The most words in a minimal edit; 0 looks for none.")

    def __post_init__(self) -> None:
        if self.method not in registry.methods:
            known = ", ".join(registry.methods.get_all())
            raise SmartsubError(f"Unknown method {self.method!r}. Choose from {known}.")
        for setting in fields(self):
            value, choices = getattr(self, setting.name), setting.metadata["choices"]
            if choices and value not in (*choices, setting.default):
                raise SmartsubError(
                    f"Unknown {setting.name} {value!r}. Choose from {', '.join(choices)}."
                )
        if self.samples is not None and not (isinstance(self.samples, int) and self.samples > 0):
            raise SmartsubError(f"samples must be a whole number above 0, not {self.samples!r}.")
        if self.max_changes is not None and not (
            isinstance(self.max_changes, int) and self.max_changes >= 0
        ):
            raise SmartsubError(f"max_changes must be a whole number, not {self.max_changes!r}.")
        if not isinstance(self.seed, int):
            raise SmartsubError(f"seed must be a whole number, not {self.seed!r}.")
        if not 0 <= self.backdrop < 1:
            raise SmartsubError(f"backdrop is a share from 0 to below 1, not {self.backdrop!r}.")
        if self.mask_token is not None and not self.mask_token.strip():
            raise SmartsubError("mask_token is blank. To remove words, use method='delete'.")

    @classmethod
    def defaults(cls) -> dict[str, Any]:
        return {setting.name: setting.default for setting in fields(cls)}

    @classmethod
    def create(cls, **values: Any) -> "Settings":
        if unknown := sorted(set(values) - set(cls.defaults())):
            known = ", ".join(cls.defaults())
            raise SmartsubError(f"Unknown setting {unknown[0]!r}. Choose from {known}.")
        return cls(**values)

    def for_method(self, name: str) -> "Settings":
        """name: a method's, or "lime:600" to set its samples too."""
        method, _, samples = name.rpartition(":")
        if method and samples.isdecimal():
            return replace(self, method=method, samples=int(samples))
        return replace(self, method=name)

    @property
    def _defaults(self) -> Defaults:
        return registry.methods.get(self.method)

    @property
    def n_samples(self) -> int:
        return self.samples or self._defaults.samples

    @property
    def n_changes(self) -> int:
        return self._defaults.max_changes if self.max_changes is None else self.max_changes

    @property
    def word_scope(self) -> str:
        return self.scope or self._defaults.scope

    def to_dict(self) -> dict[str, Any]:
        return {
            **asdict(self),
            "scope": self.word_scope,
            "samples": self.n_samples,
            "max_changes": self.n_changes,
        }


def with_settings(function: Function) -> Function:
    """Spell out a factory's `**settings` in its signature, against which spaCy checks a config."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    extra = [inspect.Parameter(s.name, keyword, annotation=s.type) for s in fields(Settings)]
    return add_parameters(function, extra)
