"""Which classes a network confuses, whether its probabilities hold, and where it goes wrong."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnviz.basics.arrays import Indices, Vector
from nnviz.basics.wording import count, percent
from nnviz.charts.style import (
    REFERENCE,
    TROUBLE,
    VALUES,
    Figure,
    Trace,
    compact,
    faded,
    figure,
    safe,
    short,
)
from nnviz.evaluation import RELIABILITY_BINS, Evaluation, Groups, Sweep

HEIGHT = 280
MOST_CLASSES, MOST_NUMBERED = 30, 12
CURVE_STEPS = 400
COUNTS_FLOOR = -0.32  # the bins' counts stand below the reliability curve
SHARE = {"tickformat": ".0%", "range": [-0.02, 1.02], "dtick": 0.25}


def confusion_chart(judged: Evaluation) -> Figure:
    shown = _shown_classes(judged)
    counts = judged.confusion[np.ix_(shown, shown)]
    shares = counts / np.maximum(judged.support[shown, None], 1)
    signed = np.sqrt(shares) * (2 * np.eye(len(shown)) - 1)  # the root keeps rare mistakes visible
    names = [safe(judged.classes[code]) for code in shown]
    cells = {
        "type": "heatmap",
        "z": compact(signed),
        **{"zmin": -1, "zmax": 1, "showscale": False, "xgap": 1, "ygap": 1},
        "colorscale": [
            [0, faded(TROUBLE, 0.6)],
            [0.499, faded(TROUBLE, 0.1)],
            [0.5, faded(REFERENCE, 0.06)],
            [0.501, faded(VALUES, 0.1)],
            [1, faded(VALUES, 0.5)],
        ],
        "hovertext": [
            [f"{true} predicted as {given}: {n:,}" for given, n in zip(names, row, strict=True)]
            for true, row in zip(names, counts, strict=True)
        ],
        "hoverinfo": "text",
    }
    filled = zip(*np.nonzero(counts | (len(shown) <= 4)), strict=True)
    font = {"size": 13 if len(shown) <= 4 else 9.5}
    numbers = [
        {"x": int(x), "y": int(y), "text": f"{counts[y, x]:,}", "showarrow": False, "font": font}
        for y, x in (filled if len(shown) <= MOST_NUMBERED else ())
    ]
    ticks = _name_ticks([judged.classes[code] for code in shown], 10)
    return figure(
        [cells],
        "Confusion matrix",
        [_which(judged, shown) or "Rows counted; mistakes in orange"],
        height=_height(len(shown)),
        x={"title": "predicted class", **ticks},
        y={"title": "true class", "autorange": "reversed", **ticks},
        annotations=numbers,
    )


def class_chart(judged: Evaluation) -> Figure:
    shown = _shown_classes(judged)
    names = [judged.classes[code] for code in shown]
    traces = [
        {
            "type": "scatter",
            "mode": "markers",
            "name": f"{name}: {meaning}",
            "x": compact(values[shown]),
            "y": np.arange(len(shown)),
            "marker": {"color": VALUES, "symbol": symbol, "size": size},
            "hovertemplate": f"{name} %{{x:.1%}}<extra></extra>",
        }
        for name, meaning, values, symbol, size in (
            ("precision", "right when named", judged.precision, "circle", 7),
            ("recall", "found", judged.recall, "diamond-open", 10),
        )
    ]
    worst = int(np.nanargmin(judged.recall))
    note = (
        f"Lowest recall: {percent(judged.recall[worst], 1)}, for class {judged.classes[worst][:20]}"
    )
    y = {**_name_ticks(names, 10), "range": [len(shown) - 0.5, -0.5], "showgrid": True}
    x = {**SHARE, "range": [-0.04, 1.04]}
    notes = [_which(judged, shown) or note]
    height = _height(len(shown))
    return figure(traces, "Precision and recall", notes, height=height, x=x, y=y, showlegend=True)


def reliability_chart(judged: Evaluation, positive: int | None) -> Figure:
    reliability = judged.reliability(positive)
    counts = reliability.counts
    sizes = {
        "type": "bar",
        "x": (reliability.bins + 0.5) / RELIABILITY_BINS,
        "y": compact(0.15 * counts / counts.max()),
        "base": COUNTS_FLOOR,
        "width": 0.9 / RELIABILITY_BINS,
        "text": [f"{n}" if n < 1_000 else f"{n / 1_000:.{n < 10_000:d}f}k" for n in counts],
        **{"textposition": "outside", "textfont": {"size": 9.5}, "constraintext": "none"},
        "marker": {"color": faded(REFERENCE, 0.3)},
        "hoverinfo": "skip",
    }
    points = {
        **_curve(reliability.stated, reliability.observed),
        "mode": "lines+markers",
        "marker": {"size": compact(4 + 7 * np.sqrt(counts / counts.max()))},
        "customdata": counts,
        "hovertemplate": "%{customdata:,} rows given %{x:.1%}; true of %{y:.1%}<extra></extra>",
    }
    stated = "confidence" if positive is None else f"probability of {judged.classes[positive][:20]}"
    return figure(
        [sizes, points],
        "Reliability",
        [f"Calibration error {percent(reliability.error, 1)}; bars count rows"],
        height=HEIGHT,
        x={**SHARE, "title": stated},
        y={
            "tickformat": ".0%",
            "range": [COUNTS_FLOOR, 1.04],
            "tickvals": [0, 0.5, 1],
            "title": "how often it is true",
        },
        shapes=[_guide(0, 1)],
    )


def threshold_charts(judged: Evaluation, sweep: Sweep, positive: int) -> list[Figure]:
    """The ROC and precision-recall curves, each with a dot for the threshold in use."""
    recall, precision = judged.recall[positive], judged.precision[positive]
    alarms = 1 - judged.recall[1 - positive]
    # Keep a point wherever the curve has moved on visibly.
    travelled = (sweep.recall + sweep.false_positive_rate) * CURVE_STEPS
    kept = np.unique(travelled.astype(int), return_index=True)[1]
    hover = {"hovertemplate": "threshold %{customdata:.3f}: %{x:.1%}, %{y:.1%}<extra></extra>"}
    roc = _curve(np.r_[0, sweep.false_positive_rate[kept]], np.r_[0, sweep.recall[kept]])
    precise = _curve(sweep.recall[kept], sweep.precision[kept])
    prevalence = judged.support[positive] / len(judged.rows)
    return [
        figure(
            [
                {**roc, **hover, "customdata": np.r_[1, sweep.thresholds[kept]]},
                _dot(alarms, recall),
            ],
            "ROC curve",
            [f"AUC {sweep.auc:.3f}; the dot is the threshold"],
            height=HEIGHT,
            x={**SHARE, "title": "false positive rate"},
            y={**SHARE, "title": "recall"},
            shapes=[_guide(0, 1)],
        ),
        figure(
            [{**precise, **hover, "customdata": sweep.thresholds[kept]}, _dot(recall, precision)],
            "Precision against recall",
            [f"Average precision {sweep.average_precision:.3f}; chance {prevalence:.3f}"],
            height=HEIGHT,
            x={**SHARE, "title": "recall"},
            y={**SHARE, "title": "precision"},
            shapes=[_guide(prevalence, prevalence)],
        ),
    ]


def errors_chart(groups: Groups, column: str) -> Figure:
    overall = float(groups.errors.sum() / groups.counts.sum())
    rates = groups.errors / groups.counts
    bars = {
        "type": "bar",
        "orientation": "h",
        "x": compact(rates),
        "y": np.arange(len(rates)),
        "width": 0.7,
        "hovertext": [safe(name) for name in groups.names],
        "marker": {"color": faded(TROUBLE, 0.8)},
        "hovertemplate": "%{hovertext}: %{x:.1%} wrong<extra></extra>",
    }
    # In a column past the longest bar, where the dashed line cannot strike them out.
    beyond = max(float(rates.max()), 0.01)
    tallies = {
        **{"type": "scatter", "mode": "text", "x": [1.02 * beyond] * len(rates), "y": bars["y"]},
        "text": [f"{e:,} of {n:,}" for e, n in zip(groups.errors, groups.counts, strict=True)],
        **{"textposition": "middle right", "textfont": {"size": 10.5}, "cliponaxis": False},
        "hoverinfo": "skip",
    }
    line = {**_guide(0, 1), "xref": "x", "yref": "paper", "x0": overall, "x1": overall}
    return figure(
        [bars, tallies],
        f"Error rate by {column[:30]}",
        [f"The dashed line is the rate on all {count(int(groups.counts.sum()), 'row')}"],
        height=_height(len(rates)),
        x={"tickformat": ".1~%", "range": [0, 1.45 * beyond], "nticks": 5},
        y={**_name_ticks(groups.names, 18), "range": [len(rates) - 0.5, -0.5]},
        shapes=[line],
    )


def _height(names: int) -> int:
    """With a legible line for each name."""
    return max(HEIGHT, 110 + 13 * names)


def _shown_classes(judged: Evaluation) -> Indices:
    """A class that wrongly takes many rows matters as much as one that loses them."""
    mistakes = judged.support + judged.confusion.sum(axis=0) - 2 * judged.confusion.diagonal()
    return np.sort(np.argsort(-mistakes, kind="stable")[:MOST_CLASSES])


def _which(judged: Evaluation, shown: Indices) -> str:
    some = len(shown) < len(judged.classes)
    return f"The {len(shown)} classes with the most mistakes" if some else ""


def _name_ticks(names: Sequence[str], most: int) -> dict[str, Any]:
    """Positions are numbers, so that names which are cut to the same text stay apart."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [short(name, most) for name in names],
        "tickfont": {"size": 11 if len(names) <= 20 else 9},
        "showgrid": False,
    }


def _curve(x: Vector, y: Vector) -> Trace:
    line = {"color": VALUES, "width": 2}
    return {"type": "scatter", "mode": "lines", "x": compact(x), "y": compact(y), "line": line}


def _dot(x: float, y: float) -> Trace:
    return {
        **{"type": "scatter", "mode": "markers", "x": compact([x]), "y": compact([y])},
        "marker": {"color": VALUES, "size": 11, "line": {"color": "white", "width": 1.5}},
        "hovertemplate": "%{x:.1%}, %{y:.1%}<extra></extra>",
    }


def _guide(left: float, right: float) -> dict[str, Any]:
    """A dashed line across the chart: what chance, or perfect calibration, would give."""
    ends = {"x0": 0, "x1": 1, "y0": float(left), "y1": float(right)}
    return {"type": "line", **ends, "line": {"color": REFERENCE, "width": 1, "dash": "dash"}}
