"""The charts of a run, as the Explore page, the report and a notebook all show them."""

from collections.abc import Sequence
from typing import NamedTuple

from nnviz.charts.depth import spread_chart
from nnviz.charts.layers import layer_charts
from nnviz.charts.outputs import confidence_chart, predicted_chart, probability_chart
from nnviz.charts.style import Figure
from nnviz.diagnosis.theory import wide_limit
from nnviz.measure.profile import Stage
from nnviz.probe import Probe
from nnviz.results.panels import Axis, ClassGroup


class Overview(NamedTuple):
    flow: list[Figure]  # input to output, left to right
    summaries: list[Figure]


def overview(
    probe: Probe, stage: Stage = "a", axis: Axis = "auto", groups: Sequence[ClassGroup] = ()
) -> Overview:
    flow = layer_charts(probe, stage, axis, groups)
    theory = [spread and getattr(spread, stage) for spread in wide_limit(probe)]
    summaries = [spread_chart(probe, stage, theory)] if probe.profile.sound else []
    if probe.profile.overflow is None:
        flow.append(probability_chart(probe))
        summaries += [predicted_chart(probe), confidence_chart(probe)]
    return Overview(flow, summaries)
