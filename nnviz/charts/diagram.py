"""The network as a diagram, lit by one row."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nnviz.basics.arrays import Matrix
from nnviz.charts.diagram_labels import (
    MOST_LETTERS,
    Label,
    column_ticks,
    is_crowded,
    label_place,
    node_labels,
    weight_labels,
)
from nnviz.charts.pictures import NO_AXIS, PICTURE_AXIS, UNFADED, image_trace, row_pixels
from nnviz.charts.signed import SIGNED_SCALE, sign_colour
from nnviz.charts.style import REFERENCE, Figure, Trace, faded, figure, short
from nnviz.inside.follow import Journey, Neuron
from nnviz.inside.naming import class_of, digits, is_output, layer_name, unit_name
from nnviz.inside.wiring import ROOMY, Column, Wire, along, columns_of, is_level, wires_between
from nnviz.model import Model
from nnviz.probe import INPUT

HEIGHT, PLOT_HEIGHT, USUAL_WIDTH = 390, 300, 600
FEW = 4  # columns of so few nodes have room for numbers on their nodes and wires


def diagram(model: Model, journey: Journey, chosen: Neuron, picture: Matrix | None) -> Figure:
    """A picture, if the row is one, stands in for the inputs. See `clicked_neuron` for clicks."""
    columns = columns_of(journey, chosen)
    drawn = columns if picture is None else columns[1:]
    tiny = len(columns) <= FEW and all(column.width <= FEW for column in columns)
    traces: list[Trace] = []
    labels: list[Label] = []
    roomy = len(columns) <= ROOMY
    for left, right in pairwise(drawn if roomy else []):
        wires = wires_between(journey, left, right, chosen)
        traces += _wires(left, right, wires, tiny)
        labels += weight_labels(model, left, right, wires) if tiny else []
    for column in drawn:
        size = _size(column, tiny, len(columns))
        traces += [_ring(column, chosen.unit, size)] if column.layer == chosen.layer else []
        traces.append(_neurons(model, journey, column, size, tiny))
        labels += node_labels(model, journey, column, size, tiny)
    limits = _limits(model, columns, tiny, picture is not None)
    axes: dict[str, Any] = {}
    if picture is not None:
        traces.append({**image_trace(row_pixels(picture)), "xaxis": "x2", "yaxis": "y2"})
        reach = (0.5 - limits[0]) / (limits[1] - limits[0])
        axes["xaxis2"] = {**PICTURE_AXIS, "domain": [0, reach], "anchor": "y2"}
        axes["yaxis2"] = {**PICTURE_AXIS, "anchor": "x2", "scaleanchor": "x2"}
    which = "" if all(column.nodes for column in columns) else ", for a few of the largest"
    lines = f"Lines show weight × input{which}." if roomy else "Each layer has its own shading."
    if tiny and any(label_place(*pair) for pair in pairwise(drawn)):
        lines = "A line's number is its weight; its width, weight × input."
    chart = figure(
        traces,
        "The network, lit by this row",
        [
            "Click a neuron to see its sum. Blue is above 0, amber below.",
            lines,
        ],
        height=HEIGHT,
        x={"range": limits, "fixedrange": True, **column_ticks(model, columns, drawn)},
        y={**NO_AXIS, "range": [1.02, -0.06 if tiny else -0.02]},
        annotations=labels,
        **axes,
    )
    chart["layout"]["margin"] |= {"l": 0, "r": 0}
    return chart


def _limits(model: Model, columns: Sequence[Column], tiny: bool, picture: bool) -> list[float]:
    """The columns stand at 0, 1, 2, ..., with room beside them for a picture or for names."""
    span = len(columns) - 1
    if len(columns) > ROOMY:
        return [-0.22 * span if picture else -1, span + 1]
    left = max(0.5, 0.17 * span)
    if columns[0].nodes and not picture:
        letters = min(max(map(len, model.preprocessor.names)), MOST_LETTERS)
        left = ((0.16 if tiny else 0.08) + 0.017 * letters) * span
    return [-left, (1.36 if tiny else 1.28) * span + 0.05]


def clicked_neuron(chart: Figure, point: dict[str, Any]) -> Neuron | None:
    layer = chart["data"][point["curve_number"]].get("meta", INPUT)
    return None if layer == INPUT else Neuron(layer, int(point["customdata"][0]) - 1)


def _size(column: Column, tiny: bool, columns: int) -> float:
    fits = min(0.86 * PLOT_HEIGHT / column.lines, 0.8 * USUAL_WIDTH / columns)
    return (50 if column.lines < FEW else 42) if tiny else min(fits, 24 if column.nodes else 14)


def _neurons(model: Model, journey: Journey, column: Column, size: float, tiny: bool) -> Trace:
    output = is_output(model.network, column.layer)
    lit = column.values
    by_probability = output and not tiny  # a tiny network's node shows its logit
    if by_probability:
        lit = journey.probabilities[[class_of(model, unit) for unit in column.units]]
    bounded = column.layer != INPUT and model.network.layers[column.layer].activation.bounded
    brightest = (
        1.0 if bounded or (by_probability and column.nodes) else float(np.abs(lit).max()) or 1.0
    )
    what = "x" if column.layer == INPUT else "logit" if output else "a"
    name = f"{layer_name(model.network, column.layer)}, {'o' if output else 'h'}%{{customdata[0]}}"
    trace = {
        "type": "scatter",
        "mode": "markers+text" if tiny else "markers",
        "meta": column.layer,
        "x": column.x.round(3).tolist(),
        "y": column.y.round(3).tolist(),
        "customdata": [
            [int(unit) + 1, float(f"{value:.5g}")]
            for unit, value in zip(column.units, column.values, strict=True)
        ],
        "marker": {
            "symbol": "circle" if column.nodes else "square",
            "size": size,
            "color": (lit / brightest * (0.6 if tiny else 1)).round(2).tolist(),
            **{"colorscale": SIGNED_SCALE, "cmin": -1, "cmax": 1},
            "line": {
                "color": faded(REFERENCE, 0.9 if column.nodes else 0.3),
                "width": min(size / 14, 1),
            },
        },
        "hovertemplate": f"{name}: {what} = %{{customdata[1]}}<extra></extra>",
        **UNFADED,
    }
    if column.layer == INPUT:
        trace["hovertext"] = [short(unit_name(model, INPUT, u), 40) for u in column.units]
        trace["hovertemplate"] = "%{hovertext}: x = %{customdata[1]}<extra></extra>"
    if tiny:
        trace |= {"text": [digits(value, 4) for value in column.values], "textfont": {"size": 11}}
    return trace


def _ring(column: Column, unit: int, size: float) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": column.x[column.units == unit].tolist(),
        "y": column.y[column.units == unit].tolist(),
        "marker": {
            "symbol": "circle-open" if column.nodes else "square-open",
            **{"size": size + 6, "color": REFERENCE, "line": {"width": 3}},
        },
        "hoverinfo": "skip",
        **UNFADED,
    }


def _wires(left: Column, right: Column, wires: Sequence[Wire], tiny: bool) -> list[Trace]:
    """One trace for each colour and thickness, since a trace for each wire is slow to draw."""
    strongest = max((abs(wire.product) for wire in wires), default=0) or 1
    # In a tiny network a wire stops short of the numbers on its nodes, and breaks for its own.
    whole = [(0.13, 0.87) if tiny else (0.0, 1.0)]
    place = label_place(left, right) if tiny else None
    broken = whole if place is None else [(0.13, place - 0.07), (place + 0.07, 0.87)]
    level = [(place + 0.11, 0.87)] if place and is_crowded(left, right) else whole
    paths: dict[tuple[str, int], list[tuple[float | None, float | None]]] = defaultdict(list)
    for wire in wires:
        strength = int(np.ceil(4 * abs(wire.product) / strongest))
        colour = sign_colour(wire.product) if strength else REFERENCE
        for piece in level if is_level(left, right, wire) else broken:
            paths[colour, strength] += [along(left, right, wire, share) for share in piece]
            paths[colour, strength].append((None, None))
    return [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in path],
            "y": [y for _, y in path],
            "line": {
                "color": faded(colour, (0.5 if tiny else 0.14) + 0.1 * strength),
                "width": 0.6 + strength * (0.7 if tiny else 0.35),
            },
            "hoverinfo": "skip",
        }
        for (colour, strength), path in paths.items()
    ]
