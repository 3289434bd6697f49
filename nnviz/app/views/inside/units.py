"""Every unit of a layer, and a close-up of one."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nnviz.app.page import Page
from nnviz.app.views.choosing import choose_neuron, clickable, unit_control
from nnviz.app.views.inside.histogram import HEIGHT, axis_title, one_unit
from nnviz.app.widgets import bound, chart, download_table, fold
from nnviz.basics.arrays import Indices
from nnviz.basics.wording import count, number, percent
from nnviz.charts.pictures import picture_chart, signed_pixels
from nnviz.charts.signed import signed_bars
from nnviz.charts.style import Figure
from nnviz.charts.units import ranges_chart
from nnviz.inside.follow import Neuron
from nnviz.inside.naming import layer_name, unit_name
from nnviz.inside.pictures import input_picture
from nnviz.inside.units import ORDERS, SATURATED, Units, units_of
from nnviz.measure.profile import Stage
from nnviz.probe import Probe

if TYPE_CHECKING:
    import pandas as pd

MOST_NAMED = 10
MOST_LISTED = 1_000


def show(page: Page, neuron: Neuron, stage: Stage, toolbar: DeltaGenerator) -> None:
    run, state = page.run, page.state
    units = units_of(run, neuron.layer, stage)
    order = state.get("order") if state.get("order") in ORDERS else "number"
    with toolbar:
        unit_control(page, neuron)
        st.selectbox(
            "Order of the units",
            list(ORDERS),
            format_func=ORDERS.__getitem__,
            label_visibility="collapsed",
            width=175,
            **bound(state, "order", order),
        )
    st.markdown(_health(units))
    title = f"{layer_name(run.network, neuron.layer)} · {count(units.values.units, 'unit')}"
    axis = axis_title(page, neuron.layer, stage)
    clickable(
        ranges_chart(units, units.ordered(order), neuron.unit, title, axis),
        "units",
        lambda point: choose_neuron(state, Neuron(neuron.layer, point["customdata"][0] - 1)),
    )
    left, middle, right = st.columns([4, 3, 4])
    one_unit(page, neuron, stage, units, left, right)
    with middle:
        chart(_weights(run, neuron), "weights")
    with fold("Every unit’s figures", "units") as figures:
        if figures.open:
            _figures(units, units.ordered(order))


def _health(units: Units) -> str:
    kinds = {
        "dead, with the same output for every row": units.dead,
        f"saturated for at least {percent(SATURATED)} of rows": units.saturated,
    }
    sentences = []
    for kind, marked in kinds.items():
        if len(found := np.flatnonzero(marked) + 1):
            names = ", ".join(map(str, found[:MOST_NAMED]))
            more = f" and {len(found) - MOST_NAMED:,} more" if len(found) > MOST_NAMED else ""
            verb, noun = ("is", "unit") if len(found) == 1 else ("are", "units")
            sentences.append(
                f"**{count(len(found), 'unit')}** {verb} {kind}: {noun} {names}{more}."
            )
    return " ".join(sentences) or "No unit is dead, and none is saturated for nearly every row."


def _weights(run: Probe, neuron: Neuron) -> Figure:
    layer = run.network.layers[neuron.layer]
    weights = layer.weights[:, neuron.unit].astype(np.float64)
    bias = f"Bias {number(layer.biases[neuron.unit])}"
    if neuron.layer == 0 and (picture := input_picture(run, weights)) is not None:
        note = f"{bias} · blue above 0, amber below"
        return picture_chart(signed_pixels(picture), "Its weights", note, HEIGHT)
    names = [unit_name(run.model, neuron.layer - 1, source) for source in range(len(weights))]
    return signed_bars(names, weights, "Its weights", bias, HEIGHT)


def _figures(units: Units, order: Indices) -> None:
    if len(order) > MOST_LISTED:
        st.caption(f"The first {MOST_LISTED:,} in this order are here; all are in the download.")
    size = st.column_config.NumberColumn(format="%.3g")
    share = st.column_config.ProgressColumn(min_value=0, max_value=1, format="percent")
    st.dataframe(
        _table(units, order[:MOST_LISTED]),
        hide_index=True,
        column_config={
            **dict.fromkeys(["lowest", "highest", "mean", "std"], size),
            **dict.fromkeys(["active (z > 0)", "saturated"], share),
        },
        alt="Each unit's range, spread, and share of rows for which it is active or saturated",
    )
    download_table("All units (CSV)", "units.csv", lambda: _table(units, order))


def _table(units: Units, order: Indices) -> "pd.DataFrame":
    import pandas as pd

    stats = units.values
    return pd.DataFrame(
        {
            "unit": order + 1,
            "status": [units.status(unit) for unit in order],
            "lowest": stats.unit_low[order],
            "highest": stats.unit_high[order],
            "mean": stats.unit_mean[order],
            "std": stats.unit_std[order],
            "active (z > 0)": units.active[order],
            "saturated": units.saturation[order],
        }
    )
