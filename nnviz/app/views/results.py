"""The table of each row's class probabilities, a page of rows at a time."""

from typing import Any

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.widgets import download_table
from nnviz.charts.style import VALUES, class_colour
from nnviz.results.predictions import prediction_table, probability_column

CELLS_A_PAGE = 6_000


def row_results(page: Page) -> None:
    run = page.run
    classes = run.model.classes
    size = max(min(CELLS_A_PAGE // len(classes), 500), 10)
    pages = -(-run.data.rows // size)
    table = st.container()
    with st.container(horizontal=True, vertical_alignment="center"):
        download_table(
            f"All {run.data.rows:,} rows (CSV)", "predictions.csv", lambda: prediction_table(run)
        )
        number = st.pagination(pages, key=f"results:{pages}") if pages > 1 else 1
    rows = np.arange((number - 1) * size, min(number * size, run.data.rows))
    bars = {
        probability_column(name): _bar(class_colour(index, len(classes)))
        for index, name in enumerate(classes)
    }
    table.dataframe(
        prediction_table(run, rows),
        hide_index=True,
        column_config={"confidence": _bar(VALUES), **bars},
        alt="The predicted class and each class's probability, row by row",
    )


def _bar(colour: str) -> Any:
    return st.column_config.ProgressColumn(min_value=0, max_value=1, format="%.3f", color=colour)
