"""The controls that choose the data and the network."""

from contextlib import suppress
from typing import Any

import streamlit as st

from nnviz.app.source import choose_sample, choose_upload, is_own_file, make_upload
from nnviz.app.state import State
from nnviz.app.text import literal
from nnviz.app.widgets import bound, described, setting_choice, setting_text
from nnviz.data.dataset import Dataset
from nnviz.data.samples import SAMPLES
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.net.activations import ACTIVATIONS
from nnviz.net.initializers import INITIALIZERS
from nnviz.params import DEFAULT_SAMPLE, SETTINGS
from nnviz.presets import PRESETS
from nnviz.settings import parse_widths

OWN_FILE = "file"
MOST_LABEL_CHOICES = 1_000


def source_controls(state: State) -> None:
    titles = {name: sample.title for name, sample in SAMPLES.items()}
    chosen = None if state.get("file") else state.get("data", DEFAULT_SAMPLE)
    if state.upload:
        titles = {OWN_FILE: f"Your file: {state.upload.name}", **titles}
        chosen = OWN_FILE if is_own_file(state) else chosen

    def choose(name: str | None) -> None:
        if name == OWN_FILE and state.upload:
            choose_upload(state, state.upload)
        elif name:
            choose_sample(state, name)

    def uploaded() -> None:
        if file := st.session_state["upload"]:
            choose_upload(state, make_upload(file.name, file.getvalue()))
            return
        if is_own_file(state):
            choose_sample(state, DEFAULT_SAMPLE)
        state.upload = state.uploaded_data = None
        state.host.cache.forget(state.id)

    sample = SAMPLES.get(chosen or "")
    st.selectbox(
        "Data",
        list(titles),
        format_func=titles.__getitem__,
        placeholder="Waiting for your file",
        help=f"{sample.description} {sample.credit}." if sample else "A sample, or your own file.",
        **bound(state, "data", chosen if chosen in titles else None, choose),
    )
    st.file_uploader(
        "Upload a table: CSV, text, Excel or Parquet, zipped or not",
        key="upload",
        on_change=uploaded,
        max_upload_size=state.host.limits.max_upload_mb,
        label_visibility="collapsed",
    )


def label_control(state: State, data: Dataset) -> None:
    st.caption(literal(data.headline))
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
        **bound(
            state,
            "label",
            data.label or "",
            lambda name: state.change({"label": name, "label_bins": None}),
        ),
    )


def network_controls(state: State, labelled: bool) -> None:
    setting_choice(state, "scaling", lambda name: _explained(name, SCALERS))
    setting_text(state, "hidden", lambda text: _change_hidden(state, text))
    activation = state.settings.text_of("activation")
    st.selectbox(
        **described("activation"),
        options=list(dict.fromkeys([*ACTIVATIONS, activation])),
        accept_new_options=True,
        **bound(state, "activation", activation),
    )
    setting_choice(state, "init", lambda name: _explained(name, INITIALIZERS))
    with st.container(horizontal=True, vertical_alignment="bottom", wrap=False):
        setting_text(state, "seed")
        st.button(
            "Redraw",
            icon=":material/casino:",
            help="The next seed: new random weights, with everything else the same.",
            on_click=lambda: state.change({"seed": (state.settings.seed + 1) % 2**32}),
        )
    st.selectbox(
        **described("preset"),
        options=["", *PRESETS],
        format_func=lambda name: PRESETS[name].title if name else "(none)",
        **bound(state, "preset", state.get("preset"), lambda name: open_preset(state, name)),
    )
    with st.expander("More"):
        setting_text(state, "gain")
        setting_text(state, "bias_std")
        setting_choice(state, "norm")
        setting_choice(state, "output")
        if not labelled:
            setting_text(state, "classes")


def open_preset(state: State, name: str) -> None:
    """Start again from a preset, or from the defaults. A visitor's own file stays on show."""
    state.change({**dict.fromkeys(SETTINGS), "preset": name or None, "pin": None})
    if preset := PRESETS.get(name):
        if preset.sample and not is_own_file(state):
            choose_sample(state, preset.sample)
        state.change({"page": preset.page})


def _explained(name: str, table: dict[str, Any]) -> str:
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
