"""The first page: every layer's histogram, and the class probabilities."""

from typing import cast

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.diagnosis import banner, gradients_and_weights
from nnviz.app.views.results import row_results
from nnviz.app.widgets import bound, chart, chart_grid, class_key, download_table, fold, switch
from nnviz.charts.layers import is_deep
from nnviz.charts.overview import overview
from nnviz.charts.style import Figure
from nnviz.measure.profile import Stage
from nnviz.results.panels import Axis, ClassGroup, class_groups
from nnviz.results.tables import layer_rows

STAGES = {"a": "After activation (a)", "z": "Before (z)"}
AXES = {"auto": "Auto axis", "linear": "Linear", "log": "Log size"}


def show(page: Page) -> None:
    with banner(page):
        _charts(page)
    _details(page)


def _charts(page: Page) -> None:
    run, state = page.run, page.state
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        stage = cast(Stage, switch(state, "stage", "Values to show", STAGES))
        axis = cast(Axis, switch(state, "axis", "Axis", AXES))
        groups = _split_control(page)
    charts = page.cached(
        ("overview", stage, axis, bool(groups)), lambda: overview(run, stage, axis, groups)
    )
    _flow(charts.flow, is_deep(run))
    chart_grid(charts.summaries, "summary", len(charts.summaries))


def _split_control(page: Page) -> list[ClassGroup]:
    run, state = page.run, page.state
    if run.labels is None:
        return []
    split = st.toggle(
        "Split by class",
        help="One outline for each true class. Where they part, the layer tells them apart.",
        **bound(
            state,
            "split",
            state.get("split") == "class",
            lambda on: state.change({"split": "class" if on else None}),
        ),
    )
    if not split:
        return []
    groups = page.cached("class groups", lambda: class_groups(run), passes=1)
    class_key(groups)
    return groups


def _flow(figures: list[Figure], deep: bool) -> None:
    if not deep:
        rows = -(-len(figures) // 5)
        chart_grid(figures, "flow", -(-len(figures) // max(rows, 1)))
        return
    widths = [2 if index == 1 else 1 for index in range(len(figures))]
    for index, (column, figure) in enumerate(zip(st.columns(widths), figures, strict=True)):
        with column:
            chart(figure, f"flow:{index}")


def _details(page: Page) -> None:
    run = page.run
    with fold("Gradients and weights", "gradients") as gradients:
        if gradients.open:
            gradients_and_weights(page)
    with fold("Each row's probabilities", "rows") as rows:
        if rows.open:
            row_results(page)
    with fold("Each layer's figures and histogram counts", "layers") as layers:
        if layers.open:
            if table := layer_rows(run):
                st.dataframe(table, hide_index=True, alt="Key figures of each hidden layer")
            download_table("Histogram counts (CSV)", "histograms.csv", run.histograms)
