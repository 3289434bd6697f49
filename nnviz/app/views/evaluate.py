"""Judge the network: what it confuses, whether its probabilities hold, and which rows are wrong."""

from typing import TYPE_CHECKING, cast

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.choosing import open_row
from nnviz.app.widgets import bound, chart_grid, download_table, fold, switch
from nnviz.basics.arrays import Indices
from nnviz.basics.wording import count, number, percent
from nnviz.charts.evaluation import (
    class_chart,
    confusion_chart,
    errors_chart,
    reliability_chart,
    threshold_charts,
)
from nnviz.charts.style import TROUBLE, Figure
from nnviz.evaluation import Evaluation, Subset, evaluate, labelled_rows
from nnviz.pipeline.result import Run
from nnviz.results.predictions import prediction_table, probability_column

if TYPE_CHECKING:
    import pandas as pd

SUBSETS = {"held-out": "Held-out rows", "training": "Training rows", "all": "All rows"}
MOST_LISTED, MOST_COLUMNS = 200, 1_000
THREE_PLACES = st.column_config.NumberColumn(format="%.3f")


def show(page: Page) -> None:
    run = page.run
    headline = st.container()
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        subset = _subset(page)
        judged = page.cached(("evaluation", subset), lambda: evaluate(run, subset), passes=1)
        positive, threshold = _threshold(page, judged) if len(judged.classes) == 2 else (None, 0.5)
        column = _column(page)
    if positive is not None:
        judged = judged.at_threshold(threshold, positive)
    with headline:
        _headline(page, judged, subset)

    def charts() -> list[Figure]:
        figures = [
            confusion_chart(judged),
            class_chart(judged),
            reliability_chart(judged, positive),
        ]
        if positive is not None:
            sweep = page.cached(("sweep", subset, positive), lambda: judged.sweep(positive))
            figures += threshold_charts(judged, sweep, positive) if sweep else []
        cells = run.data.cells([column], judged.rows)[column]
        return [*figures, errors_chart(judged.errors_by(cells), column)]

    figures = page.cached(("evaluation charts", subset, positive, threshold, column), charts)
    chart_grid(figures, "judged", 3 if len(figures) > 4 else 2)
    _mistakes(page, judged, column)
    with fold("Each class's figures", "classes") as classes:
        if classes.open:
            _class_table(judged)


def _subset(page: Page) -> Subset:
    run = page.run
    if run.held_out is None or not len(labelled_rows(run, "held-out")):
        return "all"
    if not len(labelled_rows(run, "training")):
        return "held-out"
    return cast(Subset, switch(page.state, "rows", "Rows to judge on", SUBSETS))


def _threshold(page: Page, judged: Evaluation) -> tuple[int, float]:
    state, classes = page.state, judged.classes
    positive = state.number("positive", 1, 0, 1)
    st.selectbox(
        "Positive class",
        (0, 1),
        format_func=classes.__getitem__,
        help="The class that you are looking for. Precision, recall and the curves are about it.",
        width=170,
        **bound(state, "positive", positive),
    )
    threshold = state.number("threshold", 50, 0, 100)
    st.slider(
        "Threshold",
        0,
        100,
        format="%d%%",
        help="A row counts as positive above this probability. Lower finds more, less precisely.",
        width=240,
        **bound(state, "threshold", threshold),
    )
    return positive, threshold / 100


def _column(page: Page) -> str:
    state, data = page.state, page.run.data
    features = [] if data.image_shape else [*data.names("category"), *data.names("number")]
    names = list(dict.fromkeys([*features, *data.names("label"), *(c.name for c in data.columns)]))
    column = state.get("by") if state.get("by") in names else names[0]
    st.selectbox(
        "Error rate by",
        list(dict.fromkeys([*names[:MOST_COLUMNS], column])),
        help="A good average can hide a group of rows on which the network does badly.",
        width=200,
        **bound(state, "by", column),
    )
    return column


def _headline(page: Page, judged: Evaluation, subset: Subset) -> None:
    run = page.run
    rows = count(len(judged.rows), f"{'labelled' if subset == 'all' else subset} row")
    if run.network.origin == "drawn":
        with st.container(horizontal=True, vertical_alignment="center"):
            st.info(
                "This network is untrained, so its answers are accidents of random weights. "
                f"The charts show them on all {rows}."
            )
            st.button(
                "Train it", type="primary", on_click=page.state.change, args=({"page": "train"},)
            )
        return
    st.markdown(
        f"**{percent(judged.accuracy, 1)} right** on {rows}, with a loss of {number(judged.loss)}. "
        f"Always naming the commonest class gets {percent(judged.majority_share, 1)}."
    )
    if subset != "held-out":
        known = "The network learnt from" if run.history else "The network may have learnt from"
        which = (
            "these rows" if subset == "training" or run.held_out is None else "some of these rows"
        )
        none = "No rows are held out. " if run.held_out is None else ""
        st.caption(f"{none}{known} {which}, so new rows will probably fare worse.")
    if judged.overflowed:
        st.caption(f"Left out: {count(judged.overflowed, 'row')} on which the network overflows.")


def _mistakes(page: Page, judged: Evaluation, column: str) -> None:
    run, wrong = page.run, judged.mistakes()
    if not len(wrong):
        st.markdown("None of these rows is wrong.")
        return
    listed = wrong[:MOST_LISTED]
    with st.container(horizontal=True, vertical_alignment="center"):
        some = f" (the first {len(listed)})" if len(listed) < len(wrong) else ""
        st.markdown(
            f"**{count(len(wrong), 'wrong row')}**, the most confident first{some}.",
            width="stretch",
        )
        download_table(
            "Wrong rows (CSV)", "wrong-rows.csv", lambda: _mistake_table(run, judged, wrong, column)
        )

    def open_mistake() -> None:
        if click := st.session_state["open-mistake"]:
            open_row(page.state, int(judged.rows[listed[click["row"]]]) + 1)

    table = _mistake_table(run, judged, listed, column)
    opener = " " * (1 + max(map(len, table.columns)))  # a blank heading that no column has
    table.insert(0, opener, "Open")
    st.dataframe(
        table,
        hide_index=True,
        column_config={
            **dict.fromkeys(map(probability_column, judged.classes), THREE_PLACES),
            opener: st.column_config.ButtonColumn(
                width=60, on_click=open_mistake, key="open-mistake"
            ),
            "confidence": st.column_config.ProgressColumn(
                min_value=0, max_value=1, format="%.3f", color=TROUBLE
            ),
        },
        alt="The rows that the network gets wrong. Each opens on the Row page.",
    )


def _mistake_table(run: Run, judged: Evaluation, wrong: Indices, column: str) -> "pd.DataFrame":
    rows = judged.rows[wrong]
    table = prediction_table(run, rows)
    # A threshold may have changed the predicted class, and so its probability.
    answers = {
        "predicted": np.array(judged.classes, object)[judged.predicted[wrong]],
        "confidence": judged.confidence[wrong],
    }
    for name, values in answers.items():
        table[f"{name} (nnviz)" if f"{name} (nnviz)" in table else name] = values
    if column not in table:
        table.insert(1, column, run.data.cells([column], rows)[column].to_numpy())
    return table


def _class_table(judged: Evaluation) -> None:
    shares = {"precision": judged.precision, "recall": judged.recall, "F1": judged.f1}
    st.dataframe(
        {"class": judged.classes, "rows": judged.support, **shares},
        hide_index=True,
        column_config=dict.fromkeys(shares, THREE_PLACES),
        alt="Precision, recall and F1 for each class",
    )
