"""The way back to trained, edited and imported weights once a setting has set them aside."""

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.state import Kept, State
from nnviz.app.text import literal
from nnviz.errors import InputError
from nnviz.pipeline.run import run


def shelf_control(page: Page) -> None:
    state = page.state
    if not state.shelf:
        return
    if state.active is None:
        _set_aside(page, state.shelf[-1])
    if len(state.shelf) > 1 or state.active:
        kept = {entry.id: entry for entry in (*state.shelf, state.active) if entry}

        def choose() -> None:
            if (chosen := st.session_state[name]) == active:
                return  # a busy browser has repeated what a replaced control held
            if chosen:
                state.restore(kept[chosen])
            else:
                state.active = None

        # The browser sends back an option's label, so labels must differ. A new list or choice
        # gets a new control, since a browser that missed an update would send back the old one.
        titles = {key: f"{place}. {kept[key].title}" for place, key in enumerate(kept, 1)}
        options, active = ["", *kept], state.active.id if state.active else ""
        name = f"weights:{active}:{':'.join(kept)}"
        with st.sidebar:
            st.selectbox(
                "Weights",
                options,
                options.index(active),
                format_func=lambda key: titles.get(key, "Drawn from the settings"),
                help="Networks that you trained, edited or imported stay here until you leave.",
                key=name,
                on_change=choose,
            )


def _set_aside(page: Page, kept: Kept) -> None:
    state = page.state
    with st.container(horizontal=True, vertical_alignment="center", border=True):
        st.markdown(
            literal(f"These are fresh random weights. Your network ({kept.title}) is set aside."),
            width="stretch",
        )
        if _can_return(state, kept):
            st.button("Back to it", on_click=state.restore, args=(kept,))
        if not kept.is_for(page.run.data, state.params):
            st.button("Use it on this data", on_click=_apply, args=(page, kept))


def _can_return(state: State, kept: Kept) -> bool:
    return kept.params.get("file") in (None, state.upload and state.upload.digest)


def _apply(page: Page, kept: Kept) -> None:
    state = page.state
    try:
        applied = run(page.run.data, model=kept.run, limits=state.host.limits)
    except InputError as error:
        state.notices.append(str(error))
    else:
        state.keep(applied, f"{kept.title}, on {applied.data.name}")
