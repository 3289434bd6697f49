"""What layers, neurons and weights are called, and how the numbers in a sum are written."""

import math

from nnviz.inside.follow import Neuron
from nnviz.model import Model
from nnviz.net.network import Network
from nnviz.probe import INPUT

FIGURES = 5
MOST_NUMBERED = 10  # so few weights are numbered w1, w2, ..., as in the textbook example


def digits(value: float, figures: int = FIGURES) -> str:
    """Enough figures to check with a calculator, and no trailing zeros."""
    if not math.isfinite(value):
        return "–"
    text = f"{value + 0.0:.{figures}g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")
    return text.replace("-", "−")


def bracketed(value: float) -> str:
    """For a number that follows an operator."""
    return f"({digits(value)})" if value < 0 else digits(value)


def is_output(network: Network, layer: int) -> bool:
    return layer == len(network.hidden)


def layer_name(network: Network, layer: int) -> str:
    if layer == INPUT:
        return "Input"
    return "Output layer" if is_output(network, layer) else f"Layer {layer + 1}"


def unit_name(model: Model, layer: int, unit: int) -> str:
    if layer == INPUT:
        return model.preprocessor.names[unit]
    return f"{'o' if is_output(model.network, layer) else 'h'}{unit + 1}"


def class_of(model: Model, unit: int) -> int:
    """The class that an output unit scores. A single unit scores the second."""
    return unit if model.network.sizes[-1] > 1 else 1


def neuron_title(model: Model, neuron: Neuron) -> str:
    name = unit_name(model, *neuron)
    if is_output(model.network, neuron.layer):
        return f"{name}, for class {model.classes[class_of(model, neuron.unit)]}"
    return f"{name} in layer {neuron.layer + 1}"


def weight_name(network: Network, neuron: Neuron, source: int) -> str:
    """w1 joins x1 to h1, w2 joins x1 to h2, and so on. Larger networks' weights have no names."""
    counts = [layer.weights.size for layer in network.layers]
    if sum(counts) > MOST_NUMBERED:
        return ""
    within = source * network.layers[neuron.layer].units + neuron.unit
    return f"w{sum(counts[: neuron.layer]) + within + 1}"
