"""The Inside page: one layer unit by unit, the rows behind its histogram, and a map of them."""

from typing import cast

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.choosing import WHOLE_HISTOGRAM, chosen_neuron, layer_control
from nnviz.app.views.inside import histogram, maps, units
from nnviz.app.widgets import switch
from nnviz.inside.naming import is_output, layer_name
from nnviz.inside.units import sound_layers
from nnviz.measure.profile import Stage

LOOKS = {"units": "Units", "histogram": "Whole layer", "map": "Map of the rows"}
STAGES = {"a": "After activation (a)", "z": "Before (z)"}


def show(page: Page) -> None:
    network, layers = page.run.network, sound_layers(page.run)
    if layers < len(network.layers):
        st.warning(
            f"{layer_name(network, layers)} overflows float32, so nothing from there on is shown. "
            "Use smaller weights, or scale the inputs."
        )
    if not layers:
        return
    neuron = chosen_neuron(page, layers)
    toolbar = st.container(horizontal=True, vertical_alignment="center")
    with toolbar:
        layer_control(page, neuron, layers)
        look = _switch(page, "look", "View", LOOKS)
        stage: Stage = "z"
        if look != "map" and not is_output(network, neuron.layer):
            stage = cast(Stage, _switch(page, "stage", "Values to show", STAGES))
    if look == "units":
        units.show(page, neuron, stage, toolbar)
    elif look == "histogram":
        histogram.whole_layer(page, neuron.layer, stage)
    else:
        maps.show(page, neuron.layer, layers)


def _switch(page: Page, name: str, label: str, options: dict[str, str]) -> str:
    """A switch that leads to another histogram, and so lets go of the bar and the zoom."""
    state = page.state
    return switch(
        state,
        name,
        label,
        options,
        on_change=lambda new: state.change({name: new, **WHOLE_HISTOGRAM}),
    )
