"""Which rows a saved model was kept from, so that on the same table they judge it again."""

import hashlib
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from nnviz.data.dataset import Dataset
from nnviz.probe import Probe

MOST_ROWS = 8_000_000  # a bit for each must fit in a model's description


class Split(BaseModel, frozen=True, ser_json_bytes="base64", val_json_bytes="base64"):
    table: str  # a digest, which tells nothing of what the rows hold
    held_out: bytes  # a bit for each row

    @classmethod
    def of(cls, probe: Probe) -> Self | None:
        if probe.held_out is None or probe.data.rows > MOST_ROWS:
            return None
        return cls(table=_digest(probe.data), held_out=np.packbits(probe.held_out).tobytes())

    def rows_in(self, data: Dataset) -> NDArray[np.bool_] | None:
        """The held-out rows, or None if this is another table."""
        if _digest(data) != self.table:
            return None
        return np.unpackbits(np.frombuffer(self.held_out, np.uint8), count=data.rows).astype(bool)


def _digest(data: Dataset) -> str:
    """Of the file and of which lines were read from it."""
    lines = np.asarray(data.lines, "<i8").tobytes()
    return hashlib.sha256(data.file_digest.encode() + lines).hexdigest()
