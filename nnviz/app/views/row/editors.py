"""Typing a row's values, and a network's weights, by hand."""

from dataclasses import dataclass, field, replace
from functools import partial

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.state import Kept, State
from nnviz.app.text import literal
from nnviz.app.views.choosing import chosen_neuron
from nnviz.app.widgets import bound
from nnviz.errors import InputError
from nnviz.inside.cells import Cell, Cells
from nnviz.inside.editing import edited
from nnviz.inside.follow import Neuron
from nnviz.inside.naming import neuron_title, unit_name, weight_name

FIELDS = 24  # on show at once
MOST_WEIGHTS = 64  # into one neuron


@dataclass
class Edits:
    """Kept out of the link, since typed values are the visitor's data."""

    row: tuple[str, int] | None = None  # the table's digest, and the row that was typed over
    cells: dict[str, Cell] = field(default_factory=dict)
    originals: dict[str, Kept | None] = field(default_factory=dict)  # by the edited network's id


def _edits() -> Edits:
    edits: Edits = st.session_state.setdefault("row edits", Edits())
    return edits


def typed_cells(page: Page, row: int) -> dict[str, Cell]:
    edits = _edits()
    if edits.row != (page.run.data.digest, row):
        edits.row, edits.cells = (page.run.data.digest, row), {}
    used = set(page.run.model.preprocessor.sources) if edits.cells else set()
    return {column: cell for column, cell in edits.cells.items() if column in used}


def ways_back(page: Page, cells: Cells) -> None:
    state, edits = page.state, _edits()
    undo = partial(st.button, icon=":material/undo:", type="tertiary")
    if cells.typed:
        undo("Back to the file’s values", on_click=edits.cells.clear)
    if state.active and state.active.id in edits.originals:
        original = edits.originals[state.active.id]
        undo("Back to the original weights", on_click=_restore, args=(state, original))


def _restore(state: State, original: Kept | None) -> None:
    if original is None:
        state.active = None
        return
    if original not in state.shelf:
        state.shelf.append(original)
    state.restore(original)


def _page_of(name: str, fields: int) -> slice:
    pages = -(-fields // FIELDS)
    shown = st.pagination(pages, key=f"{name}:{pages}") if pages > 1 else 1
    return slice((shown - 1) * FIELDS, shown * FIELDS)


def value_editor(page: Page, cells: Cells) -> None:
    columns = list(dict.fromkeys(cells.preprocessor.sources))
    choices = {hot.column: hot.values for hot in cells.preprocessor.one_hots}
    with st.container(border=True, key="values"):
        shown = columns[_page_of("values", len(columns))]
        with st.grid(8, min_column_width=105, gap="xsmall", vertical_alignment="bottom"):
            for column in shown:
                cell = cells[column]
                link = bound(page.state, f"cell:{column}", cell, partial(_type, cells, column))
                label = literal(column)
                if column in choices:
                    known = dict.fromkeys([*choices[column], cells.in_file(column), cell])
                    options = [value for value in known if value is not None]
                    st.selectbox(label, options, index=None, placeholder="gap", **link)
                else:
                    st.number_input(
                        label, value=None, step=1.0, format="%g", placeholder="gap", **link
                    )


def _type(cells: Cells, column: str, cell: Cell) -> None:
    typed = _edits().cells
    typed[column] = cell
    if cell == cells.in_file(column):
        del typed[column]


def weight_editor(page: Page) -> None:
    """Every weight of a tiny network. Otherwise, those of the chosen neuron."""
    network = page.run.network
    with st.container(border=True):
        if sum(layer.weights.size + layer.units for layer in network.layers) <= FIELDS:
            neurons = [
                Neuron(index, unit)
                for index, layer in enumerate(network.layers)
                for unit in range(layer.units)
            ]
        else:
            neurons = [chosen_neuron(page, len(network.layers))]
            title = neuron_title(page.run.model, neurons[0])
            if (inputs := network.sizes[neurons[0].layer]) > MOST_WEIGHTS:
                st.caption(
                    literal(
                        f"Neuron {title} has {inputs:,} weights, and up to {MOST_WEIGHTS} can be "
                        "edited by hand. Choose a neuron with fewer, or a smaller network."
                    )
                )
                return
            st.caption(literal(f"The weights into {title}. Choose another neuron under Network."))
        fields = [(n, source) for n in neurons for source in range(network.sizes[n.layer])]
        fields.sort(key=lambda one: (one[0].layer, one[1]))  # the order of w1, w2, ...
        every = [*fields, *((neuron, None) for neuron in neurons)]
        shown = every[_page_of("weights", len(every))]
        with st.grid(8, min_column_width=105, gap="xsmall", vertical_alignment="bottom"):
            for neuron, source in shown:
                _weight_field(page, neuron, source)


def _weight_field(page: Page, neuron: Neuron, source: int | None) -> None:
    model = page.run.model
    layer, target = model.network.layers[neuron.layer], unit_name(model, *neuron)
    if source is None:
        label, value = f"bias of {target}", layer.biases[neuron.unit]
    else:
        label = f"{unit_name(model, neuron.layer - 1, source)} → {target}"
        name = weight_name(model.network, neuron, source)
        label, value = f"{name}: {label}" if name else label, layer.weights[source, neuron.unit]
    key = f"weight:{neuron.layer}:{neuron.unit}:{source}"
    link = bound(page.state, key, float(str(value)), partial(_edit, page, neuron, source))
    st.number_input(literal(label), step=0.1, format="%.5g", **link)


def _edit(page: Page, neuron: Neuron, source: int | None, value: float) -> None:
    state, originals = page.state, _edits().originals
    current = state.active
    run = current.run if current else page.run  # two edits can arrive in one rerun
    try:
        network = edited(run.network, neuron, source, value)
    except InputError as error:
        state.notices.append(str(error))
        return
    again = current if current and current.id in originals else None
    original = originals.pop(again.id) if again else current
    if original in state.shelf:  # to the back of the queue, so that a full shelf keeps it
        state.shelf.sort(key=lambda kept: kept is original)
    title = f"{original.title}, edited" if original else "edited by hand"
    run = replace(run, model=replace(run.model, network=network), history=None)
    originals[state.keep(run, title, replacing=again).id] = original
