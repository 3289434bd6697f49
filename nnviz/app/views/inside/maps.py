"""The rows as points, layer by layer."""

from functools import partial

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.choosing import clickable, open_row
from nnviz.app.widgets import class_key
from nnviz.basics.wording import count
from nnviz.charts.units import projection_chart
from nnviz.inside.naming import layer_name
from nnviz.inside.projection import project_layer, sampled_rows
from nnviz.probe import INPUT
from nnviz.results.groups import groups_of

MOST_MAPS = 4


def show(page: Page, chosen: int, layers: int) -> None:
    run = page.run
    rows = sampled_rows(run)
    groups = groups_of(run, rows)
    which = f"All {count(len(rows), 'row')}"
    if len(rows) < run.data.rows:
        which = f"A random sample of {len(rows):,} of the {run.data.rows:,} rows"
    st.markdown(
        f"{which}, seen along the two directions in which each layer varies most (principal "
        "components). Training pulls the classes apart. Click a point to follow its row."
    )
    class_key(groups)
    first = max(min(chosen - 1, layers - (MOST_MAPS - 1)), 0)
    shown = [INPUT, *range(layers)[first : first + MOST_MAPS - 1]]
    with st.grid(len(shown), min_column_width=220, gap="small"):
        for place, layer in enumerate(shown):
            projection = page.cached(
                ("map", layer), partial(project_layer, run, layer), len(rows) / run.data.rows
            )
            clickable(
                projection_chart(projection, rows, groups, layer_name(run.network, layer), 330),
                f"map:{place}",
                lambda point: open_row(page.state, point["customdata"]),
            )
