"""Frozen, validated options whose fields serve as keywords, flags and URL parameters alike."""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from nnviz.errors import InputError


class Options(BaseModel):
    """Every field accepts its own type and the text that `as_text` writes for it."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    def patch(self, changes: Mapping[str, Any]) -> Self:
        """A validated copy with some fields changed."""
        for name in changes:
            if name not in type(self).model_fields:
                hint = suggest(name, type(self).model_fields)
                raise InputError(f"There is no setting called {name!r}. {hint}")
        try:
            return self.model_validate({**dict(self), **changes})
        except ValidationError as error:
            raise InputError(_explain(error)) from None

    def as_text(self) -> dict[str, str]:
        """The fields that have a value, as a person would type them."""
        return {name: self.text_of(name) for name, value in self if value is not None}

    def text_of(self, name: str) -> str:
        """Override this for a field whose `str` would not read back."""
        value = getattr(self, name)
        return str(value).lower() if isinstance(value, bool) else str(value)


def suggest(wrong: str, choices: Iterable[str], most: int = 20) -> str:
    """A sentence that points from a wrong name to the right ones."""
    names = list(choices)
    if close := get_close_matches(wrong, names, n=1, cutoff=0.75):
        return f"Did you mean {close[0]!r}?"
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return f"Choose from {', '.join(names[:most])}{more}."


def _explain(error: ValidationError) -> str:
    first = error.errors()[0]
    if first["type"] == "value_error":  # our validators write whole sentences
        return str(first["ctx"]["error"])
    reason = first["msg"].replace("Input should", "It should", 1).split(", unable to")[0]
    return f"{first['loc'][0]} cannot be {str(first['input'])[:60]!r}. {reason}."
