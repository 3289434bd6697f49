"""Pictures of rows and of weights. They travel as PNG, which is far smaller than numbers."""

import base64
import io
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor

from nnviz.basics.arrays import Indices, Matrix
from nnviz.charts.signed import NEGATIVE
from nnviz.charts.style import VALUES, Figure, Trace, figure, safe

Pixels = NDArray[np.uint8]  # (height, width, 4)

NO_AXIS = {"visible": False, "fixedrange": True}
PICTURE_AXIS = {**NO_AXIS, "constrain": "domain"}
# Plotly fades whatever was not clicked, but these charts mark the choice themselves.
UNFADED = {"selected": {"marker": {"opacity": 1}}, "unselected": {"marker": {"opacity": 1}}}
_FAINT = (138, 143, 152, 24)  # where a value is 0, so that a picture has an outline


def signed_pixels(values: Matrix) -> Pixels:
    """Blue above 0 and amber below, fading to clear, to suit a light page and a dark one."""
    strength = 255 * (np.abs(values) / (np.abs(values).max() or 1))
    colours = np.where(values[..., None] < 0, *map(ImageColor.getrgb, (NEGATIVE, VALUES)))
    pixels = np.dstack([colours, strength])
    return np.where(strength[..., None] < 12, _FAINT, pixels).astype(np.uint8)


def row_pixels(picture: Matrix) -> Pixels:
    lowest = min(picture.min(), 0)
    if picture.ndim == 2:
        return signed_pixels(picture - lowest)
    colours = 255 * ((picture - lowest) / (picture.max() - lowest or 1))
    return np.dstack([colours, np.full(picture.shape[:2], 255)]).astype(np.uint8)


def image_trace(pixels: Pixels) -> Trace:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, "PNG")
    source = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return {"type": "image", "source": source, "hoverinfo": "skip"}


def picture_chart(pixels: Pixels, title: str, note: str, height: int) -> Figure:
    x = {**PICTURE_AXIS, "constraintoward": "left"}
    chart = figure([image_trace(pixels)], title, [note], height=height, x=x, y=PICTURE_AXIS)
    chart["layout"]["margin"] |= {"l": 0, "b": 4}
    return chart


def gallery_chart(
    pictures: Sequence[Pixels],
    rows: Indices,
    captions: Sequence[str],
    title: str,
    note: str,
    height: int,
    across: int,
) -> Figure:
    """Rows' pictures side by side. Each carries its row number as customdata, for a click."""
    thinned = [p[:: -(-len(p) // 32), :: -(-len(p) // 32)] for p in pictures]
    side = len(thinned[0])
    cell = side + max(side // 8, 1)
    line, place = np.divmod(np.arange(len(thinned)), across)
    sheet = np.zeros((cell * (line[-1] + 1), cell * across, 4), np.uint8)
    for picture, top, left in zip(thinned, line * cell, place * cell, strict=True):
        sheet[top : top + side, left : left + side] = picture
    targets = {
        "type": "scatter",
        "mode": "markers",
        "x": place * cell + side / 2,
        "y": line * cell + side / 2,
        "customdata": (rows + 1).tolist(),
        "hovertext": [safe(caption) for caption in captions],
        "hoverinfo": "text",
        "marker": {"size": 44, "symbol": "square", "color": "rgba(0,0,0,0)"},
    }
    chart = picture_chart(sheet, title, note, height)
    chart["data"].append(targets)
    chart["layout"]["xaxis"]["range"] = [-0.5, sheet.shape[1]]
    chart["layout"]["yaxis"] |= {"range": [len(sheet), -0.5], "constraintoward": "top"}
    chart["layout"]["meta"] = {"alt": f"{title}: {'; '.join(captions[:3])}"}
    return chart
