"""Choosing a layer, a unit or a row: by a control, or by a click on a chart."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.state import State
from nnviz.app.widgets import bound, chart
from nnviz.charts.style import Figure
from nnviz.inside.follow import Neuron
from nnviz.inside.naming import layer_name

Point = dict[str, Any]
WHOLE_HISTOGRAM = {"bar": None, "zoom": None}  # these belong to the histogram they were set on


def chosen_neuron(page: Page, layers: int) -> Neuron:
    """The link's layer and unit, brought within the first `layers` layers."""
    layer = page.state.number("layer", 1, 1, layers) - 1
    units = page.run.network.layers[layer].units
    return Neuron(layer, page.state.number("unit", 1, 1, units) - 1)


def choose_neuron(state: State, neuron: Neuron) -> None:
    state.change({"layer": neuron.layer + 1, "unit": neuron.unit + 1, **WHOLE_HISTOGRAM})


def open_row(state: State, row: int) -> None:
    """`row` is counted from 1."""
    state.change({"page": "row", "row": row})


def layer_control(page: Page, neuron: Neuron, layers: int) -> None:
    names = [layer_name(page.run.network, layer) for layer in range(layers)]

    def choose(name: str) -> None:
        choose_neuron(page.state, Neuron(names.index(name), 0))

    st.selectbox(
        "Layer",
        names,
        label_visibility="collapsed",
        width=135,
        **bound(page.state, "layer", names[neuron.layer], choose),
    )


def unit_control(page: Page, neuron: Neuron) -> None:
    def choose(unit: int) -> None:
        choose_neuron(page.state, Neuron(neuron.layer, unit - 1))

    units = page.run.network.layers[neuron.layer].units
    counter(page.state, "unit", neuron.unit + 1, units, choose)


def counter(state: State, name: str, value: int, most: int, choose: Callable[[int], None]) -> None:
    """A number from 1 to `most`, with its label beside it to save a line."""
    with st.container(horizontal=True, vertical_alignment="center", width="content", gap="xsmall"):
        st.text(name.capitalize(), width="content")
        st.number_input(
            name.capitalize(),
            min_value=1,
            max_value=most,
            label_visibility="collapsed",
            width=135,
            **bound(state, name, value, choose),
        )


def clickable(figure: Figure, key: str, on_click: Callable[[Point], object]) -> None:
    def clicked() -> None:
        if points := st.session_state[key]["selection"]["points"]:
            on_click(points[0])

    chart(figure, key, on_select=clicked, selection_mode="points")
