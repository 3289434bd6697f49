"""A run as one HTML file that opens with no network and no Python."""

from collections.abc import Sequence
from importlib.resources import files
from typing import TYPE_CHECKING, Any

import numpy as np
from jinja2 import Environment
from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from nnviz.basics.wording import number
from nnviz.charts.curves import accuracy_chart, loss_chart
from nnviz.charts.overview import overview
from nnviz.charts.style import CONFIG, Figure, alt_text
from nnviz.finding import Finding
from nnviz.probe import Probe
from nnviz.results.notes import data_notes
from nnviz.results.predictions import prediction_table
from nnviz.results.summary import resolved_settings
from nnviz.results.tables import class_rows, fix_text, layer_rows, outcome_lines, status_line
from nnviz.settings import TRAINING

if TYPE_CHECKING:
    from nnviz.training.history import History

MOST_CELLS = 200_000  # of the optional table of rows; a browser slows beyond this


def render_report(
    probe: Probe, findings: Sequence[Finding], history: "History | None", rows: bool
) -> str:
    """With `rows`, it also lists each row's identifiers and probabilities."""
    charts = overview(probe)
    groups = [charts.flow, charts.summaries]
    if history and history.steps:
        groups.append([loss_chart({"": history}), accuracy_chart({"": history})])
    template = (files("nnviz") / "report.html.jinja").read_text("utf-8")
    return (
        Environment(autoescape=True, trim_blocks=True)
        .from_string(template)
        .render(
            name=probe.data.name,
            status=status_line(probe),
            outcome=outcome_lines(probe, history),
            findings=[(finding, fix_text(finding)) for finding in findings],
            charts=[[_chart(chart) for chart in group] for group in groups],
            tables={
                "Layers": layer_rows(probe),
                "Classes": class_rows(probe),
                "Settings": _settings(probe, trained=history is not None),
                **(_row_table(probe) if rows else {}),
            },
            # The notes quote cells of the file, so they go only where rows do.
            notes=[probe.data.headline, *(data_notes(probe) if rows else ())],
            config=CONFIG,
            plotly=get_plotlyjs(),
        )
    )


def _chart(chart: Figure) -> dict[str, str]:
    return {"alt": alt_text(chart), "json": to_json_plotly(chart)}


def _settings(probe: Probe, trained: bool) -> list[dict[str, str]]:
    resolved = resolved_settings(probe)
    texts = {
        **probe.settings.as_text(),
        **{n: str(resolved[n]) for n in ("scaling", "init", "classes")},
    }
    shown = {name: text for name, text in texts.items() if trained or name not in TRAINING}
    return [{"label": resolved["label"] or "(none)", **shown}]


def _row_table(probe: Probe) -> dict[str, list[dict[Any, str]]]:
    shown = min(MOST_CELLS // (len(probe.model.classes) + 5), probe.data.rows)
    table = prediction_table(probe, np.arange(shown))
    title = "Rows" if shown == probe.data.rows else f"The first {shown:,} rows"
    return {
        title: [
            {
                name: number(cell) if isinstance(cell, float) else str(cell)
                for name, cell in row.items()
            }
            for row in table.to_dict("records")
        ]
    }
