"""Faults in what enters the first layer."""

import numpy as np
from numpy.typing import NDArray

from nnviz.basics.wording import count, number, percent
from nnviz.diagnosis.case import Case, Verdict

LARGE_COLUMN, LARGE_TABLE, TINY_TABLE = 10, 3, 0.01  # root mean squares; weights expect about 1
SLIVER = 0.02  # of the widest column's range
MANY_SLIVERS = 0.25  # of the number columns


def unscaled_input(case: Case) -> Verdict | None:
    # The other scalings bound every column, or give each a spread of 1.
    if case.probe.model.preprocessor.scaling not in ("none", "robust") or case.blank:
        return None
    columns = case.columns
    top = int(columns.sizes.argmax())
    size = number(columns.sizes[top])
    if columns.sizes[top] > LARGE_COLUMN and columns.stats.rms > LARGE_TABLE:
        fault = f"The inputs are too large: typically up to {size}, where about 1 is best."
    elif columns.sizes[top] < TINY_TABLE:
        fault = f"The inputs are too small: typically up to {size}, where about 1 is best."
    elif _slivers(case).sum() >= max(MANY_SLIVERS * columns.varying.sum(), 1):
        fault = "The columns are on very different scales."
    else:
        return None
    # A network that has learnt its inputs' scale has first weights that make up for it.
    serious = not case.learned or not case.profile.layers[0].z.rms < LARGE_COLUMN
    cause = _blame_column(case) or f"The largest are in the column {columns.name(top)}."
    return Verdict.of(serious, None, fault, cause)


def squashed_input(case: Case) -> Verdict | None:
    scaling = case.probe.model.preprocessor.scaling
    if case.blank:
        advice = "" if scaling == "none" else ": set scaling to none to keep the values"
        return Verdict.of(False, None, f"No column varies, so every input is 0{advice}.")
    if scaling != "minmax-global" or not (squashed := int(_slivers(case).sum())):
        return None
    columns = case.columns
    varying = int(columns.varying.sum())
    widest = np.where(columns.varying, columns.spans, 0).argmax()
    return Verdict.of(
        squashed >= MANY_SLIVERS * varying and not case.learned,
        None,
        f"Whole-table min-max squashes {squashed:,} of {count(varying, 'column')} into a range "
        f"under {SLIVER}, so the network barely sees {'it' if squashed == 1 else 'them'}.",
        f"The column {columns.name(widest)} sets the scale for all.",
    )


def _slivers(case: Case) -> NDArray[np.bool_]:
    """The columns that are narrow beside the widest. A picture's corners are so by nature."""
    columns = case.columns
    if case.probe.data.image_shape or not case.rows_differ:
        return np.zeros(0, bool)
    spans = columns.spans[columns.varying]
    return np.asarray(spans < SLIVER * spans.max(initial=0))


def _blame_column(case: Case) -> str:
    """A sentence that names the column that drowns the rest, if one does."""
    if not (dominant := case.columns.dominant()):
        return ""
    name, share = dominant
    return f"The column {name} supplies {percent(share, 1)} of the input variance."


def blame_inputs(case: Case) -> str:
    """A sentence for an effect of unscaled inputs, if they are unscaled."""
    verdict = unscaled_input(case)
    if not verdict or verdict.severity == "note" or case.columns.stats.rms < LARGE_TABLE:
        return ""
    size = number(case.columns.stats.rms)
    return _blame_column(case) or f"The inputs are unscaled, with a typical size of {size}."


CHECKS = {"unscaled-input": unscaled_input, "squashed-input": squashed_input}
