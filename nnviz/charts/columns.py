"""The columns side by side on one axis, which is how the first layer meets them."""

from collections.abc import Sequence

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.charts.style import VALUES, Figure, faded, figure, short


def columns_chart(names: Sequence[str], spreads: Matrix, title: str, note: str) -> Figure:
    """A box for each column, from the first five rows of `spreads`."""
    parts = ("lowerfence", "q1", "median", "q3", "upperfence")
    places = list(range(len(names)))
    trace = {
        "type": "box",
        "orientation": "h",
        "y": places,
        **{part: np.asarray(spreads[index]).tolist() for index, part in enumerate(parts)},
        "line": {"color": VALUES, "width": 1.5},
        "fillcolor": faded(VALUES, 0.35),
        "hoverinfo": "x",
    }
    return figure(
        [trace],
        title,
        [note],
        height=90 + 19 * len(names),
        x={"showgrid": True, "exponentformat": "e", "hoverformat": ".4~g"},
        y={
            "tickvals": places,
            "ticktext": [short(name, 22) for name in names],
            "range": [len(names) - 0.5, -0.5],
            "showgrid": False,
        },
    )
