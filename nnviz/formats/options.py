"""What a user states about a model that its file does not say."""

import csv
import io
import os
from typing import Any, Literal

from pydantic import Field, ValidationInfo, field_validator

from nnviz.basics.options import Options

OneHotLayout = Literal["all", "drop-first", "drop-binary", "binary-as-number"]


class ImportOptions(Options):
    """A list is also taken as text: commas divide it, or it is pasted as Python prints it."""

    inputs: tuple[str, ...] = Field(
        default=(),
        description="The model's input columns in order, such as age,plan or age,plan=gold. "
        "Otherwise the number columns come first, then each category's values.",
    )
    one_hot: OneHotLayout = Field(
        default="all",
        description="How categories became inputs: all (one a value), drop-first, drop-binary "
        "(one input for two values) or binary-as-number (the same, placed among the numbers).",
    )
    scale_one_hot: bool = Field(
        default=False, description="Whether the scaler was fitted over the one-hot inputs too."
    )
    scaler_offset: tuple[float, ...] = Field(
        default=(), description="What your scaler subtracts from each input, such as its mean_."
    )
    scaler_spread: tuple[float, ...] = Field(
        default=(), description="What your scaler then divides each input by, such as its scale_."
    )
    class_names: tuple[str, ...] = Field(
        default=(), description="The class of each output, in order. Otherwise the label's, sorted."
    )
    alpha: float | None = Field(
        default=None,
        description="The alpha of leaky-relu or elu, for a file that names no activations.",
    )
    weight_layout: Literal["in-out", "out-in"] | None = Field(
        default=None, description="The shape of W1, W2, ...: in-out for x @ W, or out-in for W @ x."
    )
    layer_order: tuple[str, ...] = Field(
        default=(), description="The layers of a state_dict, first to last, such as stem,bn,head."
    )
    norm_position: Literal["before", "after"] | None = Field(
        default=None,
        description="Whether a state_dict's norms come before or after the activation.",
    )
    confirm: str | None = Field(
        default=None, description="A column of your own predictions, which nnviz must reproduce."
    )
    held_out: str | None = Field(
        default=None,
        description="A column that marks the rows kept from training: split, or split=test.",
    )
    held_out_file: str | None = Field(
        default=None, description="A second file that holds the rows kept from training."
    )

    def as_text(self) -> dict[str, str]:
        return {name: text for name, text in super().as_text().items() if text}

    def text_of(self, name: str) -> str:
        if not isinstance(value := getattr(self, name), tuple):
            return super().text_of(name)
        text = io.StringIO()
        csv.writer(text).writerow(value)
        return text.getvalue().removesuffix("\r\n")

    @field_validator("inputs", "class_names", "layer_order", mode="before")
    @classmethod
    def _read_names(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(value, str):
            return tuple(map(str, value)) if hasattr(value, "__iter__") else value or ()
        text = value.strip()
        pasted = text[:2] in ("['", '["') and text.endswith("]")
        lines = (text[1:-1] if pasted else text).splitlines()
        try:
            rows = csv.reader(lines, quotechar=text[1] if pasted else '"', skipinitialspace=True)
            return tuple(name.strip() for row in rows for name in row if name.strip())
        except csv.Error:
            raise ValueError(f"Write {info.field_name} as names with commas between.") from None

    @field_validator("scaler_offset", "scaler_spread", mode="before")
    @classmethod
    def _read_numbers(cls, value: Any) -> Any:
        if isinstance(value, str):
            return value.strip().strip("[]()").replace(",", " ").split()
        if hasattr(value, "tolist"):
            value = value.tolist()
        return (value,) if isinstance(value, int | float) else value or ()

    @field_validator("scaler_spread")
    @classmethod
    def _divisible(cls, value: tuple[float, ...]) -> tuple[float, ...]:
        if 0 in value:
            raise ValueError("scaler_spread holds a 0. Give 1 for a column that never varies.")
        return value

    @field_validator(
        "alpha",
        "weight_layout",
        "norm_position",
        "confirm",
        "held_out",
        "held_out_file",
        mode="before",
    )
    @classmethod
    def _read_blank(cls, value: Any) -> Any:
        if isinstance(value, os.PathLike):
            return os.fspath(value)
        return None if isinstance(value, str) and not value else value
