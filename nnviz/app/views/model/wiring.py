"""The network on show: what feeds each input, what each output means, and its files."""

from functools import partial

import numpy as np
import streamlit as st

from nnviz.app.page import Page
from nnviz.app.text import literal
from nnviz.app.widgets import download
from nnviz.basics.wording import count, number
from nnviz.formats.export import export_model
from nnviz.probe import Probe
from nnviz.results.notes import data_notes
from nnviz.results.tables import ORIGINS

FILES = {
    "model.safetensors": (
        "safetensors",
        "Opens again in nnviz exactly, on any table with these columns.",
    ),
    "model.onnx": ("ONNX", "Runs anywhere. It takes encoded features and scales them itself."),
    "model.py": ("NumPy script", "One file with the weights, from a CSV to probabilities."),
    "model_torch.py": ("PyTorch script", "The same, as an nn.Sequential."),
}
MOST_LISTED = 2_000


def downloads(page: Page) -> None:
    st.markdown(f"**Take this one away** ({ORIGINS[page.run.network.origin]})")
    for name, (label, about) in FILES.items():
        with st.container(gap="xxsmall"):
            download(label, name, partial(export_model, page.run, name), width="stretch")
            st.caption(about)


def wiring(run: Probe) -> None:
    inputs, outputs = st.columns([5, 2])
    with inputs:
        st.markdown("**Which column feeds which input**")
        st.dataframe(_inputs(run), hide_index=True, alt="The column behind each input")
        if run.network.sizes[0] > MOST_LISTED:
            st.caption(f"The first {MOST_LISTED:,} of {run.network.sizes[0]:,}.")
    with outputs:
        st.markdown("**Which output is which class**")
        classes = run.model.classes[-run.network.sizes[-1] :]
        table = {"output": range(1, len(classes) + 1), "class": classes}
        st.dataframe(
            {k: list(v) for k, v in table.items()}, hide_index=True, alt="Each output's class"
        )
        if len(classes) == 1:
            st.caption(literal(f"The class {run.model.classes[0]!r} gets the rest."))
        if run.held_out is not None:
            st.caption(f"{count(int(run.held_out.sum()), 'row')} of {run.data.rows:,} held out.")
    if run.model.notes:
        st.markdown("\n".join(f"- {literal(note)}" for note in data_notes(run)))


def _inputs(run: Probe) -> dict[str, list[object]]:
    preprocessor = run.model.preprocessor
    places = np.array(preprocessor.order or range(preprocessor.width))[:MOST_LISTED]
    return {
        "input": list(range(1, len(places) + 1)),
        "column": list(preprocessor.names[:MOST_LISTED]),
        "minus": list(map(number, preprocessor.offset[places])),
        "divided by": list(map(number, preprocessor.spread[places])),
        "in row 1": list(map(number, run.inputs(slice(0, 1))[0, :MOST_LISTED].tolist())),
    }
