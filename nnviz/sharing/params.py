"""A view of the dashboard as text: what a link holds."""

from collections.abc import Mapping
from typing import Any

from nnviz.basics.options import suggest
from nnviz.data.options import LAYOUT_OPTIONS, ReadOptions
from nnviz.errors import InputError
from nnviz.presets import PRESETS
from nnviz.settings import TRAINING, Settings
from nnviz.sharing.keys import expiry

Params = dict[str, str]

VERSION = "1"
DEFAULT_SAMPLE = "wine"
DEFAULT_PAGE = "explore"
READING = tuple(ReadOptions.model_fields)
SETTINGS = tuple(Settings.model_fields)
NETWORK = tuple(name for name in SETTINGS if name not in TRAINING)
SOURCE = ("data", "file")  # a sample's name, or the start of an upload's digest
SECRETS = ("share", "delete")  # a share's token, and its key
VIEWS = (  # what the pages keep in a link; each page checks its own values
    *("page", "controls", "weights", "stage", "axis", "split", "part", "compare", "pin"),
    *("look", "order", "layer", "unit", "bar", "zoom", "row", "view", "edit", "notation"),
    *("watch", "form", "across", "up", "speed", "rows", "positive", "threshold", "by"),
)
NAMES = (*SOURCE, *SECRETS, *READING, *SETTINGS, *VIEWS)
TRACKING = ("utm_", "fbclid", "gclid")  # what other sites add to a link
MOST_PARAMETERS = 100


def only(params: Mapping[str, str], names: tuple[str, ...]) -> Params:
    return {name: text for name, text in params.items() if name in names}


def without(params: Mapping[str, str], names: tuple[str, ...]) -> Params:
    return {name: text for name, text in params.items() if name not in names}


def source_of(params: Mapping[str, str]) -> Params:
    return only(params, ("file",)) or only(params, SOURCE) or {"data": DEFAULT_SAMPLE}


def settings_of(params: Mapping[str, str]) -> Settings:
    return Settings.create(only(params, SETTINGS))


def reading_of(params: Mapping[str, str]) -> ReadOptions:
    return ReadOptions().patch(only(params, READING))


def patched(params: Mapping[str, str], changes: Mapping[str, Any]) -> Params:
    """Apply changes given as values or as text; None removes one. Bad ones raise InputError."""
    merged = {name: value for name, value in {**params, **changes}.items() if value is not None}
    settings, reading = settings_of(merged), reading_of(merged)
    tidied: Params = {}
    for name, value in merged.items():
        options = settings if name in SETTINGS else reading if name in READING else None
        if options is None:
            tidied[name] = str(value)
        elif getattr(options, name) is not None:  # blank text asks for no value
            tidied[name] = options.text_of(name)
    return tidied


def read_link(query: Mapping[str, str]) -> tuple[Params, list[str]]:
    """The parameters that are sound, and a complaint for each that is not."""
    complaints = []
    if query.get("v", VERSION) != VERSION:
        complaints.append(
            "This link is from a newer nnviz (parameter v), so it may look different."
        )
    names = [name for name in query if name != "v" and not name.startswith(TRACKING)]
    given = {name: query[name] for name in names[:MOST_PARAMETERS]}
    try:
        params = _accepted({}, given, query)
    except InputError:
        params = {}
        # A list of activations is checked against the layers, which a preset may supply.
        for name in sorted(given, key=lambda name: (name != "preset", name != "hidden")):
            try:
                params = _accepted(params, {name: given[name]}, query)
            except InputError as error:
                complaints.append(f"The link's {name[:60]} was ignored: {error}")
    if preset := PRESETS.get(params.get("preset", "")):
        params.setdefault("page", preset.page)
        if preset.sample and not only(params, (*SOURCE, "share")):
            params["data"] = preset.sample
    return params, complaints


def _accepted(params: Params, changes: Params, query: Mapping[str, str]) -> Params:
    for name, text in changes.items():
        if name not in NAMES:
            raise InputError(f"There is no such parameter. {suggest(name[:60], SETTINGS)}")
        if name in SECRETS:
            expiry(text)
        elif name in LAYOUT_OPTIONS and not only(query, ("file", "share")):
            raise InputError("It corrects how an upload is read, and this link has none.")
    return patched(params, changes)


def write_link(params: Mapping[str, str]) -> Params:
    return {"v": VERSION, **source_of(params), **without(params, SOURCE)}


def spelt_out(params: Mapping[str, str]) -> Params:
    """With every setting written, so that neither a new default nor a preset can change it."""
    page = {"page": params.get("page", DEFAULT_PAGE)}
    rest = without(params, (*SOURCE, *SETTINGS))
    return source_of(params) | page | settings_of(params).as_text() | rest
