"""Values with a sign, such as weights and pushes: their two colours, and bars of the largest."""

from collections.abc import Sequence

import numpy as np

from nnviz.basics.arrays import Vector
from nnviz.basics.wording import number
from nnviz.charts.style import VALUES, Figure, faded, figure, safe, short

NEGATIVE = "#D9922E"
SIGNED_SCALE = [
    [0, NEGATIVE],
    [0.5, faded(NEGATIVE, 0)],
    [0.5, faded(VALUES, 0)],
    [1, VALUES],
]


def sign_colour(value: float) -> str:
    return NEGATIVE if value < 0 else VALUES


def signed_bars(
    names: Sequence[str], values: Vector, title: str, note: str, height: int, most: int = 14
) -> Figure:
    """The values that are largest in size, largest at the top."""
    shown = np.argsort(-np.abs(values), kind="stable")[:most]
    places = list(range(len(shown)))
    trace = {
        "type": "bar",
        "orientation": "h",
        "x": values[shown].tolist(),
        "y": places,
        "customdata": [safe(names[i]) for i in shown],
        "marker": {"color": [sign_colour(values[i]) for i in shown]},
        "hovertemplate": "%{customdata}: %{x:.4~g}<extra></extra>",
    }
    part = f"The {len(shown)} largest of {len(values):,}" if len(shown) < len(values) else ""
    leaders = ", ".join(f"{names[i]} {number(values[i])}" for i in shown[:3])
    return figure(
        [trace],
        title,
        [" · ".join(filter(None, [note, part]))],
        alt=f"{title}. The largest: {leaders}",
        height=height,
        x={"showgrid": True, "zeroline": True, "tickangle": 0, **_ticks(values[shown])},
        y={
            "tickvals": places,
            "ticktext": [short(names[i], 24) for i in shown],
            "range": [max(len(shown), 5) - 0.5, -0.5],
            "showgrid": False,
        },
        bargap=0.25,
    )


def _ticks(values: Vector) -> dict[str, list[float] | list[str]]:
    """0 and one round size either side. Long names can leave the plot no room for more."""
    size = float(np.abs(values).max(initial=0)) or 1.0
    unit = 10.0 ** np.floor(np.log10(size))
    ticks = [float(side * (size // unit) * unit) for side in (-1, 0, 1)]
    return {"tickvals": ticks, "ticktext": [number(tick) for tick in ticks]}
