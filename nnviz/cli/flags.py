"""A flag for every field of the option tables, so that the command never falls behind them."""

from collections.abc import Iterator, Mapping
from typing import Any

import click

from nnviz.data.options import ReadOptions
from nnviz.formats.options import ImportOptions
from nnviz.settings import CHOICES, Settings

TABLES = (Settings, ReadOptions, ImportOptions)


def option_flags() -> Iterator[click.Option]:
    """Values pass through as text. The tables check them, as they do for the page and Python."""
    for table in TABLES:
        for name, field in table.model_fields.items():
            flag = name.replace("_", "-")
            text = [field.description or ""]
            if name in CHOICES:
                text.append(f"One of: {', '.join(CHOICES[name])}.")
            if table is Settings and field.default is not None:
                text.append(f"[default: {table.model_construct().text_of(name)}]")
            if field.annotation in (bool, bool | None):
                yield click.Option([f"--{flag}/--no-{flag}"], default=None, help=" ".join(text))
            else:
                yield click.Option([f"--{flag}"], metavar="X", help=" ".join(text))
    yield click.Option(["--no-label"], is_flag=True, help="Treat every column as a feature.")


def given_keywords(flags: Mapping[str, Any]) -> dict[str, Any]:
    """Only what was typed, so that presets and models can tell it from a default."""
    given = {name: value for name, value in flags.items() if value is not None}
    if given.pop("no_label"):
        if "label" in given:
            raise click.UsageError("Give --label or --no-label, not both.")
        given["label"] = False
    return given
