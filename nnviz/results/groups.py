"""Rows grouped by true class, into few enough groups to give each a colour."""

from dataclasses import dataclass

import numpy as np

from nnviz.basics.arrays import Indices
from nnviz.probe import Probe

MOST_GROUPS = 10


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    colour: int | None  # which of the class colours; None for the rows left over
    rows: Indices


def groups_of(probe: Probe, rows: Indices | None = None) -> list[Group]:
    """Each group's positions within `rows`, or the table. Without a label there are no groups."""
    labels, classes = probe.labels, probe.model.classes
    if labels is None:
        return []
    counts = np.bincount(labels + 1, minlength=len(classes) + 1)[1:]
    codes = np.flatnonzero(counts)
    rest = "no class"
    if len(codes) > MOST_GROUPS:
        codes = np.sort(np.argsort(-counts, kind="stable")[: MOST_GROUPS - 1])
        rest = "other classes"
    shown = labels if rows is None else labels[rows]
    own_colours = len(classes) <= MOST_GROUPS
    groups = [
        Group(classes[code], int(code) if own_colours else place, np.flatnonzero(shown == code))
        for place, code in enumerate(codes)
    ]
    others = Group(rest, None, np.flatnonzero(~np.isin(shown, codes)))
    return [group for group in (others, *groups) if len(group.rows)]
