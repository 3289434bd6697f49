"""Loss and accuracy, epoch by epoch, for one training run or several laid over each other."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nnviz.basics.wording import number, percent
from nnviz.charts.style import REFERENCE, VALUES, Figure, Trace, compact, figure, safe, size_axis
from nnviz.training.history import History

MOST_POINTS = 500


def loss_chart(
    histories: Mapping[str, History],
    colours: Sequence[str] = (VALUES, REFERENCE),
    until: float = 0,
) -> Figure:
    """The keys name the runs; a lone run needs no name. The axis reaches epoch `until` at least."""
    traces = _curves(histories, colours, "loss", ".3~g")
    notes = [
        _note(name, number(history.latest.holdout_loss), number(history.latest.loss), history)
        for name, history in histories.items()
    ]
    sizes = np.concatenate([trace["y"] for trace in traces])
    x = epoch_axis(max(until, *(history.latest.epoch for history in histories.values())))
    return figure(traces, "Loss", notes, height=260, x=x, y=size_axis(sizes), showlegend=True)


def accuracy_chart(
    histories: Mapping[str, History],
    colours: Sequence[str] = (VALUES, REFERENCE),
    until: float = 0,
) -> Figure:
    """As `loss_chart`, with a line for always naming the commonest class."""
    notes = [
        _note(name, percent(h.latest.holdout_accuracy, 1), percent(h.latest.accuracy, 1), h)
        if h.steps
        else f"{name}: before training".removeprefix(": ")
        for name, h in histories.items()
    ]
    baseline = next(iter(histories.values())).majority_share
    line = {
        **{"type": "line", "xref": "paper", "x0": 0, "x1": 1, "y0": baseline, "y1": baseline},
        "line": {"color": REFERENCE, "width": 1, "dash": "dash"},
        "label": {
            "text": f"commonest class, {percent(baseline, 1)}",
            "yanchor": "top" if baseline > 0.15 else "bottom",
            **{"textposition": "end", "font": {"size": 11, "color": REFERENCE}},
        },
    }
    return figure(
        _curves(histories, colours, "accuracy", ".1%"),
        "Accuracy",
        notes,
        height=260,
        x=epoch_axis(max(until, *(history.latest.epoch for history in histories.values()))),
        y={"tickformat": ".0%", "range": [0, 1.03]},
        showlegend=True,
        shapes=[line],
    )


def epoch_axis(last: float) -> dict[str, Any]:
    last = max(last, 1)
    whole = {"dtick": 1} if last <= 5 else {"nticks": 6}
    return {"labelalias": {"0": "epoch 0"}, "range": [-0.02 * last, 1.02 * last], **whole}


def _note(name: str, held_out: str, training: str, history: History) -> str:
    parts = [*([f"held-out {held_out}"] if history.held_out_rows else []), f"training {training}"]
    return f"{name}: {' · '.join(parts)}".removeprefix(": ")


def _curves(
    histories: Mapping[str, History], colours: Sequence[str], measure: str, digits: str
) -> list[Trace]:
    traces = []
    hover = f"epoch %{{x:.4~g}}: %{{y:{digits}}}<extra>%{{fullData.name}}</extra>"
    for (name, history), colour in zip(histories.items(), colours, strict=False):
        stride = len(history.scores) // MOST_POINTS + 1
        scores = (*history.scores[:-1:stride], history.latest)
        curves = [("held-out", f"holdout_{measure}", "solid")] if history.held_out_rows else []
        traces += [
            {
                "type": "scatter",
                "mode": "lines+markers" if len(scores) <= 12 else "lines",
                "name": safe(f"{name} {rows}".strip()),
                "x": compact([score.epoch for score in scores]),
                "y": compact([getattr(score, field) for score in scores]),
                "line": {"color": colour, "dash": dash, "width": 2 if dash == "solid" else 1.5},
                "marker": {"size": 5, "symbol": "circle" if dash == "solid" else "circle-open"},
                "hovertemplate": hover,
            }
            for rows, field, dash in [*curves, ("training", measure, "dot")]
        ]
    return traces
