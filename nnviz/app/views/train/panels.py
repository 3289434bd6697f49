"""The decision map and the timeline, with the controls that choose what they show."""

from typing import NamedTuple, cast

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.widgets import bound, switch
from nnviz.basics.arrays import evenly_spaced
from nnviz.charts.boundary import boundary_chart, unit_maps_chart
from nnviz.charts.style import Figure
from nnviz.charts.timeline import (
    Quantity,
    bands,
    health_charts,
    is_too_narrow,
    layer_name,
    moment,
    ridgeline,
)
from nnviz.training.boundary import Plane, telling_columns
from nnviz.training.history import History
from nnviz.training.trainer import Trainer

QUANTITIES = {"activations": "Activations", "gradients": "Gradients"}
FORMS = {"ridges": "Ridges", "bands": "Bands"}
MOST_LAYERS = 4
MOST_COLUMNS = 1_000


class View(NamedTuple):
    frame: int
    quantity: Quantity
    form: str
    layers: list[int]
    plane: Plane | None


def view_controls(page: Page, trainer: Trainer, history: History, live: bool) -> View:
    state = page.state
    with st.container(horizontal=True, vertical_alignment="center", gap="medium"):
        quantity = cast(Quantity, switch(state, "watch", "What to show", QUANTITIES))
        form = switch(state, "form", "Form of the charts", FORMS)
        layers = _layers(len(page.run.network.layers))
        frame = _frame(history, live)
        return View(frame, quantity, form, layers, _plane(page, trainer))


def map_charts(
    trainer: Trainer, history: History, chosen: int, view: View
) -> tuple[list[Figure], list[Figure]]:
    """The decision map, and the first layer's own maps: one of each, or none."""
    plane, start = view.plane, trainer.start
    if plane is None or start.labels is None or not history.frames:
        return [], []
    frame = history.frames[chosen]
    earlier = trainer.replay.get(frame.step) if chosen < len(history.frames) - 1 else None
    answers = plane.answers(earlier or trainer.checkpoint.network)
    when = moment(frame) if earlier else "now"
    chart = boundary_chart(plane, answers, start.model.classes, start.labels[plane.rows], when)
    return [chart], [] if answers.units is None else [unit_maps_chart(answers.units)]


def layer_charts(
    trainer: Trainer, history: History, chosen: int, view: View
) -> dict[str, list[Figure]]:
    """Rows of charts, by name."""
    if not (frames := history.frames):
        return {}

    def chart(layer: int) -> Figure:
        banded = view.form == "bands" or is_too_narrow(frames, layer, view.quantity)
        draw = bands if banded and len(frames) > 1 else ridgeline
        return draw(frames, chosen, layer, view.quantity)

    rows = {"layers": [chart(layer) for layer in view.layers]}
    if len(frames) > 1:
        saturates = any(layer.activation.saturates for layer in trainer.start.network.hidden)
        rows["health"] = health_charts(frames, chosen, saturates)
    return rows


def _layers(layers: int) -> list[int]:
    """All of a shallow network's layers; of a deep one, a few that the user can change."""
    spaced = evenly_spaced(layers, MOST_LAYERS)
    if layers <= MOST_LAYERS:
        return spaced
    with st.popover("Layers"):
        chosen = st.multiselect(
            "Layers to show",
            range(layers),
            spaced,
            format_func=lambda layer: layer_name(layer, layers),
            max_selections=MOST_LAYERS,
            key=f"layers:{layers}",
        )
    return sorted(chosen or spaced)


def _frame(history: History, live: bool) -> int:
    frames = history.frames
    if live or len(frames) < 2:
        st.space("stretch")
        return len(frames) - 1
    names = [moment(frame) for frame in frames]
    return st.select_slider(
        "Moment of training",
        range(len(frames)),
        len(frames) - 1,
        format_func=lambda i: (
            names[i] if names.count(names[i]) == 1 else f"update {frames[i].step:,}"
        ),
        label_visibility="collapsed",
        key=f"frame:{history.steps}",
    )


def _plane(page: Page, trainer: Trainer) -> Plane | None:
    state, start = page.state, trainer.start
    # The weights change as it trains, but the plane follows from the data and its scaling alone.
    model = (start.data.digest, start.settings, page.run.network.origin == "drawn" or page.key)

    names = state.host.cache.get(state.id, ("columns", model), lambda: telling_columns(start))
    if len(names) < 2:
        return None
    across = state.get("across") if state.get("across") in names else names[0]
    others = [name for name in names if name != across]
    up = state.get("up") if state.get("up") in others else others[0]
    if len(names) > 2:
        with st.popover("Map's columns"):
            for name, column, options in ("across", across, names), ("up", up, others):
                offered = list(dict.fromkeys([*options[:MOST_COLUMNS], column]))
                st.selectbox(name.capitalize(), offered, width=260, **bound(state, name, column))
    return state.host.cache.get(
        state.id, ("plane", model, across, up), lambda: Plane.through(start, (across, up))
    )
