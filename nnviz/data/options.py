"""Corrections to how a file is read."""

from typing import Literal

from pydantic import Field

from nnviz.options import Options


class ReadOptions(Options):
    label: str | bool = Field(True, description="The column that holds each row's class.")
    gaps: Literal["mean", "median", "zero", "drop"] = Field(
        "mean", description="What fills an empty number cell, or drop to leave its row out."
    )
