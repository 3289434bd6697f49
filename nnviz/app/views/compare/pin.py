"""The run to compare with. Its settings are pinned as text, so that they travel in a link."""

import streamlit as st

from nnviz.app.page import Page, drawn_page
from nnviz.app.state import State
from nnviz.app.text import literal
from nnviz.comparison import differences, pin_text, read_pin, same_draws
from nnviz.errors import InputError

MARK = " weights="


def pin(state: State) -> None:
    kept = state.pinned = state.active
    state.change({"pin": pin_text(state.settings) + (f"{MARK}{kept.id}" if kept else "")})


def pinned_page(page: Page) -> Page:
    """With no pin that can be used, the run on show is pinned."""
    state, data = page.state, page.run.data
    text, _, weights = state.get("pin").partition(MARK)
    kept = state.pinned
    if kept and kept.id == weights and kept.run.data.digest == data.digest:
        return Page(state, kept.run, state.id, kept.id)
    if weights:
        st.info(
            "The pinned weights belong to other data, or did not travel with the link. "
            "That side is drawn afresh from its settings."
        )
    if text:
        try:
            return drawn_page(state, data, read_pin(text))
        except InputError as error:
            st.warning(literal(f"The pin was ignored: {error}"))
    pin(state)
    return page


def what_differs(pinned: Page, page: Page) -> str:
    """As Markdown. Empty if the two are the same network."""
    listed = " · ".join(
        f"**{title}:** :gray[{literal(old)}] → :blue[{literal(new)}]"
        for title, old, new in differences(pinned.run, page.run)
    )
    if not listed:
        same = pinned.key == page.key or page.run.network.origin == "drawn"
        return "" if same else "Only the weights differ."
    draws = " Both start from the same random draws." if same_draws(pinned.run, page.run) else ""
    return f"{listed}.{draws}"
