"""The class that a network gives to each point of a plane, and what each first unit sees there."""

import math
from collections.abc import Sequence

import numpy as np

from nnviz.basics.arrays import Indices, Matrix
from nnviz.charts.style import (
    CLASSES,
    REFERENCE,
    VALUES,
    Figure,
    Trace,
    faded,
    figure,
    short,
)
from nnviz.training.boundary import Answers, Plane

SHADES = 25  # of each colour, so that one byte holds a cell's class and its confidence
UNITS_A_ROW = 8
GAP = 0.08  # between units' maps, as a share of one


def boundary_chart(
    plane: Plane, answers: Answers, classes: Sequence[str], labels: Indices, when: str
) -> Figure:
    """`labels` are those of the plane's rows. Stronger colour is greater confidence."""
    chance = 1 / len(classes)
    strength = np.nan_to_num((answers.confidence - chance) / (1 - chance)).clip(0, 1)
    shade = answers.predicted % len(CLASSES) * SHADES + (strength * (SHADES - 1)).round()
    top = len(CLASSES) * SHADES - 1
    scale = [
        [(index * SHADES + end) / top, faded(colour, opacity)]
        for index, colour in enumerate(CLASSES)
        for end, opacity in ((0, 0.06), (SHADES - 1, 0.42))
    ]
    cells = {
        **{"type": "heatmap", "x": plane.axes[0], "y": plane.axes[1], "z": shade.astype(np.uint8)},
        **{"zmin": 0, "zmax": top, "colorscale": scale, "showscale": False, "hoverinfo": "skip"},
    }
    named = len(classes) <= len(CLASSES)
    dots = [
        _dots(plane.points[labels == code], classes[code], CLASSES[code % len(CLASSES)])
        for code in np.unique(labels[labels >= 0])
    ]
    note = "A slice, with other inputs at their means" if plane.is_slice else "Dots are rows"
    x, y = (
        {"title": name[:40], "range": [axis[0], axis[-1]], "showgrid": False, "nticks": 5}
        for name, axis in zip(plane.columns, plane.axes, strict=True)
    )
    chart = figure(
        [cells, *dots],
        f"Predicted class, {when}",
        [note if named else f"{note}; colours repeat"],
        height=260,
        x=x,
        y=y,
        showlegend=named,
    )
    chart["layout"]["legend"] = {"font": {"size": 11}, "itemsizing": "constant", "x": 1, "y": 1}
    return chart


def unit_maps_chart(units: Matrix) -> Figure:
    """Each unit's output across the plane, shaded against its own largest."""
    across = min(len(units), UNITS_A_ROW)
    rows, cells = math.ceil(len(units) / across), units.shape[1]
    scale = [[0, faded(REFERENCE, 0.9)], [0.5, faded(REFERENCE, 0.08)], [1, VALUES]]
    traces, names = [], []
    for index, values in enumerate(np.nan_to_num(units, posinf=0, neginf=0)):
        left, bottom = index % across * (1 + GAP), -(index // across) * (1 + 3 * GAP)
        levels = 127 * values.astype(np.float64) / (np.abs(values).max() or 1)
        traces.append(
            {
                **{
                    "type": "heatmap",
                    "z": levels.round().astype(np.int8),
                    "zmin": -127,
                    "zmax": 127,
                },
                **{"x0": left, "dx": 1 / cells, "y0": bottom, "dy": 1 / cells},
                **{"colorscale": scale, "showscale": False, "hoverinfo": "skip"},
            }
        )
        place = {"x": left + 0.5, "y": bottom, "yanchor": "top", "showarrow": False}
        names.append({"text": str(index + 1), "font": {"size": 11}, **place})
    return figure(
        traces,
        "What each unit of layer 1 sees",
        ["Its output across the same plane: blue above 0, grey below"],
        height=70 + 110 * rows,
        x={"visible": False, "range": [-0.01, max(across, 6) * (1 + GAP)]},
        y={"visible": False},
        annotations=names,
    )


def _dots(points: Matrix, name: str, colour: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": short(name, 10),
        "x": points[:, 0],
        "y": points[:, 1],
        "marker": {"color": colour, "size": 4.5, "line": {"width": 0.4, "color": "#222"}},
        "hovertemplate": "%{x:.4~g}, %{y:.4~g}<extra>%{fullData.name}</extra>",
    }
