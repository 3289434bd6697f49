"""One neuron's sum and the output's probabilities, with the real numbers."""

import re

import numpy as np

from nnviz.app.views.row.sheet import Line, sheet
from nnviz.basics.wording import count
from nnviz.charts.style import class_colour
from nnviz.inside.follow import Journey, Neuron, normalised, softmax_powers, terms
from nnviz.inside.naming import (
    bracketed,
    digits,
    is_output,
    neuron_title,
    unit_name,
    weight_name,
)
from nnviz.model import Model

MOST_TERMS = 14
MOST_CLASSES = 10


def gives_scores(model: Model) -> bool:
    return model.network.head.name == "sigmoid" and len(model.classes) > 2


def neuron_working(model: Model, journey: Journey, neuron: Neuron, notation: str) -> str:
    found = terms(journey, neuron, MOST_TERMS)
    flip = -1 if notation == "columns" else 1  # W x puts the weight first
    lines = []
    for source, x, weight, product in zip(*found[:4], strict=True):
        name = weight_name(model.network, neuron, source)
        factors = [digits(x), f"{name} = {digits(weight)}" if name else digits(weight)][::flip]
        lines.append(Line([unit_name(model, neuron.layer - 1, source), *factors, digits(product)]))
    if found.others:
        lines.append(Line([count(found.others, "smaller product"), digits(found.others_sum)]))
    formula, part = ("z = W x + b", "row") if flip < 0 else ("Z = X W + b", "column")
    first, second = ["input", "weight"][::flip]
    return sheet(
        f"The sum of {neuron_title(model, neuron)}",
        f"{formula}, with {part} {neuron.unit + 1} of W. Rounded to 5 figures.",
        ["from", first, f"× {second}", "= product"],
        [*lines, *_conclusion(model, journey, neuron)],
    )


def _conclusion(model: Model, journey: Journey, neuron: Neuron) -> list[Line]:
    layer, step = model.network.layers[neuron.layer], journey.steps[neuron.layer]
    bias, z, a = (float(values[neuron.unit]) for values in (layer.biases, step.z[0], step.a[0]))
    lines = [Line(["bias", digits(bias)])]
    if norm := normalised(journey, neuron):
        total = journey.weighted_sums(neuron.layer)[neuron.unit] + bias
        scaled = f"({digits(total)} − {bracketed(norm.mean)}) / {digits(norm.spread)}"
        shifted = f"{digits(norm.gain)} × {scaled} + {bracketed(norm.shift)}"
        lines.append(Line(["total", digits(total)], "total"))
        lines.append(Line([f"z = gain × (total − mean) / std + shift = {shifted}", digits(z)]))
    elif is_output(model.network, neuron.layer):
        return [*lines, Line(["z, the total: this class’s logit", digits(z)], "total result")]
    else:
        lines.append(Line(["z, the total", digits(z)], "total"))
    formula = filled_in(layer.activation.formula, z)
    return [*lines, Line([f"a = {layer.activation.name}(z) = {formula}", digits(a)], "result")]


def filled_in(formula: str, z: float) -> str:
    """An activation's formula with a number for z, and only the branch that applies."""
    if branches := re.fullmatch("(.*) if z > 0, else (.*)", formula):
        formula = branches[1 if z > 0 else 2]
    formula = re.sub(r"(?<=[\dz]) (?=[z(Φ])", " × ", formula)
    return re.sub(r"\bz\b", digits(z), formula.replace("−z", digits(-z)))


def output_working(model: Model, journey: Journey) -> str:
    if model.network.head.name == "softmax":
        return _softmax(model, journey)
    heads = ["class", "logit z", "working", "score" if gives_scores(model) else "probability"]
    logits, single = journey.logits, len(journey.logits) == 1
    lines = []
    for code in [1, 0] if single else _likeliest(journey):
        z = logits[0 if single else code]
        cells = [digits(z), filled_in("1 / (1 + exp(−z))", z)]
        if single and code == 0:
            cells = ["", f"1 − {digits(journey.probabilities[1])}"]
        lines.append(_class_line(model, journey, code, cells))
    note = "Each class is scored on its own, so the scores need not add up to 1."
    if len(lines) < len(model.classes):
        note += f" These are the highest {len(lines)}."
    note = "One unit gives the second class’s probability." if single else note
    return sheet("Sigmoid output", note, heads, lines)


def _softmax(model: Model, journey: Journey) -> str:
    logits, shown = journey.logits, _likeliest(journey)
    shift, powers = softmax_powers(logits)
    lines = [
        _class_line(model, journey, code, [digits(logits[code]), digits(powers[code])])
        for code in shown
    ]
    if len(rest := np.delete(powers, shown)):
        name = count(len(rest), "less likely class", "less likely classes")
        lines.append(Line([name, digits(rest.sum()), digits(rest.sum() / powers.sum())]))
    lines.append(Line(["total", digits(powers.sum()), "1"], "total"))
    note = "Raise e to each logit, then divide by the total."
    if shift:
        note += " Taking the largest logit from each first changes nothing, and avoids overflow."
    power = f"exp(z − {bracketed(shift)})" if shift else "exp(z)"
    heads = ["class", "logit z", power, f"÷ {digits(powers.sum())} = probability"]
    return sheet("Softmax", note, heads, lines)


def _likeliest(journey: Journey) -> list[int]:
    order = np.argsort(-journey.logits, kind="stable")[:MOST_CLASSES].tolist()
    return sorted(order) if len(order) == len(journey.logits) else list(order)


def _class_line(model: Model, journey: Journey, code: int, working: list[str]) -> Line:
    probability = float(journey.probabilities[code])
    return Line(
        [model.classes[code], *working, digits(probability)],
        "result" if code == journey.winner else "",
        (probability, class_colour(code, len(model.classes))),
    )
