"""How the spread of the values changes from layer to layer."""

from collections.abc import Sequence

from nnviz.charts.style import REFERENCE, VALUES, Figure, Trace, figure, size_axis
from nnviz.measure.profile import Stage
from nnviz.probe import Probe


def spread_chart(probe: Probe, stage: Stage, theory: Sequence[float | None] = ()) -> Figure:
    """`theory` is the std that each hidden layer would have if it were infinitely wide."""
    layers = [probe.input_stats, *(layer.at(stage) for layer in probe.profile.sound)]
    pooled = [stats.std if stats.finite else None for stats in layers]
    within = [stats.row_std if stats.finite else None for stats in layers]
    expected = [None, *theory[: len(layers) - 1]]
    traces = [
        _line("all values", pooled, VALUES, "solid"),
        _line("within a unit", within, VALUES, "dot"),
    ]
    if any(expected):
        traces.append(_line("theory", expected, REFERENCE, "dash"))
    step = next(step for step in (1, 2, 5, 10, 20, 50) if len(layers) <= 9 * step)
    ticks = list(range(0, len(layers), step))
    return figure(
        traces,
        "Spread by depth",
        [f"Standard deviation of {stage}, layer by layer"],
        x={"tickvals": ticks, "ticktext": ["input", *map(str, ticks[1:])]},
        y=size_axis([size for size in (*pooled, *within) if size]),
        showlegend=True,
    )


def _line(name: str, sizes: Sequence[float | None], colour: str, dash: str) -> Trace:
    return {
        "type": "scatter",
        "mode": "lines+markers" if len(sizes) <= 12 else "lines",
        "name": name,
        "y": list(sizes),
        "line": {"color": colour, "dash": dash, "width": 2},
        "marker": {"size": 6 if dash == "solid" else 4},
        "hovertemplate": f"layer %{{x}}, {name}: %{{y:.3~g}}<extra></extra>",
    }
