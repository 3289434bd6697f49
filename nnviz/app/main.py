"""One rerun of the dashboard: the sidebar, the page switch, and the page."""

import gc
from functools import cache
from importlib import import_module
from importlib.resources import files
from pathlib import Path

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nnviz.app import sidebar
from nnviz.app.host import host_for
from nnviz.app.page import current_page
from nnviz.app.practice import follow_training
from nnviz.app.shelf import shelf_control
from nnviz.app.source import FileNeededError, choose_upload, current_data, make_upload
from nnviz.app.state import State, visitor_state
from nnviz.app.text import literal
from nnviz.app.views.reading import corrections
from nnviz.app.widgets import switch
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.limits import Limits
from nnviz.presets import PRESETS
from nnviz.tables import status_line

# Each is a module of nnviz.app.views, imported when first opened.
PAGES = {
    "explore": "Explore",
    "inside": "Inside",
    "row": "Row",
    "compare": "Compare",
    "train": "Train",
    "evaluate": "Evaluate",
    "data": "Data",
    "model": "Model",
}


def main(limits: Limits, file: Path | None = None) -> None:
    """`file` is opened for a visitor whose link names no other data."""
    st.set_page_config("nnviz", "📊", "wide", initial_sidebar_state=290)
    st.html(_prepare())
    state = visitor_state(host_for(limits))
    first_visit = state.address is None
    state.read_address()
    if first_visit and file and "data" not in state.params:
        choose_upload(state, make_upload(file.name, file.read_bytes()))
    with st.container(horizontal=True, vertical_alignment="center", key="top"):
        name = switch(state, "page", "Page", PAGES)
    _body(state, name)
    state.write_address()


@cache
def _prepare() -> str:
    # Streamlit collects garbage after every rerun. Frozen, the imports are not searched again.
    gc.freeze()
    return f"<style>{(files('nnviz.app') / 'page.css').read_text('utf-8')}</style>"


def _body(state: State, name: str) -> None:
    messages = st.container()
    with messages:
        follow_training(state, name)
    with st.sidebar:
        sidebar.source_controls(state)
        about_data = st.container()
    data, trouble = None, None
    try:
        with messages:
            data = current_data(state)
    except InputError as error:
        trouble = error
    if data:
        with about_data:
            sidebar.label_control(state, data)
    with st.sidebar:
        sidebar.network_controls(state, labelled=bool(data and len(data.classes) > 1))
    with messages:
        _show_messages(state)
    if isinstance(trouble, FileNeededError):
        st.info(str(trouble), icon=":material/upload_file:")
    elif data is None:
        st.error(literal(str(trouble)))
        corrections(state, None)
    else:
        _show_page(state, data, name, messages)


def _show_messages(state: State) -> None:
    for _, why in state.rejected.values():
        st.error(literal(why))
    for notice in state.notices:
        st.warning(literal(notice))
    state.notices = []


def _show_page(state: State, data: Dataset, name: str, messages: DeltaGenerator) -> None:
    try:
        with messages:
            page = current_page(state, data)
            shelf_control(page)
    except InputError as error:
        st.error(literal(str(error)))
        corrections(state, data)
        return
    with st.container(key="status"):
        st.text(status_line(page.run))
        if preset := PRESETS.get(state.get("preset")):
            st.caption(preset.text)
    try:
        with st.container(key=f"page-{name}"):
            import_module(f"nnviz.app.views.{name}").show(page)
    except InputError as error:
        st.error(literal(str(error)))
