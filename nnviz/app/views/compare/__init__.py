"""Pin a run and change anything, or set out every value of one setting."""

from collections.abc import Sequence
from typing import cast

import streamlit as st

from nnviz.app.page import Page, drawn_page
from nnviz.app.views.compare.pin import pin, pinned_page, what_differs
from nnviz.app.views.compare.race import curves, race_button
from nnviz.app.views.explore import STAGES
from nnviz.app.widgets import chart_grid, switch
from nnviz.charts.compare import (
    any_answers,
    class_shares,
    overlay_charts,
    spread_lines,
    sweep_charts,
)
from nnviz.charts.style import Figure
from nnviz.comparison import SEEDS, SWEEPS, Side, key_figures, sweep, sweep_rows
from nnviz.measure.profile import Stage
from nnviz.settings import Settings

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


def _pinned_and_now(page: Page, stage: Stage) -> None:
    pinned = pinned_page(page)
    sides = {"pinned": pinned, "now": page}
    differs = what_differs(pinned, page)
    with st.container(horizontal=True, vertical_alignment="center", key="differences"):
        hint = "This run is pinned. **Change anything in the sidebar** to see both together."
        st.markdown(differs or hint, width="stretch")
        race = race_button(sides, disabled=not differs)
        st.button(
            "Pin this run",
            icon=":material/keep:",
            disabled=not differs,
            help="Make the run in blue the one to compare with.",
            on_click=pin,
            args=(page.state,),
        )
    with st.container():
        curves(sides, race)
    pair = [Side.of(name, each.run) for name, each in sides.items()]
    overlays = overlay_charts(pair, stage)
    chart_grid(overlays, "overlay", len(overlays))
    summaries = _summaries(page, pair, stage)
    chart_grid(summaries, "pair", len(summaries))
    _table(pair, "run")


def _sweep(page: Page, setting: str, stage: Stage) -> None:
    if page.run.network.origin != "drawn":
        st.caption("These networks are freshly drawn from the settings. Yours stays as it is.")
        page = drawn_page(page.state, page.run.data, page.state.settings)
    run = page.run
    rows = sweep_rows(run, setting)
    passes = len(SWEEPS[setting]) * (rows + 500) / run.data.rows  # drawing costs a few hundred
    sides = page.cached(("sweep", setting), lambda: sweep(run, setting), passes, "Comparing")
    title = str(Settings.model_fields[setting].title).lower()
    sample = f", on a sample of {rows:,} rows" if rows < run.data.rows else ""
    if setting == "seed":
        st.markdown(f"Only the seed differs{sample}. Whatever varies here is luck.")
        charts = _summaries(page, sides, stage, "seed")
    else:
        suited = setting == "activation" and run.settings.init == "auto"
        each = ", each with the initialiser that suits it" if suited else ""
        st.markdown(f"Only the {title} differs{each}{sample}. :orange[Orange] marks a problem.")
        charts = sweep_charts(sides, stage, with_input=setting == "scaling")
    chart_grid(charts, "sweep", len(charts))
    _table(sides, title)


def _summaries(page: Page, sides: Sequence[Side], stage: Stage, axis: str = "") -> list[Figure]:
    shares = [class_shares(sides, page.run.model.classes, axis)] if any_answers(sides) else []
    return [*spread_lines(sides, stage), *shares]


def _table(sides: Sequence[Side], heading: str) -> None:
    st.dataframe(
        [{heading: side.name, **key_figures(side)} for side in sides],
        hide_index=True,
        height="content",
        column_config={"problems": st.column_config.TextColumn(width="medium")},
        alt="Key figures of each network",
    )
