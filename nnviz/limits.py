"""How much nnviz takes on: roomy on your own machine, tight on a shared host."""

import os
from dataclasses import dataclass, fields, replace
from typing import Any

from nnviz.errors import InputError

MB = 1_000_000


@dataclass(frozen=True)
class Limits:
    """Each number can be set by an environment variable: `max_columns` by NNVIZ_MAX_COLUMNS."""

    max_upload_mb: int = 2_000
    max_unpacked_mb: int = 4_000
    max_columns: int = 100_000
    max_features: int = 100_000
    max_classes: int = 1_000
    max_parameters: int = 200_000_000
    max_work: int = 50_000_000_000_000  # multiply-adds in one pass over the rows
    max_training_seconds: int = 86_400
    max_jobs: int = 2
    max_cache_mb: int = 4_000
    max_visitors_mb: int = 16_000  # all visitors' files, tables and kept networks together
    max_store_mb: int = 10_000  # all shares together
    max_share_days: int = 30
    hosted: bool = False

    def check(self, name: str, amount: float, subject: str, way_out: str) -> None:
        """Refuse an `amount` past the limit `name`. `subject` says what is how large."""
        limit = getattr(self, name)
        if amount <= limit:
            return
        unit = " MB" if name.endswith("_mb") else ""
        roomier = self.roomier(name)
        raise InputError(f"{subject}; the limit is {limit:,}{unit}. {way_out}, or {roomier}.")

    def roomier(self, name: str) -> str:
        """How to get past the limit `name`."""
        if self.hosted:
            return "run nnviz locally (make run, in a clone of its repository)"
        return f"raise {_variable(name)}"


def local_limits() -> Limits:
    return _with_environment(Limits())


def hosted_limits() -> Limits:
    """Limits for a host of about 2.7 GB and two cores."""
    return _with_environment(
        Limits(
            max_upload_mb=100,
            max_unpacked_mb=150,
            max_columns=20_000,
            max_features=20_000,
            max_parameters=5_000_000,
            max_work=200_000_000_000,
            max_training_seconds=120,
            max_cache_mb=500,
            max_visitors_mb=900,
            max_store_mb=2_000,
            hosted=True,
        )
    )


def _variable(name: str) -> str:
    return f"NNVIZ_{name.upper()}"


def _with_environment(limits: Limits) -> Limits:
    changes: dict[str, Any] = {}
    for name in (field.name for field in fields(limits) if field.name.startswith("max_")):
        if text := os.environ.get(_variable(name)):
            if not text.isdecimal() or int(text) == 0:
                raise InputError(
                    f"{_variable(name)} is {text!r}. Set it to a whole number above 0."
                )
            changes[name] = int(text)
    return replace(limits, **changes)
