"""The Data page: each column before and after scaling, and all that reading the file changed."""

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.text import literal
from nnviz.app.views.reading import corrections
from nnviz.app.widgets import chart_grid, download_table, switch
from nnviz.basics.wording import count, number
from nnviz.charts.columns import columns_chart
from nnviz.data.samples import SAMPLES
from nnviz.data.scaling import SCALERS
from nnviz.data.spread import ColumnSpreads, column_spreads
from nnviz.results.notes import data_notes

OWN_FORMULA = "(x − offset) / spread, with the figures that came with the model"
COLUMNS_A_PAGE = 28
MOST_LISTED = 2_000
PREVIEW_CELLS = 20_000


def show(page: Page) -> None:
    data = page.run.data
    parts = {
        "scaling": "Scaling",
        "columns": "Columns and corrections",
        "changes": f"Skipped and blanked ({len(data.changes):,})",
        "rows": "Rows",
    }
    part = switch(page.state, "part", "Part", parts)
    if part == "scaling":
        _scaling(page)
    elif part == "columns":
        corrections(page.state, data)
    elif part == "changes":
        _changes(page)
    else:
        columns = [column.name for column in data.columns[:1000]]
        rows = min(PREVIEW_CELLS // len(columns), 500, data.rows)
        st.caption(f"The first {count(rows, 'row')}, as read.")
        table = data.cells(columns, slice(rows))
        st.dataframe(table.set_axis(table.index + 1), alt="The first rows of the file")
    if notes := data_notes(page.run):
        st.markdown("\n".join(f"- {literal(note)}" for note in notes))
    if sample := None if page.state.get("file") else SAMPLES.get(data.name):
        st.caption(literal(f"{sample.description} {sample.credit}."))


def _scaling(page: Page) -> None:
    preprocessor = page.run.model.preprocessor
    formula = OWN_FORMULA if preprocessor.given else SCALERS[preprocessor.scaling].formula
    if categories := {hot.column for hot in preprocessor.one_hots}:
        inputs = sum(source in categories for source in preprocessor.sources)
        st.caption(
            f"{count(len(categories), 'category column')} became {count(inputs, 'input')}, "
            "each of which says whether a row has one particular value."
        )
    if not preprocessor.numbers:
        return
    pages = -(-len(preprocessor.numbers) // COLUMNS_A_PAGE)
    # The edges of a picture are blank, so its middle is the better place to start.
    start = pages // 2 + 1 if page.run.data.image_shape else 1
    shown = st.pagination(pages, default=start, key=f"columns:{pages}") if pages > 1 else 1
    part = slice((shown - 1) * COLUMNS_A_PAGE, shown * COLUMNS_A_PAGE)
    spreads = page.cached(
        ("spreads", shown), lambda: column_spreads(page.run.data, preprocessor, part)
    )
    whiskers = "Boxes hold the middle half of the rows; lines reach the extremes"
    charts = [
        columns_chart(spreads.names, spreads.before, "In the file", whiskers),
        columns_chart(
            spreads.names, spreads.after, f"After scaling: {preprocessor.description}", formula
        ),
    ]
    chart_grid(charts, "columns", 2)
    st.dataframe(_figures(spreads), hide_index=True, alt="Each column before and after scaling")


def _figures(spreads: ColumnSpreads) -> dict[str, list[str]]:
    table = {"column": list(spreads.names)}
    for prefix, figures in ("", spreads.before), ("scaled ", spreads.after):
        low, *_, high, mean, std = figures
        mean = mean * (abs(mean) > 1e-9 * std)  # what is left of 0 after rounding
        for name, values in ("min", low), ("max", high), ("mean", mean), ("std", std):
            table[prefix + name] = list(map(number, values))
    return table


def _changes(page: Page) -> None:
    changes = page.run.data.changes
    if not len(changes):
        st.markdown("No row was skipped and no cell was blanked.")
        return
    table = page.cached("changes", changes.frame)
    if len(table) > MOST_LISTED:
        st.caption(f"The first {MOST_LISTED:,} are here, and all are in the download.")
    st.dataframe(table[:MOST_LISTED], hide_index=True, alt="Skipped rows and blanked cells")
    download_table("This list (CSV)", "changes.csv", lambda: table)
