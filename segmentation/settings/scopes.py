"""What each option is about, which decides whether a later run inherits it.

Every field of the settings wraps its type in one of the five names below, such as
`where: Definition[str | None] = None`. A field without one fails on import.
"""

from enum import Enum, auto
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict


class Scope(Enum):
    DEFINITION = auto()
    LAYOUT = auto()
    PRESENTATION = auto()
    ONE_TIME = auto()
    EXECUTION = auto()


INHERITED = (Scope.DEFINITION, Scope.LAYOUT, Scope.PRESENTATION)

_T = TypeVar("_T")

Definition = Annotated[_T, Scope.DEFINITION]
"""Inherited. It decides who the customers are, what is measured, or the model."""
Layout = Annotated[_T, Scope.LAYOUT]
"""Inherited while it fits the source. It says where in a file things are, or how they are spelt."""
Presentation = Annotated[_T, Scope.PRESENTATION]
"""Inherited. It changes what a run shows or hides, and no customer's segment."""
OneTime = Annotated[_T, Scope.ONE_TIME]
"""Not inherited. It changes what this one run stores."""
Execution = Annotated[_T, Scope.EXECUTION]
"""Not inherited. It changes where or whether a run happens, and none of its results."""


class ScopedOptions(BaseModel):
    """Options that each declare their scope."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", use_attribute_docstrings=True, defer_build=True
    )

    @classmethod
    def __pydantic_init_subclass__(cls, **keywords: Any) -> None:
        if unscoped := cls.model_fields.keys() - cls.names_in(*Scope):
            raise TypeError(
                f"{cls.__name__} must say whether a later run inherits {sorted(unscoped)}. "
                "Wrap the type in one of the names of segmentry.settings.scopes."
            )

    @classmethod
    def names_in(cls, *scopes: Scope) -> list[str]:
        """The options that have one of these scopes, in the order of their fields."""
        return [
            name
            for name, field in cls.model_fields.items()
            if any(scope in field.metadata for scope in scopes)
        ]
