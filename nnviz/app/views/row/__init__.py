"""The Row page: one row's numbers at every step, from its cells to its class."""

import secrets
from importlib.resources import files

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.text import literal
from nnviz.app.views.choosing import (
    Point,
    choose_neuron,
    chosen_neuron,
    clickable,
    counter,
    layer_control,
    unit_control,
)
from nnviz.app.views.row import editors, matrices, steps, why, working
from nnviz.app.widgets import bound, switch
from nnviz.charts.diagram import clicked_neuron, diagram
from nnviz.inside.cells import Cells
from nnviz.inside.follow import Journey, Neuron, follow
from nnviz.inside.naming import digits, layer_name
from nnviz.inside.pictures import row_picture

VIEWS = {
    "network": "Network",
    "steps": "Step by step",
    "matrices": "Matrices",
    "why": "Why this class",
}
EDITORS = {"values": "Edit values", "weights": "Edit weights"}
STYLE = f"<style>{(files(__name__) / 'row.css').read_text('utf-8')}</style>"


def show(page: Page) -> None:
    run, state = page.run, page.state
    row = state.number("row", 1, 1, run.data.rows) - 1
    cells = Cells(run, row, editors.typed_cells(page, row))
    journey = follow(run.network, cells.inputs())
    st.html(STYLE)
    view, editor = _toolbar(page, row)
    _verdict(page, cells, journey)
    if editor == "values":
        editors.value_editor(page, cells)
    elif editor == "weights":
        editors.weight_editor(page)
    if not journey.steps:
        return
    neuron = chosen_neuron(page, len(journey.steps))
    if view == "network":
        _network(page, cells, journey, neuron)
    elif view == "steps":
        steps.show(page, cells, journey, neuron)
    elif view == "matrices":
        matrices.show(page, journey, neuron)
    elif journey.complete:
        why.show(page, cells, journey)


def _toolbar(page: Page, row: int) -> tuple[str, str | None]:
    state, rows = page.state, page.run.data.rows
    with st.container(horizontal=True, vertical_alignment="center"):
        if rows > 1:
            counter(state, "row", row + 1, rows, lambda new: state.change({"row": new}))
            st.button(
                "Random",
                icon=":material/shuffle:",
                help="Go to a row picked at random.",
                on_click=lambda: state.change({"row": secrets.randbelow(rows) + 1}),
            )
        view = switch(state, "view", "View", VIEWS)
        editor = state.get("edit") if state.get("edit") in EDITORS else None
        st.pills(
            "Edit",
            list(EDITORS),
            format_func=EDITORS.__getitem__,
            label_visibility="collapsed",
            **bound(state, "edit", editor),
        )
    return view, editor


def _verdict(page: Page, cells: Cells, journey: Journey) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        if journey.complete:
            st.markdown(literal(_outcome(cells, journey)), width="content")
        else:
            st.warning(_overflow(journey))
        editors.ways_back(page, cells)


def _outcome(cells: Cells, journey: Journey) -> str:
    run, row = cells.probe, cells.row
    classes = run.model.classes
    subject = f"Row {row + 1:,}" + (" with your values" if cells.typed else "")
    noun = "score" if working.gives_scores(run.model) else "probability"
    chance = digits(journey.probabilities[journey.winner], 4)
    words = [f"{subject} goes to class {classes[journey.winner]}, with {noun} {chance}."]
    if (journey.probabilities == journey.probabilities.max()).sum() > 1:
        words.append("Another class is level with it.")
    if run.data.labels and run.labels is not None and not cells.typed:
        code = run.data.labels.codes[row]
        words += [f"Its true class is {run.data.classes[code]}."] if code >= 0 else []
    if run.held_out is not None and not cells.typed:
        words.append("It was held out." if run.held_out[row] else "It was a training row.")
    elif run.network.origin == "drawn":
        words.append("The weights are random, so this is no prediction.")
    return " ".join(words)


def _overflow(journey: Journey) -> str:
    if not np.isfinite(journey.x).all():
        return "A value in this row is too large for float32. Change it, or choose a scaling."
    where = layer_name(journey.network, len(journey.steps)).lower()
    return (
        f"This row overflows float32 in {where.replace('output', 'the output')}, so it has no "
        "class and nothing from there on is shown. Use smaller weights, or scale the inputs."
    )


def _network(page: Page, cells: Cells, journey: Journey, neuron: Neuron) -> None:
    run = page.run
    figure = diagram(run.model, journey, neuron, row_picture(run, cells.numbers()[0]))

    def choose(point: Point) -> None:
        if clicked := clicked_neuron(figure, point):
            choose_neuron(page.state, clicked)

    left, right = st.columns([3, 2], gap="medium")
    with left:
        clickable(figure, "diagram", choose)
        if journey.complete:
            st.html(working.output_working(run.model, journey))
    with right:
        with st.container(horizontal=True, vertical_alignment="center"):
            layer_control(page, neuron, len(journey.steps))
            unit_control(page, neuron)
        st.html(working.neuron_working(run.model, journey, neuron, matrices.notation(page)))
