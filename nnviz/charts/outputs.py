"""What comes out: each class's probabilities, the predicted classes, and the confidence."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nnviz.basics.arrays import Counts, Vector
from nnviz.basics.wording import count, number, percent
from nnviz.charts.histograms import SHARE_AXIS, bars, columns, ridge, value_axis
from nnviz.charts.layers import HEIGHT
from nnviz.charts.style import (
    CLASSES,
    REFERENCE,
    Figure,
    Trace,
    class_colour,
    compact,
    figure,
    safe,
    short,
)
from nnviz.measure.histogram import Histogram
from nnviz.measure.outputs import regroup_probabilities
from nnviz.probe import Probe


def probability_chart(probe: Probe) -> Figure:
    outputs, classes = probe.profile.outputs, probe.model.classes
    fine = outputs.probability_counts
    edges, counts = regroup_probabilities(fine if len(classes) <= len(CLASSES) else _bulk(fine))
    means = outputs.probability_sums / outputs.rows
    scores = probe.network.head.name == "sigmoid" and len(classes) > 2
    noun = "score" if scores else "probability"
    notes = [
        f"One histogram a class, {count(outputs.rows, 'row')}",
        "Scores need not sum to 1"
        if scores
        else f"An even split would be {number(1 / len(classes))}",
    ]
    if undrawn := 1 - counts.sum() / fine.sum():
        notes.append(f"Not drawn: {percent(undrawn, 1)} tail")
    value = value_axis(edges, False, _zoomed(noun, edges))
    if len(classes) <= len(CLASSES):
        traces = [
            ridge(
                edges, counts[i] / outputs.rows, i, CLASSES[i], f"{name}: mean {number(means[i])}"
            )
            for i, name in enumerate(classes)
        ]
        x, y = value, {**_class_ticks(classes), "range": [len(classes) - 0.9, -1]}
    else:
        heatmap = columns(list(counts.astype(float)), edges, "class", CLASSES[0], first=0)
        traces = [{**heatmap, "hovertemplate": None, "hoverinfo": "skip"}, _means(classes, means)]
        x, y = {**_class_ticks(classes, most=5), "title": "class"}, value
    title = "Class scores" if scores else "Class probabilities"
    likeliest = f"The highest mean is {number(means.max())}, for {classes[means.argmax()]}"
    alt = ". ".join([title, *notes, likeliest])
    return figure(traces, title, notes, alt=alt, height=HEIGHT, x=x, y=y)


def predicted_chart(probe: Probe) -> Figure:
    outputs, classes = probe.profile.outputs, probe.model.classes
    places = list(range(len(classes)))
    names = [safe(name) for name in classes]
    traces: list[Trace] = [
        {
            "type": "bar",
            "name": "predicted",
            "x": places,
            "y": outputs.predicted_counts.tolist(),
            "customdata": names,
            "marker": {"color": [class_colour(i, len(classes)) for i in places]},
            "hovertemplate": "%{customdata}: %{y:,} predicted<extra></extra>",
        }
    ]
    notes = ["Rows sent to each class"]
    if outputs.labelled:
        size = max(min(90 // len(classes), 22), 2)
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "true",
                "x": places,
                "y": outputs.label_counts.tolist(),
                "customdata": names,
                "marker": {
                    "symbol": "line-ew",
                    "size": size,
                    "line": {"color": REFERENCE, "width": 2.5},
                },
                "hovertemplate": "%{customdata}: %{y:,} in the data<extra></extra>",
            }
        )
        notes = ["Rows sent to each; grey marks the true count", _accuracy(probe)]
    top = int(outputs.predicted_counts.argmax())
    most = f"Most go to {classes[top]}: {percent(outputs.predicted_counts[top] / outputs.rows)}"
    return figure(
        traces,
        "Predicted classes",
        notes,
        alt=". ".join(["Predicted classes", most, *notes[1:]]),
        x=_class_ticks(classes, most=len(CLASSES)),
        y={"rangemode": "tozero", "nticks": 5, **({"dtick": 1} if outputs.rows < 5 else {})},
        bargap=0.25,
    )


def confidence_chart(probe: Probe) -> Figure:
    outputs = probe.profile.outputs
    edges, counts = regroup_probabilities(outputs.confidence_counts[None])
    return figure(
        [bars(Histogram(edges, counts[0], 0, 0, 0, 0))],
        "Confidence",
        [f"How sure each row's answer is: mean {number(outputs.mean_confidence)}"],
        x=value_axis(edges, False, _zoomed("highest probability", edges)),
        y=SHARE_AXIS,
    )


def _bulk(fine: Counts) -> Counts:
    """With many classes, a few high values would squash the rest. Keep nine tenths of the mass."""
    mass = (fine.sum(axis=0) * (np.arange(fine.shape[1]) + 0.5)).cumsum()
    end = np.searchsorted(mass, 0.9 * mass[-1])
    return fine if end > fine.shape[1] / 4 else np.where(np.arange(fine.shape[1]) <= end, fine, 0)


def _zoomed(noun: str, edges: Vector) -> str:
    return noun if edges[-1] - edges[0] == 1 else f"{noun}, zoomed in"


def _accuracy(probe: Probe) -> str:
    outputs = probe.profile.outputs
    right, baseline = percent(outputs.accuracy), percent(outputs.majority_share)
    if probe.network.origin == "drawn":
        return f"Untrained: {right} right by luck; baseline {baseline}"
    return f"{right} of all rows right; baseline {baseline}"


def _class_ticks(classes: Sequence[str], most: int = len(CLASSES)) -> dict[str, Any]:
    places = range(0, len(classes), -(-len(classes) // most))
    return {"tickvals": list(places), "ticktext": [short(classes[i], 12) for i in places]}


def _means(classes: Sequence[str], means: Vector) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "y": compact(means),
        "customdata": [safe(name) for name in classes],
        "marker": {"size": 3, "color": REFERENCE},
        "hovertemplate": "%{customdata}: mean %{y:.3~g}<extra></extra>",
    }
