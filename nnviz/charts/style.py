"""What every chart shares: its frame, its colours, and keeping users' text as text.

Figures are plain dicts, which are many times quicker to build than Plotly's objects.
"""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nnviz.basics.wording import number

Figure = dict[str, Any]
Trace = dict[str, Any]

# One colour means one thing. All hold up on white and on black, and for colour-blind readers.
VALUES = "#4C7BE1"  # values passing forward
TROUBLE = "#D55E00"  # saturated, dead, wrong
GRADIENT = "#9467D6"
REFERENCE = "#8A8F98"  # baselines, theory, and the other side of a comparison
CLASSES = (
    *("#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#A6761D"),
    *("#B5BD22", "#B03A72", "#2A7F8E", "#F0A08A", "#7FD1AE"),
)

LINE_HEIGHT, AXIS_TITLE, LEGEND_HEIGHT = 16, 18, 30  # pixels
AXIS = {
    "automargin": True,
    "zeroline": False,
    "ticks": "",
    "tickfont": {"size": 11},
    "ticklabeloverflow": "allow",  # the margins have room, and checking is slow
}
CONFIG = {
    "displaylogo": False,
    "modeBarButtons": [["toImage", "resetScale2d"]],
    "toImageButtonOptions": {"scale": 3},
    "showTips": False,
}


def figure(
    traces: Sequence[Trace],
    title: str,
    notes: Sequence[str] = (),
    *,
    alt: str | None = None,
    height: int = 240,
    x: dict[str, Any] | None = None,
    y: dict[str, Any] | None = None,
    **layout: Any,
) -> Figure:
    """A chart with a title and lines of key figures, both given as plain text.

    They are drawn inside the chart so that a saved image has them. Together they are its text
    alternative, unless `alt` says it better.
    """
    margin = _margin(len(notes), x or {}, y or {}, layout.get("showlegend", False))
    # Plotly's own subtitle moves about with its number of lines, so these are one text.
    lines = [f'<span style="font-size:14px;font-weight:600">{safe(title)}</span>']
    lines += [f'<span style="font-weight:400;opacity:0.75">{safe(n)}</span>' for n in notes or [""]]
    return {
        "data": list(traces),
        "layout": {
            "title": {
                **{"text": "<br>".join(lines), "font": {"size": 12}},
                **{"x": 0, "xanchor": "left", "y": 1, "yanchor": "top", "pad": {"t": 16}},
            },
            "height": height,
            "margin": margin,
            "xaxis": {**AXIS, "showgrid": False, **_titled(x)},
            "yaxis": {**AXIS, **_titled(y)},
            "showlegend": False,
            "legend": {
                **{"orientation": "h", "font": {"size": 11}},
                # Placed against the plot, it is left behind when a phone resizes the chart.
                **{"x": 0, "y": 0, "yanchor": "bottom", "yref": "container"},
            },
            "bargap": 0,
            "hovermode": "closest",
            "dragmode": False,  # so that a finger on a chart scrolls the page
            "meta": {"alt": alt or ". ".join([title, *filter(None, notes)])},
            **layout,
        },
    }


def _margin(notes: int, x: dict[str, Any], y: dict[str, Any], legend: bool) -> dict[str, int]:
    """Room for the labels. Plotly widens a margin that is too small, but draws twice to do so."""
    letters = max(map(len, y.get("ticktext", ())), default=0)
    return {
        "l": max(42, 8 + 6 * letters) + AXIS_TITLE * ("title" in y),
        "r": 18,
        "t": 34 + LINE_HEIGHT * notes,
        "pad": 3,
        "b": 31 + AXIS_TITLE * ("title" in x) + LEGEND_HEIGHT * legend,
    }


def _titled(axis: dict[str, Any] | None) -> dict[str, Any]:
    if axis and isinstance(axis.get("title"), str):
        title = {"text": safe(axis["title"]), "font": {"size": 11.5}, "standoff": 6}
        return {**axis, "title": title}
    return axis or {}


def alt_text(chart: Figure) -> str:
    return str(chart["layout"]["meta"]["alt"])


def safe(text: str) -> str:
    """Plotly would turn tags into links, and fill in %{...}."""
    return html.escape(text, quote=False).replace("%{", "&#37;{")


def short(text: str, most: int = 14) -> str:
    """A user's name for something, cut to fit a tick or a legend, and made safe."""
    half = (most - 1) // 2
    return safe(text if len(text) <= most else f"{text[: most - 1 - half]}…{text[-half:]}")


def class_colour(index: int, classes: int) -> str:
    """With more classes than colours, colour would mislead, so all share one."""
    return CLASSES[index] if classes <= len(CLASSES) else CLASSES[0]


def faded(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


def density_scale(colour: str) -> list[list[Any]]:
    """From clear to solid, so that a heatmap suits a light page and a dark one."""
    return [[0, faded(colour, 0)], [0.02, faded(colour, 0.1)], [1, faded(colour, 1)]]


def compact(values: ArrayLike) -> Any:
    """Float32 halves what is sent. Not for the edges of a narrow peak."""
    return np.asarray(values, np.float32)


def power_ticks(low: float, high: float, most: int = 5) -> dict[str, Any]:
    """Ticks for an axis whose positions are log10 of a value."""
    step = max(math.ceil((high - low) / most), 1)
    powers = [p for p in range(math.ceil(low), math.floor(high) + 1) if p % step == 0]
    return {"tickvals": powers, "ticktext": [number(10.0**power) for power in powers]}


def size_axis(sizes: ArrayLike) -> dict[str, Any]:
    """An axis for positive sizes: from 0 while they are comparable, logarithmic when not."""
    values = np.asarray(sizes, float)
    values = values[np.isfinite(values) & (values > 0)]
    if len(values) and values.max() > 30 * values.min():
        ticks = power_ticks(math.log10(values.min()) - 0.1, math.log10(values.max()) + 0.1)
        return {"type": "log", **ticks, "tickvals": [10.0**power for power in ticks["tickvals"]]}
    return {"rangemode": "tozero", "exponentformat": "e"}
