"""The way back: how much gradient reaches each layer, beside the weights that it would change."""

from collections.abc import Sequence

from nnviz.basics.wording import number
from nnviz.charts.stacks import Bins, Row, stack_chart, stack_height, undrawn_note
from nnviz.charts.style import GRADIENT, REFERENCE, Figure, figure, size_axis
from nnviz.diagnosis.gradients import Gradients
from nnviz.measure.histogram import Histogram
from nnviz.measure.stats import Stats


def gradient_charts(gradients: Gradients) -> list[Figure]:
    layers = gradients.layers
    names = _names(gradients)
    at_weights, weights = [each.at_weights for each in layers], [each.weights for each in layers]
    return [
        _size_chart(names, [layer.size for layer in layers]),
        _histograms(names, at_weights, "Gradient of each weight", "gradient", GRADIENT),
        _histograms(names, weights, "Weights", "weight", REFERENCE),
    ]


def gradient_histograms(gradients: Gradients) -> dict[str, Histogram]:
    """The counts behind the charts, on the same bins. Bins on a log axis are of sizes."""
    found: dict[str, Histogram] = {}
    for noun, every in {
        "gradient": [layer.at_weights for layer in gradients.layers],
        "weight": [layer.weights for layer in gradients.layers],
    }.items():
        finite = {n: s for n, s in zip(_names(gradients), every, strict=True) if s.finite}
        if finite:
            bins = Bins.shared_by(list(finite.values()))
            what = f"{noun} size" if bins.magnitude else noun
            found |= {f"{name} {what}": bins.histogram(stats) for name, stats in finite.items()}
    return found


def _names(gradients: Gradients) -> list[str]:
    return [*(f"layer {index}" for index in range(1, len(gradients.layers))), "output"]


def _size_chart(names: Sequence[str], sizes: Sequence[float]) -> Figure:
    trace = {
        "type": "scatter",
        "mode": "lines+markers" if len(sizes) <= 12 else "lines",
        "x": list(names),
        "y": list(sizes),
        "line": {"color": GRADIENT, "width": 2},
        "hovertemplate": "%{x}: %{y:.3~g}<extra></extra>",
    }
    return figure(
        [trace],
        "Gradient size by depth",
        [f"Length of d(loss)/dz: {number(sizes[0])} first, {number(sizes[-1])} last"],
        height=stack_height(len(names)),
        x={"type": "category", "nticks": 5, "tickangle": 0},
        y=size_axis(sizes),
    )


def _histograms(
    names: Sequence[str], layers: Sequence[Stats], title: str, noun: str, colour: str
) -> Figure:
    finite = [stats for stats in layers if stats.finite]
    if not finite:
        return figure([], title, ["Every layer overflows"])
    bins = Bins.shared_by(finite)
    rows = [
        Row(name, bins.heights(stats) if stats.finite else None, colour, f"std {number(stats.std)}")
        for name, stats in zip(names, layers, strict=True)
    ]
    note = undrawn_note(bins, finite) or "One histogram a layer"
    return stack_chart(rows, bins, title, [note], noun)
