"""The words and numbers on the network diagram."""

from collections.abc import Sequence
from typing import Any

from nnviz.basics.wording import number
from nnviz.charts.style import short
from nnviz.inside.follow import Journey, Neuron
from nnviz.inside.naming import class_of, digits, is_output, layer_name, unit_name, weight_name
from nnviz.inside.wiring import ROOMY, Column, Wire, along, is_level
from nnviz.model import Model
from nnviz.probe import INPUT

Label = dict[str, Any]

MOST_LETTERS = 18


def label_place(left: Column, right: Column) -> float | None:
    """How far along its wire a weight is clear of the others, if there is room anywhere."""
    return {1: 0.33, 2: 0.33, 3: 0.25}.get(max(left.width, right.width))


def is_crowded(left: Column, right: Column) -> bool:
    """Whether a number above its level wire would run into the next wire's."""
    return left.width * right.width > 4


def _label(text: str, x: float, y: float, **style: Any) -> Label:
    return {"text": text, "x": x, "y": y, "showarrow": False, "font": {"size": 11.5}, **style}


def weight_labels(model: Model, left: Column, right: Column, wires: Sequence[Wire]) -> list[Label]:
    if (place := label_place(left, right)) is None:
        return []
    labels = []
    for wire in wires:
        name = weight_name(model.network, Neuron(right.layer, wire.end), wire.start)
        text = f"{name} = {digits(wire.weight, 3)}" if name else digits(wire.weight, 3)
        above = 9 if is_level(left, right, wire) and not is_crowded(left, right) else 0
        labels.append(_label(text, *along(left, right, wire, place), yshift=above))
    return labels


def node_labels(
    model: Model, journey: Journey, column: Column, size: float, tiny: bool
) -> list[Label]:
    if not column.nodes:
        return []
    labels = []
    clear = size / 2 + 5
    for unit, x, y in zip(column.units, column.x, column.y, strict=True):
        name = short(unit_name(model, column.layer, unit), MOST_LETTERS)
        if column.layer == INPUT:
            labels.append(_label(name, x, y, xanchor="right", xshift=-clear))
        elif tiny:
            labels.append(_label(name, x, y, yshift=clear + 6))
        if is_output(model.network, column.layer):
            text = _class_text(model, journey, class_of(model, unit), tiny)
            labels.append(_label(text, x, y, xanchor="left", xshift=clear, align="left"))
    return labels


def _class_text(model: Model, journey: Journey, code: int, tiny: bool) -> str:
    name, chance = short(model.classes[code], 11), number(journey.probabilities[code])
    text = f"class {name}<br>p = {chance}" if tiny else f"{name}: {chance}"
    return f"<b>{text}</b>" if code == journey.winner else text


def column_ticks(
    model: Model, columns: Sequence[Column], drawn: Sequence[Column]
) -> dict[str, Any]:
    """Each column's name and size, and how much of it is left out."""
    cut = {column.layer: len(column.units) for column in drawn if len(column.units) < column.width}
    if len(columns) > ROOMY:
        title = f"layer (the {max(cut.values())} largest values of each)" if cut else "layer"
        return {"tickvals": list(range(1, len(columns), -(-len(columns) // 10))), "title": title}
    names = [
        layer_name(model.network, column.layer).removesuffix(" layer")
        + (f"<br>top {cut[column.layer]} of " if column.layer in cut else "<br>")
        + f"{column.width:,}"
        for column in columns
    ]
    return {"tickvals": list(range(len(columns))), "ticktext": names, "tickangle": 0}
