"""Named starting points: the two from-scratch recipes, worked examples and lessons."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Preset:
    title: str
    settings: Mapping[str, Any]
    text: str  # a few sentences of Markdown, shown above the charts
    sample: str | None = None  # what the page opens it on, unless the user has brought a file
    page: str = "explore"


PRESETS = {
    "why-scale": Preset(
        "Lesson 1: Why scale?",
        {"scaling": "none", "activation": "tanh"},
        "In the wine table, proline is in the hundreds and hue is about 1. Every weight starts at "
        "the same size, so the network hears proline alone, and so loudly that layer 1 is stuck at "
        "−1 or 1. **Try:** set Scaling to standard, and watch layer 1 fill out.",
        sample="wine",
    ),
    "whole-table-minmax": Preset(
        "Lesson 2: Two kinds of min-max",
        {"scaling": "minmax-global", "activation": "tanh"},
        "One minimum and maximum for the whole table suits pixels, which share a unit. On wine the "
        "layers look calm, yet proline sets the scale and 11 of the 13 columns are squashed to "
        "almost nothing. **Try:** set Scaling to minmax, which gives each column its own range.",
        sample="wine",
    ),
    "saturated-sigmoids": Preset(
        "Lesson 3: Saturated sigmoids",
        {"hidden": "256,64", "activation": "sigmoid", "init": "normal"},
        "A digit has 784 pixels, and weights of size 1 add them up to sums near ±10. Sigmoid is "
        "flat out there, so most values pile up at 0 and 1, where no gradient passes. **Try:** set "
        "Initialisation to glorot, which shrinks the weights as the inputs grow in number.",
        sample="digits",
    ),
    "vanishing-signal": Preset(
        "Lesson 4: A signal that vanishes",
        {"hidden": "256x10", "init": "lecun"},
        "ReLU throws away half of each layer's sums. LeCun's weights do not make up for it, so the "
        "spread shrinks by √2 at every layer, and about twentyfold over ten. **Try:** set "
        "Initialisation to he, which doubles the weights' variance, and the spread holds.",
        sample="noise",
    ),
    "exploding-signal": Preset(
        "Lesson 5: A signal that explodes",
        {"hidden": "64x10", "gain": 2},
        "These weights are only twice the right size, but each layer multiplies what the last one "
        "gave it. Ten layers make that about a thousandfold, and the network is sure of answers it "
        "knows nothing about. **Try:** keep the Gain, and set Normalisation to layer.",
        sample="wine",
    ),
    "dead-relus": Preset(
        "Lesson 6: Dead ReLUs",
        {"bias_std": 8},
        "Half zeros is healthy for ReLU, so long as each unit fires for some rows. Here large "
        "biases hold a third of the units below 0 for every row: they get no gradient, so training "
        "cannot wake them. **Try:** set Bias spread to 0. Half the values are still zero, but "
        "hardly a unit is dead.",
        sample="wine",
    ),
    "zero-weights": Preset(
        "Lesson 7: All-zero weights",
        {"activation": "sigmoid", "init": "zeros"},
        "Zero looks like a fair start, but every unit then gives 0.5 for every row. Equal units "
        "get equal updates, so they stay equal, and a layer of 64 acts as one. **Try:** train "
        "it, then set Initialisation to glorot and train again.",
        sample="wine",
    ),
    "one-class": Preset(
        "Lesson 8: Why one class wins",
        {"hidden": "256,64", "activation": "sigmoid", "init": "glorot"},
        "Nothing is saturated, yet nearly every digit gets the same class. Sigmoids give about 0.5 "
        "whatever the row, so random weights hand each class a fixed head start, far larger than "
        "the differences between rows. **Try:** change the Seed for another winner, then train.",
        sample="digits",
    ),
    "deep-sigmoid": Preset(
        "Lesson 9: A gradient that vanishes",
        {"hidden": "64x8", "activation": "sigmoid"},
        "Sigmoid's slope is at most 0.25, and the gradient is multiplied by it at every layer on "
        "its way back. Layer 1 gets less than a thousandth of what layer 8 does. **Try:** look at "
        "the gradients, then set Activation to relu, whose slope is 1 wherever it fires.",
        sample="wine",
    ),
    "scratch-sigmoid": Preset(
        "NumPy recipe: 3-3-1 sigmoid",
        {
            "hidden": "3",
            "scaling": "none",
            "activation": "sigmoid",
            "init": "scratch-sigmoid",
            "output": "sigmoid",
            "classes": 2,
        },
        "The weights are the ones that `np.random.seed(seed)` and `np.random.randn` give in the "
        "usual from-scratch code, so you can check your own numbers against these.",
        sample="worked-3-3-1",
        page="row",
    ),
    "scratch-softmax": Preset(
        "NumPy recipe: 256-64 softmax",
        {
            "hidden": "256,64",
            "scaling": "minmax-global",
            "activation": "sigmoid",
            "init": "scratch-softmax",
            "output": "softmax",
        },
        "The usual from-scratch network for the digits, with the weights that "
        "`np.random.seed(seed)` gives it: `randn` for every layer, then `rand` for the biases.",
        sample="digits",
    ),
    "worked-2-2-2": Preset(
        "By hand: 2-2-2",
        {"hidden": "2", "scaling": "none", "activation": "sigmoid", "init": "tenths", "classes": 2},
        "Two inputs, two hidden units, two outputs and eight one-digit weights: small enough to "
        "check with a calculator.",
        sample="worked-2-2-2",
        page="row",
    ),
}
