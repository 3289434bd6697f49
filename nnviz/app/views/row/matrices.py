"""Each layer as a product of matrices, with their shapes, in either notation."""

import re

import streamlit as st

from nnviz.app.page import Page
from nnviz.app.views.row.steps import layers_on_show
from nnviz.app.widgets import switch
from nnviz.basics.arrays import Matrix
from nnviz.inside.follow import Journey, Neuron
from nnviz.inside.naming import digits, is_output, layer_name

NOTATIONS = {"rows": "Z = X W + b", "columns": "z = W x + b"}
EXPLANATIONS = {
    "rows": "Each example is a row, and W has a column for each unit: (in, out).",
    "columns": "The example is a column, and W has a row for each unit: (out, in).",
}
MOST_LINES, MOST_ACROSS = 5, 3


def _options(page: Page) -> dict[str, str]:
    """The default comes first. It follows the recipe that drew the weights."""
    by_columns = page.run.settings.init == "scratch-sigmoid"
    return dict(reversed(NOTATIONS.items())) if by_columns else NOTATIONS


def notation(page: Page) -> str:
    chosen = page.state.get("notation")
    return chosen if chosen in NOTATIONS else next(iter(_options(page)))


def show(page: Page, journey: Journey, neuron: Neuron) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        layers = layers_on_show(page, journey, neuron)
        chosen = switch(page.state, "notation", "Notation", _options(page))
        st.caption(EXPLANATIONS[chosen], width="content")
    with st.container(key="matrices"):
        for layer in layers:
            st.markdown(f"**{layer_name(journey.network, layer)}**")
            with st.container(horizontal=True, vertical_alignment="center"):
                for formula in formulas(journey, layer, by_columns=chosen == "columns"):
                    st.latex(formula, width="content")


def formulas(journey: Journey, index: int, by_columns: bool) -> list[str]:
    """The sum, then what the activation makes of it."""
    layer, step = journey.network.layers[index], journey.steps[index]

    def named(name: str, values: Matrix) -> str:
        if by_columns:
            return _matrix(name, values.T)
        return _matrix(name if name == "b" else name.capitalize(), values)

    x, weights = named("x", step.x), named("W", layer.weights)
    total = f"{weights} {x}" if by_columns else f"{x} {weights}"
    total += f" + {named('b', layer.biases[None])}"
    if layer.norm:
        total = rf"\text{{{layer.norm.kind} norm}}\left({total}\right)"
    parts = [total, f"= {named('z', step.z)}"]
    if not is_output(journey.network, index):
        return [*parts, rf"\xrightarrow{{\text{{{layer.activation.name}}}}} {named('a', step.a)}"]
    chances = journey.probabilities[None, -layer.units :]
    return [*parts, rf"\xrightarrow{{\text{{{journey.network.head.name}}}}} {named('p', chances)}"]


def _matrix(name: str, values: Matrix) -> str:
    height, width = values.shape
    lines = [
        " & ".join(_entry(values, i, j) for j in _places(width, MOST_ACROSS))
        for i in _places(height, MOST_LINES)
    ]
    body = r" \\ ".join(lines)
    shape = rf"{name}\ ({height} \times {width})"
    return rf"\underset{{\textstyle {shape}}}{{\begin{{bmatrix}} {body} \end{{bmatrix}}}}"


def _places(length: int, most: int) -> list[int | None]:
    """None stands for the part that is left out."""
    return list(range(length)) if length <= most + 1 else [*range(most - 1), None, length - 1]


def _entry(values: Matrix, i: int | None, j: int | None) -> str:
    if i is None or j is None:
        return r"\ddots" if i is j else r"\vdots" if i is None else r"\cdots"
    return re.sub("e(.+)", r"{\\cdot}10^{\1}", digits(values[i, j]).replace("−", "-"))
