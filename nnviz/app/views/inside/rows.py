"""A few rows of the table, as pictures or as a list. A click opens one on the Row page."""

from typing import NamedTuple

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.text import literal
from nnviz.app.views.choosing import clickable, open_row
from nnviz.basics.arrays import Indices, Vector
from nnviz.basics.wording import number
from nnviz.charts.pictures import gallery_chart, row_pixels
from nnviz.inside.pictures import row_picture

ACROSS = 6
MOST_COLUMNS = 12


class Listing(NamedTuple):
    title: str
    rows: Indices
    total: int  # listed or not
    measure: str
    values: Vector | Indices  # the measure, for each listed row


def show_rows(page: Page, listing: Listing, height: int) -> None:
    if not len(listing.rows):
        st.info("No row has a value in this bar.")
    elif row_picture(page.run, page.run.data.numbers[0]) is None:
        _table(page, listing, height)
    else:
        _gallery(page, listing, height)


def _note(shown: int, total: int, action: str) -> str:
    return f"The first {shown}. {action}" if shown < total else action


def _gallery(page: Page, listing: Listing, height: int) -> None:
    data = page.run.data
    rows = listing.rows[: ACROSS * (height // 70)]
    pictures = (row_picture(page.run, data.numbers[row]) for row in rows)
    captions = []
    for row, value in zip(rows, listing.values, strict=False):
        code = data.labels.codes[row] if data.labels else -1
        label = f", class {data.classes[code]}" if code >= 0 else ""
        captions.append(f"Row {row + 1}{label}, {listing.measure}: {number(value)}")
    note = _note(len(rows), listing.total, "Click one to follow it.")
    pixels = [row_pixels(picture) for picture in pictures if picture is not None]
    clickable(
        gallery_chart(pixels, rows, captions, listing.title, note, height, ACROSS),
        "gallery",
        lambda point: open_row(page.state, point["customdata"]),
    )


def _table(page: Page, listing: Listing, height: int) -> None:
    data, rows = page.run.data, listing.rows
    features = [c.name for c in data.columns if c.role in ("number", "category")][:MOST_COLUMNS]
    table = data.cells([*data.names("label"), *data.identifiers[:2], *features], rows)
    measure = f"{listing.measure} (nnviz)" if listing.measure in table else listing.measure
    table.insert(0, measure, listing.values, allow_duplicates=False)
    key = f"rows:{hash((page.key, listing.title, rows.tobytes()))}"

    def follow() -> None:
        for position, _ in st.session_state[key]["selection"]["cells"]:
            open_row(page.state, int(rows[position]) + 1)

    note = _note(len(rows), listing.total, "Click one to follow it.")
    st.markdown(f"**{literal(listing.title)}**  \n:small[:gray[{note}]]")
    st.dataframe(
        table.set_axis(rows + 1).rename_axis("row" if "row" not in table else None),
        height=min(height - 30, 28 * len(rows) + 38),
        row_height=28,
        column_config={measure: st.column_config.NumberColumn(format="%.4g")},
        key=key,
        on_select=follow,
        selection_mode="single-cell",
        alt=listing.title,
    )
