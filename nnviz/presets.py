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
