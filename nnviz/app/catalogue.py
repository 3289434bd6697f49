"""The data that every visitor can choose: the host's own folder, then nnviz's samples."""

from dataclasses import dataclass
from pathlib import Path

from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import ReadOptions
from nnviz.data.samples import SAMPLES, load_sample
from nnviz.limits import Limits

ENDINGS = (".csv", ".tsv", ".data", ".xlsx", ".xls", ".ods", ".parquet", ".gz", ".zip")


@dataclass(frozen=True)
class Listed:
    name: str
    title: str
    about: str
    path: Path | None = None  # None for a sample that comes with nnviz
    size: int = 0
    changed: int = 0  # a file that the host replaces is read again

    def read(self, options: ReadOptions, limits: Limits) -> Dataset:
        if self.path:
            return load(self.path, limits=limits, **dict(options))
        return load_sample(self.name, limits=limits, **dict(options))


_SAMPLES = {
    name: Listed(name, sample.title, f"{sample.description} {sample.credit}.")
    for name, sample in SAMPLES.items()
}


def catalogue(folder: Path | None) -> dict[str, Listed]:
    """A link's `data` is only ever looked up here, so it never becomes a path."""
    found: dict[str, Listed] = {}
    for path in sorted(folder.glob("[!.]*")) if folder else ():
        if path.suffix.lower() in ENDINGS and path.is_file():
            stem, status = path.name.split(".")[0], path.stat()
            name = path.name if stem in found or stem in _SAMPLES else stem
            about = "Provided by this site's host."
            found[name] = Listed(name, name, about, path, status.st_size, status.st_mtime_ns)
    return found | _SAMPLES
