"""Pin a run and change anything, or set out every value of one setting."""

from collections.abc import Sequence
from typing import cast

import streamlit as st

from nnviz.app.page import Page, drawn_page
from nnviz.app.state import Kept
from nnviz.app.text import literal
from nnviz.app.views.explore import STAGES
from nnviz.app.widgets import chart_grid, switch
from nnviz.charts.compare import class_shares, overlay_charts, spread_lines, sweep_charts
from nnviz.comparison import (
    SEEDS,
    SWEEPS,
    Side,
    differences,
    key_figures,
    pin_text,
    read_pin,
    sweep,
    sweep_rows,
)
from nnviz.errors import InputError
from nnviz.measure.profile import Stage
from nnviz.settings import Settings

PINNED_WEIGHTS = "pinned weights"
VIEWS = {
    "pinned": "Pinned and now",
    "scaling": "All scalings",
    "init": "All initialisers",
    "activation": "All activations",
    "seed": f"{SEEDS} seeds",
}


def show(page: Page) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        view = switch(page.state, "compare", "What to compare", VIEWS)
        stage = cast(Stage, switch(page.state, "stage", "Values to show", STAGES))
    if view == "pinned":
        _pinned_and_now(page, stage)
    else:
        _sweep(page, view, stage)


def _pin(page: Page) -> None:
    """A drawn network is pinned as text, which travels in a link. Other weights stay here."""
    kept = page.state.active
    st.session_state[PINNED_WEIGHTS] = kept
    page.state.change({"pin": kept.id if kept else pin_text(page.run.settings)})


def _pinned_page(page: Page) -> Page:
    state, data = page.state, page.run.data
    text = state.get("pin")
    kept: Kept | None = st.session_state.get(PINNED_WEIGHTS)
    if kept and kept.id == text and kept.run.data.digest == data.digest:
        return Page(state, kept.run, state.id, kept.id)
    if "=" in text:
        try:
            return drawn_page(state, data, read_pin(text))
        except InputError as error:
            st.warning(literal(f"The pin was ignored: {error}"))
    elif text:
        st.warning(
            "The pinned weights belong to other data or another visit, so this run is pinned."
        )
    _pin(page)
    return page


def _pinned_and_now(page: Page, stage: Stage) -> None:
    pinned = _pinned_page(page)
    same = pinned.run.network is page.run.network
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(_what_differs(pinned, page, same), width="stretch")
        st.button(
            "Pin this run",
            icon=":material/keep:",
            disabled=same,
            help="Make the run that is now in blue the one to compare with.",
            on_click=_pin,
            args=(page,),
        )
    pair = Side.of("pinned", pinned.run), Side.of("now", page.run)
    overlays = overlay_charts(pair, stage)
    chart_grid(overlays, "overlay", len(overlays))
    summaries = [class_shares(pair, page.run.model.classes)]
    if any(side.profile.sound for side in pair):
        summaries.insert(0, spread_lines(pair, stage))
    chart_grid(summaries, "pair", len(summaries))
    _table(pair, "run")


def _what_differs(pinned: Page, page: Page, same: bool) -> str:
    changes = differences(pinned.run, page.run)
    drawn = {pinned.run.network.origin, page.run.network.origin} == {"drawn"}
    if same or (drawn and not changes):
        return (
            "This run is pinned. **Change anything in the sidebar**, and both are drawn together."
        )
    listed = [
        f"**{title}:** :gray[{literal(old)}] → :blue[{literal(new)}]" for title, old, new in changes
    ]
    draws = " Both start from the same random draws." if drawn and _same_draws(pinned, page) else ""
    return f"{' · '.join(listed) or 'Only the weights differ'}.{draws}"


def _same_draws(first: Page, second: Page) -> bool:
    one, other = first.run.settings, second.run.settings
    # The recipes draw as their own NumPy code does.
    related = one.init == other.init or not any(s.init.startswith("scratch") for s in (one, other))
    return related and (one.seed, one.hidden) == (other.seed, other.hidden)


def _sweep(page: Page, setting: str, stage: Stage) -> None:
    run = page.run
    if run.network.origin != "drawn":
        st.caption("These networks are freshly drawn from the settings. Yours stays as it is.")
        page = drawn_page(page.state, run.data, page.state.settings)
    rows = sweep_rows(page.run, setting)
    passes = len(SWEEPS[setting]) * (rows + 500) / run.data.rows
    sides = page.cached(("sweep", setting), lambda: sweep(page.run, setting), passes, "Comparing")
    title = str(Settings.model_fields[setting].title).lower()
    sample = f", on a sample of {rows:,} rows" if rows < run.data.rows else ""
    if setting == "seed":
        st.markdown(f"Only the seed differs{sample}. Whatever varies here is luck.")
        charts = [class_shares(sides, page.run.model.classes, "seed")]
        if page.run.profile.sound:
            charts.insert(0, spread_lines(sides, stage))
    else:
        suited = setting == "activation" and page.run.settings.init == "auto"
        each = ", each with the initialiser that suits it" if suited else ""
        st.markdown(f"Only the {title} differs{each}{sample}. :orange[Orange] marks a problem.")
        charts = sweep_charts(sides, stage, with_input=setting == "scaling")
    chart_grid(charts, "sweep", len(charts))
    _table(sides, title)


def _table(sides: Sequence[Side], heading: str) -> None:
    st.dataframe(
        [{heading: side.name, **key_figures(side)} for side in sides],
        hide_index=True,
        height="content",
        column_config={"problems": st.column_config.TextColumn(width="medium")},
        alt="Key figures of each network",
    )
