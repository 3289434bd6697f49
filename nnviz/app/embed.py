"""For a course page: with `controls=activation,gain` in the link, only those controls show."""

import html

import streamlit as st

from nnviz.app import sidebar
from nnviz.app.state import State
from nnviz.basics.options import suggest
from nnviz.data.dataset import Dataset
from nnviz.settings import Settings
from nnviz.sharing.params import NETWORK

CONTROLS = {
    "page": "Pages",
    "data": "Data",
    "upload": "Upload",
    "label": "Label",
    **{name: str(Settings.model_fields[name].title) for name in NETWORK},
}
USUAL_CONTROLS = ("scaling", "activation", "init")


def chosen_controls(state: State) -> list[str] | None:
    """None unless the page is embedded."""
    if "controls" not in state.params:
        return None
    names = list(dict.fromkeys(state.get("controls").replace(",", " ").split()))
    for name in names[: len(CONTROLS)]:
        if name not in (*CONTROLS, "none"):
            state.complain("controls", f"{name[:60]!r} is not one. {suggest(name, CONTROLS)}")
    return [name for name in names if name in CONTROLS]


def controls_row(state: State, names: list[str], data: Dataset | None) -> None:
    if data is None and state.get("file"):  # the way out, whatever was chosen
        names = list(dict.fromkeys([*names, "upload"]))
    with st.grid(5, min_column_width=170, vertical_alignment="bottom"):
        for name in names:
            if name == "data":
                sidebar.data_control(state)
            elif name == "upload":
                sidebar.upload_control(state)
            elif name == "label" and data:
                sidebar.label_control(state, data)
            elif name in NETWORK:
                sidebar.setting_control(state, name)


def frame(link: str) -> str:
    """`embed=true` is Streamlit's own: it hides its menu."""
    source = html.escape(f"{link}&embed=true")
    return f'<iframe src="{source}" title="nnviz" width="100%" height="760"></iframe>'
