"""How each layer changed during training. Every chart marks one chosen frame."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from nnviz.basics.arrays import Vector, evenly_spaced
from nnviz.basics.wording import number, percent
from nnviz.charts.curves import epoch_axis
from nnviz.charts.style import (
    GRADIENT,
    REFERENCE,
    TROUBLE,
    VALUES,
    Figure,
    Trace,
    compact,
    faded,
    figure,
    power_ticks,
    size_axis,
)
from nnviz.measure.histogram import FEWEST_BINS, linear_edges
from nnviz.training.timeline import BANDS, Frame, LayerFrame, Spread

if TYPE_CHECKING:
    import pandas as pd

Quantity = Literal["activations", "gradients"]

COLOURS = {"activations": VALUES, "gradients": GRADIENT}
MOST_RIDGES = 11
RIDGE_HEIGHT = 2.4  # in gaps between ridges
MOST_LINES = 6
DASHES = ("solid", "dash", "dot", "dashdot", "longdash", "longdashdot")


def layer_name(layer: int, layers: int) -> str:
    return "Output" if layer == layers - 1 else f"Layer {layer + 1}"


def moment(frame: Frame) -> str:
    if not frame.step:
        return "start"
    if frame.epoch < 1:
        return f"update {frame.step:,}"
    return f"epoch {frame.epoch:,.1f}".removesuffix(".0")


def ridgeline(frames: Sequence[Frame], chosen: int, layer: int, quantity: Quantity) -> Figure:
    """A histogram a frame, the earliest at the top, each scaled to its own tallest bin."""
    shown = sorted({*evenly_spaced(len(frames), MOST_RIDGES), chosen})
    spreads: list[Spread] = [getattr(frames[index].layers[layer], quantity) for index in shown]
    edges = _common_edges(spreads)
    colour = COLOURS[quantity]
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": compact(np.repeat(edges, 2)),
            "y": compact(np.r_[0, np.repeat(_heights(spread, edges), 2), 0] - place),
            "fill": "toself",
            "fillcolor": faded(colour, 0.75 if index == chosen else 0.13),
            "line": {"color": faded(colour, 1 if index == chosen else 0.55), "width": 1},
            "hoveron": "fills",
            "hoverinfo": "text",
            "text": moment(frames[index]),
        }
        for place, (index, spread) in enumerate(zip(shown, spreads, strict=True))
    ]
    ticks = range(len(shown))
    scale: dict[str, Any] = {"nticks": 5, "exponentformat": "e"}
    if quantity == "gradients":
        scale = {"title": "size, on a log scale", **power_ticks(edges[0], edges[-1], 4)}
    return figure(
        traces,
        *_heading(frames[chosen], layer, quantity),
        height=260,
        x={"tickangle": 0, **scale},
        y={
            "tickvals": [-place for place in ticks],
            "ticktext": [moment(frames[shown[place]]) for place in ticks],
            "tickfont": {"size": 10},
            "showgrid": False,
        },
    )


def is_too_narrow(frames: Sequence[Frame], layer: int, quantity: Quantity) -> bool:
    """Whether every ridge would be a bar or two. Bands close in on any range, however small."""
    spreads: list[Spread] = [getattr(frame.layers[layer], quantity) for frame in frames]
    reach = max(s.bands[-1] for s in spreads) - min(s.bands[0] for s in spreads)
    return quantity == "activations" and 0 < reach < FEWEST_BINS * max(s.width for s in spreads)


def timeline_counts(frames: Sequence[Frame]) -> "pd.DataFrame":
    """A row for each bin of each ridge. As in the ridges, exact zeros are left out."""
    import pandas as pd

    rows: list[tuple[Any, ...]] = []
    for frame in frames:
        for index, layer in enumerate(frame.layers):
            name = layer_name(index, len(frame.layers)).lower()
            for what, edges, counts in (
                ("a", layer.activations.edges, layer.activations.counts),
                ("gradient size", 10**layer.gradients.edges, layer.gradients.counts),
            ):
                bins = zip(edges[:-1], edges[1:], counts, strict=True)
                rows += [(frame.step, frame.epoch, f"{name} {what}", *bin_) for bin_ in bins]
    return pd.DataFrame(rows, columns=["update", "epoch", "histogram", "from", "to", "count"])


def bands(frames: Sequence[Frame], chosen: int, layer: int, quantity: Quantity) -> Figure:
    """The median, inside bands that hold 38%, 68%, 87% and all of the values."""
    levels = np.array([getattr(frame.layers[layer], quantity).bands for frame in frames]).T
    epochs, colour = np.array([frame.epoch for frame in frames]), COLOURS[quantity]
    middle = len(BANDS) // 2
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "x": compact(np.r_[epochs, epochs[::-1]]),
            "y": compact(np.r_[levels[band], levels[-1 - band][::-1]]),
            "fill": "toself",
            "fillcolor": faded(colour, 0.22 if band else 0.1),
            "line": {"width": 0},
            "hoveron": "fills",
            "hoverinfo": "text",
            "text": f"{percent(BANDS[-1 - band] - BANDS[band])} of the values",
        }
        for band in range(middle)
    ]
    traces.append(_line("median", frames, levels[middle].tolist(), colour, ".3~g"))
    heading = _heading(frames[chosen], layer, quantity)
    return figure(traces, *heading, y={"exponentformat": "e"}, **_over_time(frames, chosen))


def health_charts(frames: Sequence[Frame], chosen: int, saturates: bool) -> list[Figure]:
    """A line a layer. Of a deep network's layers, a few evenly spaced ones."""

    def lines(
        read: Callable[[LayerFrame], float | None], colour: str, share: bool
    ) -> dict[str, Any]:
        layers = len(frames[0].layers)
        spaced = evenly_spaced(layers - share, MOST_LINES)
        series = {i: [read(frame.layers[i]) for frame in frames] for i in spaced}
        traces = [
            _line(layer_name(i, layers), frames, values, colour, ".1%" if share else ".3~g", dash)
            for (i, values), dash in zip(series.items(), DASHES, strict=False)
        ]
        every = [value or 0 for values in series.values() for value in values]
        shares = {"tickformat": ".0%", "range": [-0.002, max(*every, 0.1) * 1.05], "nticks": 6}
        y = shares if share else size_axis(every)
        return {"traces": traces, "y": y, "showlegend": True, **_over_time(frames, chosen)}

    charts = [
        (
            "Gradient size",
            "Root mean square of d(loss)/dz",
            lines(lambda layer: layer.gradients.rms, GRADIENT, False),
        ),
        (
            "Update size",
            "Step over weights; about 0.001 is usual",
            lines(lambda layer: layer.update_size, GRADIENT, False),
        ),
    ]
    if len(frames[0].layers) > 1:
        dead = lines(lambda layer: layer.dead_share, TROUBLE, True)
        charts.append(("Dead units", "The same output for every row", dead))
    if saturates:
        saturated = lines(lambda layer: layer.saturated_share, TROUBLE, True)
        charts.append(("Saturated values", "Where the activation is nearly flat", saturated))
    return [figure(title=title, notes=[note], **rest) for title, note, rest in charts]


def _heading(frame: Frame, layer: int, quantity: Quantity) -> tuple[str, list[str]]:
    spread: Spread = getattr(frame.layers[layer], quantity)
    name = layer_name(layer, len(frame.layers))
    what = "logits" if (name, quantity) == ("Output", "activations") else quantity
    zeros = f" · {percent(spread.zeros / spread.total)} zero" if spread.zeros else ""
    return f"{name} {what}", [f"{moment(frame)}: rms {number(spread.rms)}{zeros}"]


def _common_edges(spreads: Sequence[Spread]) -> Vector:
    """Bins at least as wide as any frame's own, so that its counts regroup exactly."""
    drawn = [spread for spread in spreads if any(spread.counts)] or spreads
    low, high = min(s.low for s in drawn), max(s.edges[-1] for s in drawn)
    return linear_edges(low, high, min(64, round((high - low) / max(s.width for s in drawn))))


def _heights(spread: Spread, edges: Vector) -> Vector:
    counts = np.histogram(spread.edges[:-1] + spread.width / 2, edges, weights=spread.counts)[0]
    return np.asarray(RIDGE_HEIGHT * counts / max(counts.max(), 1))


def _line(
    name: str,
    frames: Sequence[Frame],
    values: Sequence[float | None],
    colour: str,
    digits: str,
    dash: str = "solid",
) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines" if len(frames) > 2 else "lines+markers",
        "name": name,
        "x": compact([frame.epoch for frame in frames]),
        "y": list(values),
        "line": {"color": colour, "dash": dash, "width": 1.6},
        "hovertemplate": f"{name}, epoch %{{x:.3~g}}: %{{y:{digits}}}<extra></extra>",
    }


def _over_time(frames: Sequence[Frame], chosen: int) -> dict[str, Any]:
    at = frames[chosen].epoch
    marker = {"type": "line", "x0": at, "x1": at, "yref": "paper", "y0": 0, "y1": 1}
    marked = [{**marker, "line": {"color": REFERENCE, "width": 1}}]
    return {
        "height": 260,
        "x": epoch_axis(frames[-1].epoch),
        "shapes": marked if chosen < len(frames) - 1 else [],
    }
