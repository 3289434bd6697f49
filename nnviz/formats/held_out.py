"""Mark the rows that a model never trained on, by a column or by a second file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import LAYOUT_OPTIONS
from nnviz.data.understand import NoFeatures
from nnviz.errors import InputError
from nnviz.formats.columns import features
from nnviz.formats.guards import listed
from nnviz.limits import Limits

if TYPE_CHECKING:
    import pandas as pd

Mask = NDArray[np.bool_]

_HELD = ("1", "true", "yes", "test", "testing", "val", "valid", "validation", "holdout", "heldout")
_TRAINED = ("0", "false", "no", "train", "training")


def split_marker(data: Dataset, text: str) -> tuple[str, str | None]:
    """The column in "split=test", and the value if there is one."""
    names = {column.name for column in data.columns}
    column, _, value = text.rpartition("=")
    if text in names or not column:
        return data.table.field(text).name, None
    return data.table.field(column).name, value.strip()


def by_column(data: Dataset, text: str) -> Mask:
    column, value = split_marker(data, text)
    cells = data.table.field(column).categories()
    if value is not None:
        held = [each == value for each in cells.values]
    else:
        words = ["".join(filter(str.isalnum, each.lower())) for each in cells.values]
        held = [word in _HELD for word in words]
        says_training = column.lower().replace("_", "") in ("train", "istrain", "training")
        if says_training or not set(words) <= {*_HELD, *_TRAINED}:
            held = [False] * len(held)
    if not any(held):
        raise InputError(
            f"{column!r} holds {listed(cells.values) or 'nothing'}. Say which of those marks a "
            f"held-out row, as in held_out={column}={(*cells.values, 'test')[0][:40]}."
        )
    return np.append(held, False)[cells.codes[: data.rows]]


def by_file(data: Dataset, source: Any, limits: Limits) -> tuple[Dataset, Mask]:
    """If the table has all of a second file's rows they are marked; if not, they are added."""
    second = _read_like(data, source, limits)
    whole = load(data, gaps="mean", limits=limits) if data.options.gaps == "drop" else data
    if (held := _matches(whole, second)).sum() == second.rows:
        return data, np.isin(data.lines, whole.lines[held])
    joined = _joined(data, second, limits)
    return joined, joined.lines > data.rows


def _read_like(data: Dataset, source: Any, limits: Limits) -> Dataset:
    if isinstance(source, Dataset):
        return source
    layout = {name: getattr(data.options, name) for name in LAYOUT_OPTIONS if name != "sheet"}
    try:
        return load(source, label=False, limits=limits, **layout)
    except NoFeatures:  # a list of identifiers is enough to mark rows
        roles = dict.fromkeys(data.identifiers[:1], "category")
        return load(source, label=False, roles=roles, limits=limits, **layout)


def _joined(data: Dataset, second: Dataset, limits: Limits) -> Dataset:
    import pandas as pd

    present = {column.name for column in second.columns}
    if missing := [name for name in features(data) if name not in present]:
        raise InputError(
            f"The held-out file has rows that are not in the table, and lacks {listed(missing)}. "
            "Give it the same columns."
        )
    names = [column.name for column in data.columns]
    top, bottom = _alike(data, second, [name for name in names if name in present])
    alone = data.cells([name for name in names if name not in present])
    both = pd.concat([top.join(alone), bottom], ignore_index=True)[names]
    options = {name: getattr(data.options, name) for name in ("label_bins", "gaps")}
    roles = {c.name: c.role for c in data.columns if c.name in features(data)}
    joined = load(
        both,
        name=f"{data.name} + {second.name}",
        label=data.options.label if data.label is None else data.label,
        roles=dict(data.options.roles) | roles,
        limits=limits,
        **options,
    )
    earlier = [note for each in (data, second) for note in each.notes if note.startswith("Skipped")]
    table = replace(joined.table, notes=(*joined.table.notes, *earlier))
    return replace(joined, table=table, notes=(*joined.notes, *earlier))


def _matches(data: Dataset, second: Dataset) -> Mask:
    """The rows that are in the second file too. Each row there accounts for one row here."""
    import pandas as pd

    present = {column.name for column in second.columns}
    names = [column.name for column in data.columns if column.name in present]
    identifies = present.issuperset(features(data)) or present.intersection(data.identifiers)
    if not identifies:
        return np.zeros(data.rows, bool)
    ours, theirs = (pd.util.hash_pandas_object(f, index=False) for f in _alike(data, second, names))
    earlier_copies = ours.groupby(ours).cumcount()
    return np.asarray(earlier_copies < ours.map(theirs.value_counts()).fillna(0))


def _alike(data: Dataset, second: Dataset, names: Sequence[str]) -> list["pd.DataFrame"]:
    """Both tables' cells, with each column of the same type in both."""
    import pandas as pd

    pair = data, second
    texts = {name for name in names if any(each.table.field(name).text for each in pair)}

    def cells(each: Dataset, name: str) -> object:
        field, rows = each.table.field(name), np.arange(each.rows)
        if name in texts:
            return pd.array([cell or None for cell in field.written(rows)], dtype="str")
        return field.numbers[rows].astype(np.float64)

    return [pd.DataFrame({name: cells(each, name) for name in names}) for each in pair]
