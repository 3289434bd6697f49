"""Checks and phrases that every model reader shares."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nnviz.errors import InputError
from nnviz.limits import MB, Limits

Array = NDArray[Any]

SMALLER = "Use a smaller model"


def check_bytes(size: int, limits: Limits) -> None:
    subject = f"The model is too large: its file is {size / MB:,.0f} MB"
    limits.check("max_upload_mb", size / MB, subject, SMALLER)


def check_parameters(parameters: int, limits: Limits) -> None:
    subject = f"The model is too large: it has {parameters:,} parameters or more"
    limits.check("max_parameters", parameters, subject, SMALLER)


def check_width(units: int, limits: Limits) -> None:
    subject = f"The model is too large: it is {units:,} values wide"
    limits.check("max_features", units, subject, SMALLER)


def description_room(limits: Limits) -> int:
    """The bytes that a model may spend on names and structure."""
    return 2 * MB + 200 * limits.max_features


def check_description(size: int, limits: Limits) -> None:
    """Parsed, a list of names takes many times its size in memory."""
    if size > description_room(limits):
        raise InputError(f"The model is too large: it lists too many parts. {SMALLER}.")


def check_finite(values: Array, name: str) -> None:
    if bad := values.size - int(np.isfinite(values).sum()):
        raise InputError(
            f"The model has non-finite weights: {bad:,} NaN or infinite in {name[:80]}. "
            "Its training may have diverged; use an earlier copy."
        )


def damaged(kind: str) -> InputError:
    return InputError(f"The {kind} file is damaged or cut short (truncated). Save it again.")


@contextmanager
def refusing_damage(kind: str, *errors: type[Exception]) -> Iterator[None]:
    """A file whose parts do not fit together fails in a lookup or a shape, wherever that is."""
    errors += (ValueError, LookupError, TypeError, ArithmeticError, RecursionError)
    try:
        yield
    except InputError:
        raise
    except errors:
        raise damaged(kind) from None


def listed(names: Iterable[str], most: int = 8) -> str:
    quoted = [repr(name[:60]) for name in names]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more
