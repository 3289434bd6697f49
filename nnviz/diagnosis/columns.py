"""The columns as the first layer sees them, measured on a sample of rows."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.arrays import Vector, seeded_sample
from nnviz.measure.stats import Stats
from nnviz.probe import Probe

SAMPLE_VALUES = 2**17
FEWEST_ROWS, MOST_ROWS = 128, 2048


@dataclass(frozen=True, eq=False)
class Columns:
    """Each array has an entry for each input of the first layer."""

    sources: tuple[str, ...]
    is_number: NDArray[np.bool_]  # not one-hot
    stats: Stats

    @classmethod
    def of(cls, probe: Probe) -> Self:
        preprocessor = probe.model.preprocessor
        most = min(max(SAMPLE_VALUES // preprocessor.width, FEWEST_ROWS), MOST_ROWS)
        x = probe.inputs(seeded_sample(probe.data.rows, most))
        places = np.array(preprocessor.order or range(preprocessor.width))
        # A cell too large for float32 still counts as very large.
        stats = Stats.of(np.nan_to_num(x) if not np.isfinite(x).all() else x)
        return cls(preprocessor.sources, places < len(preprocessor.numbers), stats)

    @property
    def sizes(self) -> Vector:
        """Each input's root mean square."""
        return np.asarray(np.hypot(self.stats.unit_mean, self.stats.unit_std))

    @property
    def spans(self) -> Vector:
        return self.stats.unit_high - self.stats.unit_low

    @property
    def varying(self) -> NDArray[np.bool_]:
        """The number columns that are not constant."""
        return self.is_number & (self.spans > 0)

    def name(self, index: int | np.integer) -> str:
        return repr(self.sources[index][:40])

    def dominant(self) -> tuple[str, float] | None:
        """The column with most of the variance, and its share, where one stands out so."""
        variances = np.square(self.stats.unit_std)
        top = int(variances.argmax())
        if np.count_nonzero(variances) < 2 or variances[top] < 0.8 * variances.sum():
            return None
        return self.name(top), float(variances[top] / variances.sum())
