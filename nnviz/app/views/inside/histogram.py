"""A histogram, of one unit or a whole layer, that can be zoomed and that names its rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nnviz.app.page import Page
from nnviz.app.state import State
from nnviz.app.views.choosing import WHOLE_HISTOGRAM, clickable
from nnviz.app.views.inside.rows import Listing, show_rows
from nnviz.app.widgets import bound, class_key, download_counts
from nnviz.basics.arrays import Indices, Vector
from nnviz.basics.wording import count, mean_and_std, percent
from nnviz.charts.histograms import bars, hides_zeros, off_chart_share, shares
from nnviz.charts.style import Trace
from nnviz.charts.units import clickable_histogram, stacked_bars
from nnviz.inside.bars import Bar, around, can_zoom, rows_behind, unit_edges, zoom_edges
from nnviz.inside.follow import Neuron
from nnviz.inside.naming import class_of, digits, is_output, layer_name
from nnviz.inside.units import Units, highest, unit_values
from nnviz.measure.histogram import Histogram
from nnviz.measure.profile import Stage
from nnviz.net.activations import UNBOUNDED
from nnviz.results.binning import fixed_range, histogram_on, layer_histogram, layer_stats
from nnviz.results.groups import groups_of

HEIGHT = 280
MOST_ROWS = 200


@dataclass(frozen=True, eq=False)
class OnShow:
    """A histogram, with the bar that the link has chosen in it."""

    state: State
    histogram: Histogram

    @property
    def hides_zeros(self) -> bool:
        return hides_zeros(self.histogram.zeros / self.histogram.total)

    @property
    def index(self) -> int | None:
        chosen = self.state.number("bar", 0, 0, len(self.histogram.counts))
        return chosen - 1 if chosen else None

    @property
    def bar(self) -> Bar | None:
        if self.index is None:
            return None
        return Bar.at(self.histogram.edges, self.index, zeros=not self.hides_zeros)

    def draw(self, traces: Sequence[Trace], title: str, note: str, axis: str, height: int) -> None:
        histogram = self.histogram
        undrawn = []
        if self.hides_zeros:
            undrawn.append(f"{percent(histogram.zeros / histogram.total)} zero")
        if beyond := off_chart_share(histogram):
            undrawn.append(f"{percent(beyond, 1)} tail")
        notes = [note, f"Not drawn: {', '.join(undrawn)}" if undrawn else ""]
        clickable(
            clickable_histogram(traces, histogram.edges, self.index, title, notes, axis, height),
            "histogram",
            lambda point: self.state.change({"bar": point["point_index"] + 1}),
        )

    def controls(self, name: str) -> None:
        state, chosen = self.state, self.index
        peak = int(np.argmax(shares(self.histogram, self.hides_zeros)))
        low, high = around(self.histogram, peak if chosen is None else chosen)
        with st.container(horizontal=True, vertical_alignment="center"):
            self._bar_menu()
            st.button(
                "Zoom into the peak" if chosen is None else "Zoom into this bar",
                icon=":material/zoom_in:",
                type="tertiary",
                disabled=not can_zoom(low, high),
                on_click=state.change,
                args=({"zoom": f"{low!r},{high!r}", "bar": None},),
            )
            if state.get("zoom") or chosen is not None:
                st.button(
                    "Reset",
                    icon=":material/undo:",
                    type="tertiary",
                    on_click=state.change,
                    args=(WHOLE_HISTOGRAM,),
                )
            download_counts("histogram.csv", lambda: {name: self.histogram}, type="tertiary")

    def _bar_menu(self) -> None:
        """What a click on a bar does, for the keyboard."""
        heights, chosen = shares(self.histogram, self.hides_zeros), self.index
        names = {
            index + 1: f"{_span(Bar.at(self.histogram.edges, index, True))}: {percent(height, 1)}"
            for index, height in enumerate(heights)
            if height or index == chosen
        }
        st.selectbox(
            "Bar",
            list(names),
            index=None,
            format_func=names.__getitem__,
            placeholder="Click a bar, or choose one",
            label_visibility="collapsed",
            width=230,
            **bound(self.state, "bar", None if chosen is None else chosen + 1),
        )


def axis_title(page: Page, layer: int, stage: Stage, zoomed: bool = False) -> str:
    name = "activation a" if stage == "a" else "sum z"
    name = "logit z" if is_output(page.run.network, layer) else name
    return f"{name}, zoomed in" if zoomed else name


def one_unit(
    page: Page,
    neuron: Neuron,
    stage: Stage,
    units: Units,
    for_chart: DeltaGenerator,
    for_rows: DeltaGenerator,
) -> None:
    run, (layer, unit) = page.run, neuron
    values = page.cached(("unit", neuron, stage), lambda: unit_values(run, neuron, stage), passes=1)
    edges, zoomed = zoom_edges(page.state.get("zoom")), True
    if edges is None:
        edges, zoomed = unit_edges(values, fixed_range(run, [layer], stage))
    shown = OnShow(page.state, Histogram.of(values, edges))
    groups = page.cached("rows by class", lambda: groups_of(run))
    traces = stacked_bars(values, edges, groups, shown.hides_zeros)
    title = " · ".join(filter(None, [f"Unit {unit + 1}", units.status(unit)]))
    if is_output(run.network, layer):
        title += f" · scores class {run.model.classes[class_of(run.model, unit)]}"
    spread = mean_and_std(units.values.unit_mean[unit], units.values.unit_std[unit])
    with for_chart:
        shown.draw(
            traces or [bars(shown.histogram, hide_zeros=shown.hides_zeros)],
            title,
            f"{spread} · active for {percent(units.active[unit])} of rows",
            axis_title(page, layer, stage, zoomed),
            HEIGHT,
        )
        class_key(groups)
        shown.controls(f"{layer_name(run.network, layer).lower()} unit {unit + 1} {stage}")
    if bar := shown.bar:
        rows: Indices = np.flatnonzero(bar.holds(values))
        heading = f"{count(len(rows), 'row')} {_span(bar)}"
    else:
        # By z, since a saturated activation gives many rows the same value.
        by = values if stage == "z" else _sums(page, neuron, values)
        rows, heading = highest(by, MOST_ROWS), "The rows that excite it most"
    with for_rows:
        listing = Listing(heading, rows[:MOST_ROWS], len(rows), stage, values[rows[:MOST_ROWS]])
        show_rows(page, listing, HEIGHT)


def _sums(page: Page, neuron: Neuron, values: Vector) -> Vector:
    if (values == values.max()).sum() == 1:
        return values
    return page.cached(("unit", neuron, "z"), lambda: unit_values(page.run, neuron, "z"), passes=1)


def whole_layer(page: Page, layer: int, stage: Stage) -> None:
    run, zoom = page.run, zoom_edges(page.state.get("zoom"))

    def measure() -> Histogram:
        if zoom is None:
            return layer_histogram(run, layer, stage)
        return histogram_on(run, layer, stage, zoom)

    ends = None if zoom is None else (zoom[0], zoom[-1], len(zoom))
    shown = OnShow(page.state, page.cached(("layer", layer, stage, ends), measure, passes=1))
    stats = layer_stats(run, layer, stage)
    responsive = run.network.layers[layer].activation.responsive if stage == "a" else UNBOUNDED
    left, right = st.columns([3, 2], gap="medium")
    with left:
        shown.draw(
            [bars(shown.histogram, hide_zeros=shown.hides_zeros, responsive=responsive)],
            f"{layer_name(run.network, layer)} · all {count(stats.units, 'unit')} together",
            f"{mean_and_std(stats.mean, stats.std)} · {count(stats.rows, 'row')}",
            axis_title(page, layer, stage, zoom is not None),
            440,
        )
        shown.controls(f"{layer_name(run.network, layer).lower()} {stage}")
    with right:
        if (bar := shown.bar) is None:
            st.info("Click a bar to see the rows behind it.", icon=":material/touch_app:")
            return
        rows, counts = page.cached(
            ("behind", layer, stage, bar), lambda: rows_behind(run, layer, stage, bar), passes=1
        )
        heading = f"{count(len(rows), 'row')} with values {_span(bar)}"
        listing = Listing(heading, rows[:MOST_ROWS], len(rows), "units there", counts[:MOST_ROWS])
        show_rows(page, listing, 440)


def _span(bar: Bar) -> str:
    size = max(abs(bar.low), abs(bar.high)) / (bar.high - bar.low)
    figures = 3 + int(np.log10(size))
    return f"from {digits(bar.low, figures)} to {digits(bar.high, figures)}"
