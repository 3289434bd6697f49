"""A view of the dashboard as text: what a link holds."""

from collections.abc import Mapping
from typing import Any

from nnviz.data.options import ReadOptions
from nnviz.errors import InputError
from nnviz.presets import PRESETS
from nnviz.settings import TRAINING, Settings

Params = dict[str, str]

VERSION = "1"
DEFAULT_SAMPLE = "wine"
READING = tuple(ReadOptions.model_fields)
SETTINGS = tuple(Settings.model_fields)
NETWORK = tuple(name for name in SETTINGS if name not in TRAINING)
SOURCE = ("data", "file")  # a sample's name, or the start of an upload's digest


def only(params: Mapping[str, str], names: tuple[str, ...]) -> Params:
    return {name: text for name, text in params.items() if name in names}


def without(params: Mapping[str, str], names: tuple[str, ...]) -> Params:
    return {name: text for name, text in params.items() if name not in names}


def settings_of(params: Mapping[str, str]) -> Settings:
    return Settings.create(only(params, SETTINGS))


def reading_of(params: Mapping[str, str]) -> ReadOptions:
    return ReadOptions().patch(only(params, READING))


def patched(params: Mapping[str, str], changes: Mapping[str, Any]) -> Params:
    """Apply changes given as values or as text; None removes one. Bad ones raise InputError."""
    merged = {name: value for name, value in {**params, **changes}.items() if value is not None}
    settings, reading = settings_of(merged), reading_of(merged)
    return {
        name: settings.text_of(name)
        if name in SETTINGS
        else reading.text_of(name)
        if name in READING
        else str(value)
        for name, value in merged.items()
    }


def read_link(query: Mapping[str, str]) -> tuple[Params, list[str]]:
    """The parameters that are sound, and a complaint for each that is not."""
    params: Params = {}
    complaints = []
    if query.get("v", VERSION) != VERSION:
        complaints.append(
            "This link is from a newer nnviz (parameter v), so it may look different."
        )
    # A list of activations is checked against the layers, which a preset may supply.
    for name in sorted(without(query, ("v",)), key=lambda n: (n != "preset", n != "hidden")):
        try:
            params = patched(params, {name: query[name]})
        except InputError as error:
            complaints.append(f"The link's {name} was ignored: {error}")
    if preset := PRESETS.get(params.get("preset", "")):
        params.setdefault("page", preset.page)
        if preset.sample and not only(params, SOURCE):
            params["data"] = preset.sample
    return params, complaints


def write_link(params: Mapping[str, str]) -> Params:
    source = only(params, SOURCE) or {"data": DEFAULT_SAMPLE}
    return {"v": VERSION, **source, **params}
