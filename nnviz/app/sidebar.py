"""The controls that choose the data and the network."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import streamlit as st

from nnviz.app.catalogue import catalogue
from nnviz.app.server import NO_ROOM, release
from nnviz.app.source import choose_label, choose_sample, choose_upload, is_own_file
from nnviz.app.state import State
from nnviz.app.text import literal
from nnviz.app.upload import Upload
from nnviz.app.widgets import bound, described, fold, setting_choice, setting_text
from nnviz.data.dataset import Dataset
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.initializers import INITIALIZERS
from nnviz.presets import PRESETS
from nnviz.settings import CHOICES, parse_widths
from nnviz.sharing.params import DEFAULT_SAMPLE, SETTINGS

OWN_FILE = "/"  # no sample or file can have this name
MOST_LABEL_CHOICES = 1_000


def data_control(state: State) -> None:
    samples = catalogue(state.host.data_folder)
    titles = {name: sample.title for name, sample in samples.items()}
    chosen = None if state.get("file") else state.get("data", DEFAULT_SAMPLE)
    if state.upload:
        whose = "Shared" if state.upload.share else "Your"
        titles = {OWN_FILE: f"{whose} file: {state.upload.name}", **titles}
        chosen = OWN_FILE if is_own_file(state) else chosen

    def choose(name: str | None) -> None:
        if name == OWN_FILE and state.upload:
            choose_upload(state, state.upload)
        elif name:
            choose_sample(state, name)

    sample = samples.get(chosen or "")
    st.selectbox(
        "Data",
        list(titles),
        format_func=titles.__getitem__,
        placeholder="Waiting for your file",
        help=sample.about if sample else "A sample, or your own file.",
        **bound(state, "data", chosen if chosen in titles else None, choose),
    )


def upload_control(state: State) -> None:
    st.file_uploader(
        "Upload a table: CSV, text, Excel or Parquet, zipped or not",
        key="upload",
        on_change=lambda: _take_upload(state),
        max_upload_size=state.host.limits.max_upload_mb,
        label_visibility="collapsed",
    )


def _take_upload(state: State) -> None:
    file = st.session_state["upload"]
    if file is None:
        if is_own_file(state):
            choose_sample(state, DEFAULT_SAMPLE)
        state.hold(None)
        state.upload_id = ""
    elif file.type != NO_ROOM and file.file_id != state.upload_id:  # a rerun may report it twice
        choose_upload(state, Upload(file.name, file.getvalue()))
        state.upload_id = file.file_id
        release(file)


def label_control(state: State, data: Dataset) -> None:
    names = [column.name for column in data.columns]
    if len(names) > MOST_LABEL_CHOICES:  # the rest can be typed
        ends = MOST_LABEL_CHOICES // 2
        names = list(dict.fromkeys([*data.names("label"), *names[:ends], *names[-ends:]]))
    st.selectbox(
        "Label" if "label" in state.params or not data.label else "Label (guessed)",
        ["", *names],
        format_func=lambda name: name or "(no label)",
        accept_new_options=len(names) < len(data.columns),
        help="The column that holds each row's class. It is kept out of the inputs.",
        **bound(state, "label", data.label or "", partial(choose_label, state, data)),
    )
    if quantity := data.continuous_label:
        _bins_control(state, quantity, data.options.label_bins or 0)


def _bins_control(state: State, quantity: str, bins: int) -> None:
    def choose(chosen: int) -> None:
        state.change({"label": quantity if chosen else None, "label_bins": chosen or None})

    st.selectbox(
        literal(f"{quantity[:40]} is continuous"),
        sorted({0, 2, 3, 4, 5, 10, bins}),
        format_func=lambda count: f"Cut into {count} classes" if count else "Use no label",
        help="A classifier needs classes. Each range holds about the same number of rows.",
        **bound(state, "label_bins", bins, choose),
    )


def network_controls(state: State, labelled: bool) -> None:
    for name in ("scaling", "hidden", "activation", "init", "seed", "preset"):
        setting_control(state, name)
    with fold("More", "settings") as more:
        if more.open:  # each control, even a hidden one, adds to the time of every click
            for name in ("gain", "bias_std", "norm", "output", *(() if labelled else ("classes",))):
                setting_control(state, name)


def setting_control(state: State, name: str) -> None:
    if name in _OWN_CONTROLS:
        _OWN_CONTROLS[name](state)
    else:
        (setting_choice if name in CHOICES else setting_text)(state, name)


def _activation_control(state: State) -> None:
    activation = state.settings.text_of("activation")
    st.selectbox(
        **described("activation"),
        options=list(dict.fromkeys([*ACTIVATIONS, activation])),
        accept_new_options=True,
        **bound(state, "activation", activation),
    )


def _seed_control(state: State) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        setting_text(state, "seed")
        st.button(
            "Redraw",
            icon=":material/casino:",
            help="The next seed: new random weights, with everything else the same.",
            on_click=lambda: state.change({"seed": (state.settings.seed + 1) % 2**32}),
        )


def _preset_control(state: State) -> None:
    st.selectbox(
        **described("preset"),
        options=["", *PRESETS],
        format_func=lambda name: PRESETS[name].title if name else "(none)",
        **bound(state, "preset", state.get("preset"), lambda name: open_preset(state, name)),
    )


_OWN_CONTROLS: dict[str, Callable[[State], None]] = {
    "scaling": lambda state: setting_choice(state, "scaling", partial(_explained, SCALERS)),
    "hidden": lambda state: setting_text(state, "hidden", partial(_change_hidden, state)),
    "init": lambda state: setting_choice(state, "init", partial(_explained, INITIALIZERS)),
    "activation": _activation_control,
    "seed": _seed_control,
    "preset": _preset_control,
}


def open_preset(state: State, name: str) -> None:
    """Start again from a preset, or from the defaults. A visitor's own file stays on show."""
    state.change({**dict.fromkeys(SETTINGS), "preset": name or None, "pin": None})
    if preset := PRESETS.get(name):
        if preset.sample and not is_own_file(state):
            choose_sample(state, preset.sample)
        state.change({"page": preset.page})


def _explained(table: dict[str, Any], name: str) -> str:
    return f"{name} · {table[name].description}" if name in table else name


def _change_hidden(state: State, text: str) -> None:
    """Activations given layer by layer follow the depth, or neither could be changed first."""
    changes: dict[str, Any] = {"hidden": text}
    names = state.settings.activation
    if len(names) > 1:
        with suppress(InputError):  # state.change reports it
            depth = max(len(parse_widths(text)), 1)
            changes["activation"] = (names + names[-1:] * depth)[:depth]
    state.change(changes)
