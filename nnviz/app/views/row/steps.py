"""The whole pass as tables: cells to inputs, each layer's sums, and the probabilities."""

import math
from collections.abc import Callable

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.choosing import layer_control
from nnviz.app.views.row.sheet import Line, sheet
from nnviz.app.views.row.working import output_working
from nnviz.inside.cells import Cell, Cells
from nnviz.inside.follow import Journey, Neuron
from nnviz.inside.naming import FIGURES, digits, is_output, layer_name, unit_name
from nnviz.model import Model

LINES = 14
MOST_LAYERS = 4


def show(page: Page, cells: Cells, journey: Journey, neuron: Neuron) -> None:
    model = page.run.model
    layers = layers_on_show(page, journey, neuron)
    # The edges of a picture are blank, so start where the ink is.
    start = int(np.argmax(journey.x)) if page.run.data.image_shape else 0
    with st.grid(2, min_column_width=380, gap="medium"):
        _paged("inputs", len(journey.x), start, lambda part: _inputs(cells, journey, part))
        for layer in layers:
            _layer_table(model, journey, layer, neuron.unit if layer == neuron.layer else 0)
        if journey.complete:
            st.html(output_working(model, journey))


def layers_on_show(page: Page, journey: Journey, neuron: Neuron) -> list[int]:
    """Every layer if there are few. Otherwise one, and a control to choose it."""
    if len(journey.steps) <= MOST_LAYERS:
        return list(range(len(journey.steps)))
    layer_control(page, neuron, len(journey.steps))
    return [neuron.layer]


def cell_text(cell: Cell) -> str:
    return "(gap)" if cell is None else cell if isinstance(cell, str) else digits(cell, 15)


def _paged(name: str, lines: int, start: int, table: Callable[[range], str]) -> None:
    pages, first = -(-lines // LINES), start // LINES + 1
    with st.container():
        place = st.empty()
        shown = 1
        if pages > 1:
            shown = st.pagination(pages, default=first, key=f"steps:{name}:{pages}:{first}")
        place.html(table(range(lines)[(shown - 1) * LINES : shown * LINES]))


def _inputs(cells: Cells, journey: Journey, part: range) -> str:
    lines = []
    for position in part:
        cell, value, offset, spread = cells.scaling(position)
        # A column near 1.7e9 with a spread of 100 needs more figures in its offset.
        figures = FIGURES + int(math.log10(min(max(abs(offset / spread), 1), 1e10)))
        text = cell_text(cell)
        text += "" if isinstance(cell, float) else f" → {digits(value, figures)}"
        numbers = [digits(offset, figures), digits(spread), digits(journey.x[position])]
        lines.append(Line([cells.preprocessor.names[position], text, *numbers]))
    note = "x = (value − offset) / spread"
    heads = ["input", "value", "− offset", "÷ spread", "= x"]
    return sheet(f"Inputs, with scaling {cells.preprocessor.scaling}", note, heads, lines)


def _layer_table(model: Model, journey: Journey, index: int, start: int) -> None:
    layer, step = model.network.layers[index], journey.steps[index]
    output = is_output(model.network, index)
    columns = {"Σ weight × input": journey.weighted_sums(index), "+ bias": layer.biases}
    columns["normalised = z" if layer.norm else "= logit z" if output else "= z"] = step.z[0]
    if not output:
        columns[f"a = {layer.activation.name}(z)"] = step.a[0]
    note = "One logit for each output unit." if output else f"a = {layer.activation.formula}"

    def table(part: range) -> str:
        lines = (
            Line([unit_name(model, index, unit), *(digits(v[unit]) for v in columns.values())])
            for unit in part
        )
        return sheet(layer_name(model.network, index), note, ["unit", *columns], lines)

    _paged(f"layer {index}", layer.units, start, table)
