"""The keys of an input record. A frame or span with an unknown key is refused: a misspelt
"arguments" would otherwise read as a frame that has none.
"""

from typing import Annotated, Any, Literal, Self, TypeVar

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    ValidationError,
    model_validator,
)

from ..errors import SmartsubError


def _refuse_text(value: Any) -> Any:
    if isinstance(value, str | bool):
        raise ValueError("must be a whole number")
    return value


# pandas writes a whole number as 3.0, which passes.
Offset = Annotated[int, BeforeValidator(_refuse_text)]
Parsed = TypeVar("Parsed", bound=BaseModel)


class Located(BaseModel):
    """A span, by its token offsets, its character offsets or its words."""

    model_config = ConfigDict(extra="forbid", defer_build=True)

    start: Offset | None = None
    end: Offset | None = None
    start_char: Offset | None = None
    end_char: Offset | None = None
    text: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_words(cls, value: Any) -> Any:
        return {"text": value} if isinstance(value, str) else value

    def only(self, *keys: str) -> "Located":
        return Located(**{key: getattr(self, key) for key in keys})

    def moved(self, start: int, end: int) -> Self:
        cleared = dict.fromkeys(("start_char", "end_char", "text"))
        return self.model_copy(update={"start": start, "end": end, **cleared})


class GivenArgument(Located):
    role: str
    description: str | None = None
    score: float | None = None


class GivenFrame(Located):
    sense: str | None = None
    inventory: Literal["propbank", "pasbio", ""] | None = None
    status: Literal["stated", "denied", "hedged", "asked"] | None = None
    arguments: list[GivenArgument] | None = None
    # `smartsub label` writes these too.
    lemma: str | None = None
    auxiliary: bool | None = None
    score: float | None = None
    status_is_inferred: bool = False


class GivenSpan(Located):
    """Other tools' spans come with keys of their own, such as a score."""

    model_config = ConfigDict(extra="ignore")

    label: str
    kb_id: str | None = None


class InputRecord(BaseModel):
    """Any other key passes through."""

    model_config = ConfigDict(defer_build=True)

    text: str | None = None
    words: list[Annotated[str, Field(min_length=1)]] | None = None
    gold: list[GivenFrame] | None = None
    gold_complete: StrictBool | None = None
    predicates: list[GivenFrame] | None = None
    not_predicates: list[GivenFrame] | None = None
    gold_spans: list[GivenSpan] | None = None
    gold_cats: dict[str, StrictFloat | StrictBool] | None = None
    linked_entities: list[GivenSpan] | None = None
    section_starts: list[tuple[Offset, str | None]] | None = None
    pair_start_char: Offset | None = None
    sentence_starts: list[Offset] | None = None


def parse(kind: type[Parsed], data: Any) -> Parsed:
    """Raises an error that names the first key at fault."""
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        path = "".join(f"[{key}]" if isinstance(key, int) else f".{key}" for key in first["loc"])
        if first["type"] == "missing":
            cause = "is missing"
        elif first["type"] == "extra_forbidden":
            known = GivenArgument if "arguments" in first["loc"][:-1] else GivenFrame
            cause = f"is an unknown key. Choose from {', '.join(known.model_fields)}"
        else:
            wanted = first["msg"].removeprefix("Value error, ").replace("Input should", "must")
            cause = f"{wanted}, found {str(first['input'])[:40]!r}"
        raise SmartsubError(f"{path.removeprefix('.')!r} {cause}.") from None
