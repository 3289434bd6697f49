"""Every setting of a network and its training: one table for keywords, flags and the URL."""

import re
from collections.abc import Collection, Mapping, Sequence
from itertools import groupby
from typing import Any, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from nnviz.basics.options import Options, suggest
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.heads import HEADS
from nnviz.net.initializers import INITIALIZERS
from nnviz.presets import PRESETS

MOST_LAYERS = 200

CHOICES: dict[str, Collection[str]] = {
    "scaling": ("auto", *SCALERS),
    "activation": ACTIVATIONS,
    "init": ("auto", *INITIALIZERS),
    "norm": ("none", "layer", "batch"),
    "output": HEADS,
    "optimizer": ("sgd", "momentum", "adam"),
    "preset": PRESETS,
}
TRAINING = (
    "epochs",
    "batch_size",
    "optimizer",
    "learning_rate",
    "weight_decay",
    "dropout",
    "holdout",
)


def _field(default: Any, title: str, description: str, **bounds: Any) -> Any:
    return Field(default, title=title, description=description, **bounds)


class Settings(Options):
    scaling: str = _field(
        "auto", "Scaling", "Without scaling, the column with the largest numbers drowns the rest."
    )
    hidden: tuple[int, ...] = _field(
        (64, 32),
        "Hidden layers",
        "Units in each layer: 256,64 is two layers, 64x10 is ten of 64, none is a perceptron.",
    )
    activation: tuple[str, ...] = _field(
        ("relu",),
        "Activation",
        "The bend after each layer's sums. Without one, any depth is a single linear map. "
        "Give one, or one a layer: tanh,relu.",
    )
    init: str = _field(
        "auto",
        "Initialisation",
        "The size of the first weights decides whether signals fade, hold or blow up with depth.",
    )
    gain: float = _field(
        1.0, "Gain", "Multiplies every weight. Its effect compounds at each layer.", ge=0, le=1e30
    )
    bias_std: float = _field(
        0.0, "Bias spread", "Random biases shift each unit, whatever the row.", ge=0, le=1e30
    )
    norm: str = _field(
        "none",
        "Normalisation",
        "Brings each layer's sums back to mean 0 and std 1: across its units (layer) or down "
        "the rows (batch).",
    )
    output: str = _field(
        "softmax", "Output", "Softmax shares 1 among the classes; sigmoid scores each on its own."
    )
    classes: int = _field(3, "Classes", "How many classes, when the data has no label.", ge=2)
    seed: int = _field(
        0, "Seed", "The same seed gives the same random weights.", ge=0, le=2**32 - 1
    )
    preset: str | None = _field(
        None, "Lessons and presets", "A ready-made example. Any other setting overrides it."
    )
    epochs: int | None = _field(
        None,
        "Epochs",
        "Passes over the training rows. Left out, it is chosen to suit the data.",
        ge=1,
        le=100_000,
    )
    batch_size: int | None = _field(
        None,
        "Batch size",
        "Rows for each update. Fewer give more updates, and noisier ones. Left out, it is chosen "
        "to suit the data.",
        ge=1,
    )
    optimizer: str = _field(
        "adam", "Optimiser", "Momentum smooths the steps; Adam also sizes them for each weight."
    )
    learning_rate: float = _field(
        0.001, "Learning rate", "The size of a step. Too small crawls; too large diverges.", gt=0
    )
    weight_decay: float = _field(
        0.0, "Weight decay", "Pulls the weights towards 0, which resists overfitting.", ge=0
    )
    dropout: float = _field(
        0.0, "Dropout", "The share of units silenced at random in each training step.", ge=0, lt=1
    )
    holdout: float = _field(
        0.2, "Held-out share", "The share of rows kept from training, to judge it by.", ge=0, lt=1
    )

    @classmethod
    def create(cls, given: Mapping[str, Any]) -> Self:
        """The defaults, overridden by any preset, overridden by the rest of what is given."""
        preset = cls().patch({"preset": given.get("preset")}).preset
        return cls().patch({**(PRESETS[preset].settings if preset else {}), **given})

    @property
    def activations(self) -> tuple[str, ...]:
        """One for each hidden layer."""
        return self.activation * len(self.hidden) if len(self.activation) == 1 else self.activation

    def text_of(self, name: str) -> str:
        value = getattr(self, name)
        if name == "hidden":
            return widths_text(value)
        if name == "activation":
            return ",".join(value)
        return str(value).removesuffix(".0")

    @field_validator("scaling", "init", "norm", "output", "optimizer", "preset", mode="before")
    @classmethod
    def _one_of_its_choices(cls, value: Any, info: ValidationInfo) -> str | None:
        if info.field_name == "preset" and value in (None, ""):
            return None
        return _choice(str(info.field_name), value)

    @field_validator("activation", mode="before")
    @classmethod
    def _activations(cls, value: Any) -> tuple[str, ...]:
        return parse_activations(value)

    @field_validator("hidden", mode="before")
    @classmethod
    def _widths(cls, value: Any) -> tuple[int, ...]:
        return parse_widths(_listed(value))

    @model_validator(mode="after")
    def _an_activation_a_layer(self) -> Self:
        if len(self.activation) not in (1, len(self.hidden)):
            raise InputError(
                f"activation names {len(self.activation)} functions, but hidden has "
                f"{len(self.hidden)} layers. Give one activation, or one for each layer."
            )
        return self


def _listed(value: Any) -> str:
    """A sequence as it would be typed."""
    is_sequence = hasattr(value, "__iter__") and not isinstance(value, str)
    return ",".join(map(str, value)) if is_sequence else str(value)


def parse_activations(value: Any) -> tuple[str, ...]:
    names = re.findall(r"[^\s,;]+", _listed(value))
    chosen = tuple(_choice("activation", name) for name in names or [""])
    return chosen[:1] if len(set(chosen)) == 1 else chosen


def _choice(setting: str, value: Any) -> str:
    name = str(value).strip().lower().replace("_", "-")
    if name not in CHOICES[setting]:
        raise InputError(
            f"{setting} cannot be {str(value)[:60]!r}. {suggest(name, CHOICES[setting], most=30)}"
        )
    return name


_RUN = r"(\d{1,12})(?:\s*[x×*]\s*(\d{1,12}))?"  # 64, or 64x10
_RUNS = re.compile(rf"{_RUN}(?:(?:\s*[,;]\s*|\s+-\s+|-|\s+){_RUN})*,?")


def parse_widths(text: str) -> tuple[int, ...]:
    plain = text.lower().strip("[]() \t")
    if plain in ("", "none"):
        return ()
    runs = [(int(width), int(times or 1)) for width, times in re.findall(_RUN, plain)]
    if not _RUNS.fullmatch(plain) or not all(width and times for width, times in runs):
        raise InputError(
            f"hidden cannot be {text[:60]!r}. Give each layer's units as a whole number above 0, "
            "such as 256,64 or 64x10, or none."
        )
    if (depth := sum(times for _, times in runs)) > MOST_LAYERS:
        raise InputError(
            f"hidden asks for {depth:,} layers; the limit is {MOST_LAYERS}. Use fewer layers "
            "(64x10 means ten layers of 64 units)."
        )
    return tuple(width for width, times in runs for _ in range(times))


def widths_text(widths: Sequence[int], separator: str = ",") -> str:
    """The short way to write widths: three or more equal layers become 64x10."""
    parts = []
    for width, run in groupby(widths):
        times = len(list(run))
        parts += [f"{width}x{times}"] if times > 2 else [str(width)] * times
    return separator.join(parts) or "none"
