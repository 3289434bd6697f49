"""One thing that nnviz has to say about a run."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal


@dataclass(frozen=True)
class Finding:
    kind: str
    severity: Literal["problem", "note"]
    layer: int | None  # counted from 1
    message: str  # plain text; it may quote the user's column names
    fix: Mapping[str, Any] | None = None  # a settings patch that has been tried and works
