"""Which columns pushed this row's winning class ahead."""

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.text import literal
from nnviz.app.views.row.steps import cell_text
from nnviz.app.widgets import chart_grid
from nnviz.basics.wording import number, percent
from nnviz.charts.pictures import picture_chart, row_pixels, signed_pixels
from nnviz.charts.signed import signed_bars
from nnviz.inside.attribution import Attribution, attribute, by_column
from nnviz.inside.cells import Cells
from nnviz.inside.follow import Journey, largest
from nnviz.inside.pictures import input_picture, row_picture

HEIGHT = 360
MOST_COLUMNS = 14


def show(page: Page, cells: Cells, journey: Journey) -> None:
    run = page.run
    alone = run.data.rows == 1  # and so it is its own average
    baseline = np.zeros_like(journey.x) if alone else run.input_stats.unit_mean
    start = "an input of all zeros" if alone else "the table’s average row"
    found = attribute(run.network, journey.x, baseline, journey.winner)
    if found is None:
        st.info(f"The network overflows between {start} and this row, so no push can be measured.")
        return
    winner = run.model.classes[journey.winner]
    if not found.pushes.any():
        st.info(
            f"No column pushes either way: the network makes no difference between this row and "
            f"{start}."
        )
        return
    words, outputs = _account(found, winner, start), run.profile.outputs
    if not alone and run.profile.overflow is None:
        share = percent(outputs.predicted_counts[journey.winner] / outputs.rows)
        words += f" It wins {share} of all rows."
    st.markdown(literal(words))
    columns, pushes = by_column(found.pushes, run.model.preprocessor.sources)
    for place in largest(pushes, MOST_COLUMNS):
        columns[place] += f" = {cell_text(cells[columns[place]])}"
    title, key = f"Pushes on class {winner}", "Blue is for it, amber against"
    charts = [signed_bars(columns, pushes, title, key, HEIGHT, MOST_COLUMNS)]
    picture, pushed = row_picture(run, cells.numbers()[0]), input_picture(run, found.pushes)
    if picture is not None and pushed is not None:
        charts = [
            picture_chart(row_pixels(picture), f"Row {cells.row + 1:,}", "", HEIGHT),
            picture_chart(signed_pixels(pushed), "Each pixel’s push", key, HEIGHT),
            *charts,
        ]
    chart_grid(charts, "why", len(charts))
    st.caption(
        "A class’s lead is its logit less the mean of the other logits. A push is a column’s part "
        f"of the change in that lead, on the way from {start} to this row "
        "(integrated gradients). It describes the network, not cause and effect in the world."
    )


def _account(found: Attribution, winner: str, start: str) -> str:
    rounding = abs(found.head_start) < 1e-5 * abs(found.lead)
    change = found.lead - found.head_start
    words = (
        f"Class {winner} leads by {number(found.lead)}. Its head start, on {start}, is "
        f"{number(0 if rounding else found.head_start)}, and this row’s own values "
        f"{'add' if change >= 0 else 'take away'} {number(abs(change))}."
    )
    if found.head_start > 2 * abs(change):
        words += " So it wins mostly by a head start that owes nothing to this row."
    if not found.adds_up:
        words += (
            f" The network changes so abruptly that the pushes miss {number(found.unexplained)} "
            "of that, so take them as rough."
        )
    return words
