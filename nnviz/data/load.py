"""The way in for data of any kind."""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnviz.data.dataset import Dataset
from nnviz.data.options import LAYOUT_OPTIONS, ReadOptions
from nnviz.data.reading.files import read_bytes, read_path
from nnviz.data.reading.frames import read_array, read_frame, with_labels
from nnviz.data.samples import SAMPLES, load_sample
from nnviz.data.table import Table
from nnviz.data.understand import understand
from nnviz.errors import InputError
from nnviz.limits import Limits, local_limits


def load(
    source: Any, *, name: str | None = None, limits: Limits | None = None, **options: Any
) -> Dataset:
    """Read a path, bytes, a sample's name, a DataFrame or a 2-D array.

    The options are those of `ReadOptions`; `label` may also hold one class for each row.
    Given a Dataset, the options change its label, roles or gaps without the file being read again.
    """
    limits = limits or local_limits()
    labels = options.pop("label") if _is_sequence(options.get("label")) else None
    if isinstance(source, str) and source in SAMPLES and not os.path.isfile(source):  # noqa: PTH113
        source, options = load_sample(source, limits=limits, **options), {}
    if isinstance(source, Dataset):
        if not options and labels is None:
            return replace(source, name=name) if name else source
        chosen = _revise(source, options)
        table, default_name = source.table, source.name
    else:
        chosen = ReadOptions().patch(options)
        table, default_name = _read(source, chosen, limits)
    if labels is not None:
        table = with_labels(table.in_file_order(), labels)
        chosen = chosen.patch({"label": table.fields[-1].name})
    return understand(table, name or default_name, chosen, limits)


def _is_sequence(label: Any) -> bool:
    return hasattr(label, "__len__") and not isinstance(label, str)


def _revise(data: Dataset, changes: dict[str, Any]) -> ReadOptions:
    options = data.options.patch(changes)
    for name in LAYOUT_OPTIONS:
        if getattr(options, name) not in (getattr(data.options, name), getattr(data.layout, name)):
            raise InputError(f"This data has been read already. To change {name}, load the file.")
    return options


def _read(source: Any, options: ReadOptions, limits: Limits) -> tuple[Table, str]:
    """The table, and a name for it."""
    if isinstance(source, str | os.PathLike):
        path = _existing(os.fsdecode(source))
        return read_path(path, options, limits), path.name
    if isinstance(source, bytes | bytearray | memoryview):
        return read_bytes(bytes(source), options, limits), "data"
    pandas = sys.modules.get("pandas")  # if it is not imported, this is no DataFrame
    if pandas and isinstance(source, pandas.DataFrame):
        return read_frame(source, limits), "DataFrame"
    return read_array(source, limits), "array"


def _existing(text: str) -> Path:
    # Unlike Path's methods, these never raise, whatever the text is.
    path = os.path.expanduser(text)  # noqa: PTH111
    if not os.path.exists(path):  # noqa: PTH110
        raise InputError(
            f"There is no file or sample called {text[:200]!r}. "
            f"Check the path, or choose from {', '.join(SAMPLES)}."
        )
    return Path(path)
