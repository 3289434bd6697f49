"""The rows that were skipped and the cells that were blanked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    import pandas as pd

EXCERPT = 200  # characters kept of a skipped row or a blanked cell


@dataclass(frozen=True, eq=False)
class Change:
    """Every line that was changed for one reason: whole rows, or the cells of one column."""

    reason: str
    lines: NDArray[np.int64]  # from 1
    texts: tuple[str, ...]  # what each line or cell held
    column: str | None = None

    @classmethod
    def of(
        cls,
        reason: str,
        lines: Sequence[int] | NDArray[np.int64],
        texts: Sequence[str],
        column: str | None = None,
    ) -> "Change":
        excerpts = tuple(text[:EXCERPT] for text in texts)
        return cls(reason, np.asarray(lines, np.int64), excerpts, column)


@dataclass(frozen=True, eq=False)
class Changes:
    groups: tuple[Change, ...] = ()

    def __len__(self) -> int:
        return sum(len(group.lines) for group in self.groups)

    def __iter__(self) -> Iterator[tuple[int, str, str, str, str]]:
        """Line, change, column, reason and text, one group after another."""
        for group in self.groups:
            change = "row skipped" if group.column is None else "cell blanked"
            for line, text in zip(group.lines.tolist(), group.texts, strict=True):
                yield line, change, group.column or "", group.reason, text

    @property
    def skipped_rows(self) -> int:
        return sum(len(group.lines) for group in self.groups if group.column is None)

    @property
    def blanked_cells(self) -> int:
        return len(self) - self.skipped_rows

    def frame(self) -> "pd.DataFrame":
        """A row for each change, in the order of the file."""
        import pandas as pd

        return pd.DataFrame(sorted(self), columns=["line", "change", "column", "reason", "text"])
