"""Controls bound to the link's parameters, and the standard ways to show a result."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import plotly.graph_objects as go
import streamlit as st

from nnviz.app.state import State
from nnviz.basics.options import suggest
from nnviz.basics.spreadsheet import to_csv
from nnviz.charts.layers import group_colour
from nnviz.charts.style import CONFIG, Figure, alt_text
from nnviz.measure.histogram import Histogram
from nnviz.results.groups import Group
from nnviz.results.tables import counts_table
from nnviz.settings import CHOICES, Settings
from nnviz.sharing.params import READING

if TYPE_CHECKING:
    import pandas as pd

DOWNLOAD_PASSES = 5  # about what a download costs, in passes over the rows


def bound(
    state: State, name: str, value: Any, on_change: Callable[[Any], object] | None = None
) -> dict[str, Any]:
    """Keywords that make any widget show `value`, and write a change to the parameter `name`."""
    key = f"control:{name}"
    if name in READING and state.get("file"):
        # Replacing a file takes two reruns, and the second still carries the old file's choices.
        key += f":{state.get('file')}"
    # On every rerun: one that is cut short may never reach the browser, whose stale value would
    # then come back as if it had been chosen.
    st.session_state[key] = value
    write = on_change or (lambda new: state.change({name: new}))

    def changed() -> None:
        nonlocal value
        # A control that has just left the page is reported as changed, to the value that it had.
        if st.session_state[key] != value:
            write(value := st.session_state[key])

    return {"key": key, "on_change": changed}


def described(name: str) -> dict[str, Any]:
    """A setting's label and help."""
    field = Settings.model_fields[name]
    return {"label": field.title, "help": field.description}


def setting_choice(state: State, name: str, show: Callable[[str], str] = str) -> None:
    value = getattr(state.settings, name)
    st.selectbox(
        **described(name),
        options=list(CHOICES[name]),
        format_func=show,
        **bound(state, name, value),
    )


def setting_text(state: State, name: str, on_change: Callable[[Any], object] | None = None) -> None:
    """For numbers too: Settings does the checking, and 1e-4 can be typed as it is."""
    text = state.rejected[name][0] if name in state.rejected else state.settings.text_of(name)
    st.text_input(**described(name), **bound(state, name, text, on_change))


def switch(
    state: State,
    name: str,
    label: str,
    options: Mapping[str, str],
    help: str = "",
    on_change: Callable[[Any], object] | None = None,
) -> str:
    """A view option with a few values, each with its label. The first is the default."""
    value = state.get(name) if state.get(name) in options else next(iter(options))
    if state.get(name, value) != value:
        state.complain(name, f"it is {state.get(name)[:60]!r}. {suggest(state.get(name), options)}")
    st.segmented_control(
        label,
        list(options),
        format_func=options.__getitem__,
        required=True,
        wrap=True,
        help=help or None,
        label_visibility="collapsed",
        **bound(state, name, value, on_change),
    )
    return value


class _Finished(go.Figure):  # type: ignore[misc]
    """Streamlit rebuilds a dict as Plotly's objects to check it, which outlasts a whole run.

    The tests make that check instead.
    """

    def __init__(self, figure: Figure) -> None:
        self._figure = figure

    def to_dict(self) -> Figure:
        # Streamlit's theme is laid over the template, so there must be one.
        return {**self._figure, "layout": {"template": {"layout": {}}, **self._figure["layout"]}}


def chart(figure: Figure, key: str, **options: Any) -> Any:
    """Show a figure from nnviz.charts. Its camera button saves it as an image."""
    return st.plotly_chart(
        _Finished(figure), key=key, config=CONFIG, alt=alt_text(figure), **options
    )


def chart_grid(figures: Sequence[Figure], key: str, columns: int) -> None:
    """Side by side on a laptop, one under another on a phone."""
    with st.grid(max(columns, 1), min_column_width=190, gap="small"):
        for index, figure in enumerate(figures):
            chart(figure, f"{key}:{index}")


def class_key(groups: Sequence[Group]) -> None:
    """One legend for a row of charts."""
    keys = (
        f'<span class="key"><b style="color:{group_colour(g)}">●</b> {html.escape(g.name)}</span>'
        for g in groups
    )
    if groups:
        st.html(f"<small>True class: {' '.join(keys)}</small>", width="content")


def fold(label: str, key: str) -> Any:
    """An expander whose `.open` says whether to do the work inside it."""
    return st.expander(label, key=f"fold:{key}", on_change="rerun")


def download(label: str, file_name: str, make: Callable[[], bytes | str], **options: Any) -> None:
    """`make` runs only on a click, on another thread, where it cannot use Streamlit."""
    state: State = st.session_state["state"]
    host, work = state.host, DOWNLOAD_PASSES * state.pass_work

    def in_turn() -> bytes | str:
        with host.quiet_turn(work):
            return make()

    st.download_button(
        label, in_turn, file_name, on_click="ignore", icon=":material/download:", **options
    )


def download_counts(
    file_name: str, make: Callable[[], dict[str, Histogram]], **options: Any
) -> None:
    download_table("Counts (CSV)", file_name, lambda: counts_table(make()), **options)


def download_table(
    label: str, file_name: str, make: Callable[[], "pd.DataFrame"], **options: Any
) -> None:
    download(label, file_name, lambda: to_csv(make()), mime="text/csv", **options)
