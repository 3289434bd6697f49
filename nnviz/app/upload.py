"""A visitor's file. It lives in memory alone, for as long as somebody has it on their page."""

import hashlib
import threading
from weakref import WeakValueDictionary

from nnviz.data.dataset import Dataset
from nnviz.data.options import ReadOptions


class Upload:
    def __init__(self, name: str, content: bytes, share: str | None = None) -> None:
        self.name, self.size = name, len(content)
        self.share = share  # the token that it came by; all who have that token use this object
        self.digest = hashlib.sha256(content).hexdigest()[:16]  # it stands for the file in a link
        self.readings: WeakValueDictionary[ReadOptions, Dataset] = WeakValueDictionary()
        self.latest: Dataset | None = None  # so that a rerun which is cut short wastes no reading
        self._held = content, False
        self._first_to_pack = threading.Lock()

    @property
    def content(self) -> bytes:
        import pyarrow as pa

        held, packed = self._held
        return bytes(pa.decompress(held, self.size, "zstd", asbytes=True)) if packed else held

    @property
    def packed(self) -> bool:
        return self._held[1]

    @property
    def nbytes(self) -> int:
        return len(self._held[0])

    def tables(self) -> list[Dataset]:
        """The readings still in use. Another thread may be adding one meanwhile."""
        return [data for reference in self.readings.valuerefs() if (data := reference())]

    def pack(self) -> None:
        """Once it is read, the file is wanted only to be shared or read another way."""
        import pyarrow as pa

        if self._first_to_pack.acquire(blocking=False):
            self._held = pa.compress(self.content, "zstd", asbytes=True), True
