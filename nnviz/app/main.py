"""One rerun of the dashboard: the sidebar, the page switch, and the page."""

from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nnviz.app import embed, server, sidebar
from nnviz.app.host import host_for
from nnviz.app.page import Page, current_page
from nnviz.app.practice import follow_training
from nnviz.app.share_panel import deletion_page, share_panel
from nnviz.app.shares import open_share
from nnviz.app.shelf import shelf_control
from nnviz.app.source import FileNeededError, choose_upload, current_data
from nnviz.app.state import State, visitor_state
from nnviz.app.text import literal
from nnviz.app.upload import Upload
from nnviz.app.views.reading import corrections
from nnviz.app.widgets import switch
from nnviz.data.dataset import Dataset
from nnviz.errors import InputError
from nnviz.limits import Limits
from nnviz.model import pass_work
from nnviz.presets import PRESETS
from nnviz.results.tables import status_line
from nnviz.sharing.params import DEFAULT_PAGE, only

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
    host = host_for(limits)
    server.prepare(host)
    state = visitor_state(host)
    first_visit = not state.addresses
    state.read_address()
    if state.get("delete"):
        deletion_page(state)
        return
    if first_visit and file and not only(state.params, ("data", "share")):
        choose_upload(state, Upload(file.name, file.read_bytes()))
    try:
        _draw(state)
    except Exception as error:
        if limits.hosted and state.upload:  # the host's log is no place for a visitor's cells
            hidden = RuntimeError(f"{type(error).__name__}, whose message might quote an upload")
            raise hidden.with_traceback(error.__traceback__) from None
        raise
    state.write_address()
    if limits.hosted and state.upload:
        state.upload.pack()


def _draw(state: State) -> None:
    top = st.container(horizontal=True, vertical_alignment="center", key="top")
    controls_row, messages, body = st.container(), st.container(), st.container()
    with messages:
        trouble = _open_link(state)
    controls = embed.chosen_controls(state)
    with top:
        name = _page_name(state, controls is None or "page" in controls)
        panel = _share_control() if controls is None else None
    with messages:
        follow_training(state, name)
    if controls is None:
        data, trouble = _sidebar(state, messages, trouble)
    else:
        data, trouble = _read(state, messages, trouble)
        with controls_row:
            embed.controls_row(state, controls, data)
    with messages:
        if server.was_refused():
            st.warning(state.host.memory.refusal, icon=":material/hourglass_top:")
        for _, why in state.rejected.values():
            st.error(literal(why))
        _show_notices(state)
    with body:
        page = _show_page(state, data, name, messages) if data else None
        if trouble:
            _show_trouble(state, trouble)
    with messages:
        _show_notices(state)
    if panel and panel.open:
        with panel, st.container(key="sharing"):
            share_panel(state, data, page)


def _open_link(state: State) -> InputError | None:
    try:
        open_share(state)
    except InputError as error:
        return error
    return None


def _page_name(state: State, switchable: bool) -> str:
    if switchable:
        return switch(state, "page", "Page", PAGES)
    return state.get("page") if state.get("page") in PAGES else DEFAULT_PAGE


def _share_control() -> Any:
    with st.container(horizontal=True, horizontal_alignment="right", key="share"):
        return st.popover("Share", icon=":material/share:", key="share panel", on_change="rerun")


def _sidebar(
    state: State, messages: DeltaGenerator, trouble: InputError | None
) -> tuple[Dataset | None, InputError | None]:
    with st.sidebar:
        sidebar.data_control(state)
        sidebar.upload_control(state)
        about_data = st.container()
    data, trouble = _read(state, messages, trouble)
    if data:
        with about_data:
            st.caption(literal(data.headline))
            sidebar.label_control(state, data)
    with st.sidebar:
        sidebar.network_controls(state, labelled=bool(data and len(data.classes) > 1))
    return data, trouble


def _read(
    state: State, messages: DeltaGenerator, trouble: InputError | None
) -> tuple[Dataset | None, InputError | None]:
    if trouble:
        return None, trouble
    try:
        with messages:
            return current_data(state), None
    except InputError as error:
        return None, error


def _show_notices(state: State) -> None:
    for notice in state.notices:
        st.warning(literal(notice))
    state.notices = []


def _show_trouble(state: State, trouble: InputError) -> None:
    if isinstance(trouble, FileNeededError):
        st.info(str(trouble), icon=":material/upload_file:")
        return
    st.error(literal(str(trouble)))
    if not state.get("share"):
        corrections(state, None)


def _show_page(state: State, data: Dataset, name: str, messages: DeltaGenerator) -> Page | None:
    try:
        with messages:
            page = current_page(state, data)
            shelf_control(page)
    except InputError as error:
        st.error(literal(str(error)))
        corrections(state, data)
        return None
    state.pass_work = pass_work(page.run.network.sizes, page.run.data.rows)
    with st.container(key="status"):
        st.text(status_line(page.run))
        if preset := PRESETS.get(state.get("preset")):
            st.caption(preset.text)
    # A place for each page. In a shared one, the browser would draw the last page's charts again
    # before it replaced them.
    with st.container(gap=None):
        places = {
            each: st.empty() if each != name else st.container(key=f"page-{name}") for each in PAGES
        }
    try:
        with places[name]:
            import_module(f"nnviz.app.views.{name}").show(page)
    except InputError as error:
        st.error(literal(str(error)))
    return page
