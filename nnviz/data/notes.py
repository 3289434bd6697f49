"""Say what was understood and what was changed, in one line and in sentences."""

from collections.abc import Iterator, Sequence

from nnviz.basics.wording import count
from nnviz.data.changes import Change
from nnviz.data.dataset import Column, Dataset

_FILLED_WITH = {"mean": "the column's mean", "median": "the column's median", "zero": "0"}
_MOST_LISTED = 5


def headline(data: Dataset) -> str:
    """Such as "891 rows, label Survived, 7 features, 4 left out, 179 gaps filled"."""
    features = [column for column in data.columns if column.role in ("number", "category")]
    left_out, gaps = len(data.names("left-out")), sum(column.missing for column in features)
    skipped, blanked = data.changes.skipped_rows, data.changes.blanked_cells
    label = f"label {data.label}" if data.label else "no label"
    if data.continuous_label and not data.label:
        label += f" ({data.continuous_label} is continuous)"
    parts = [
        count(data.rows, "row"),
        label,
        count(len(features), "feature"),
        left_out and f"{left_out:,} left out",
        gaps and f"{count(gaps, 'gap')} filled",
        skipped and f"{count(skipped, 'line')} skipped",
        blanked and f"{count(blanked, 'cell')} blanked",
        len(data.layout.sheets) > 1 and f"from {data.layout.sheet}",
        data.table.guessed_encoding and f"read as {data.table.guessed_encoding}",
    ]
    return ", ".join(part for part in parts if isinstance(part, str))


def notes(data: Dataset) -> Iterator[str]:
    yield from data.table.notes
    if data.table.guessed_encoding:
        yield (
            f"The text is not Unicode and was read as {data.table.guessed_encoding}. "
            "If names look wrong, set the encoding."
        )
    yield from map(_describe_change, data.changes.groups[:20])
    if more := data.changes.groups[20:]:
        yield f"Cells were blanked or rows skipped in {count(len(more), 'more place')}."
    if left_out := [f"{c.name} ({c.reason})" for c in data.columns if c.role == "left-out"]:
        yield f"Left out: {_listed(left_out, 20)}."
    if gaps := _gaps(data.columns, "number"):
        yield f"{gaps}: filled with {_FILLED_WITH[data.options.gaps]}."
    if gaps := _gaps(data.columns, "category"):
        yield f"{gaps}: filled with 0 in each of the column's one-hot inputs."
    yield from _spelling_notes(data)
    yield from _label_notes(data)


def _spelling_notes(data: Dataset) -> Iterator[str]:
    for name, found in [*data.categories.items(), (data.label, data.labels)]:
        if found and found.merged:
            pairs = [f"{spelling!r} as {value!r}" for spelling, value in found.merged]
            yield f"In {name}, spellings of one value were joined: {_listed(pairs)}."


def _label_notes(data: Dataset) -> Iterator[str]:
    if unlabelled := sum(column.missing for column in data.columns if column.role == "label"):
        yield (
            f"No label in {count(unlabelled, 'row')}: "
            "such rows pass through the network but stay out of the metrics."
        )
    if data.continuous_label and data.label:
        yield f"{data.label} was cut into {len(data.classes)} classes of about equal size."
    elif data.continuous_label:
        yield (
            f"{data.continuous_label} may be the label, but it is continuous, so it was kept as a "
            "feature. Set label_bins to cut it into quantile classes, or go on with no label."
        )


def _describe_change(change: Change) -> str:
    lines = _listed([str(line) for line in change.lines[:_MOST_LISTED]], total=len(change.lines))
    where = f"{'line' if len(change.lines) == 1 else 'lines'} {lines}"
    if change.column is None:
        return f"Skipped {where}: {change.reason}."
    return f"Blanked {change.column} on {where}: {change.reason} ({change.texts[0][:40]!r})."


def _gaps(columns: Sequence[Column], role: str) -> str | None:
    gappy = [column for column in columns if column.role == role and column.missing]
    total = count(sum(column.missing for column in gappy), "gap")
    return f"{total} in {_listed([column.name for column in gappy])}" if gappy else None


def _listed(items: Sequence[str], most: int = _MOST_LISTED, total: int | None = None) -> str:
    more = (total or len(items)) - most
    return ", ".join(items[:most]) + (f" and {more:,} more" if more > 0 else "")
