"""What `nnviz.run` and `nnviz.train` return."""

import html
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nnviz.basics.files import FilePath, write_file
from nnviz.basics.once import once
from nnviz.diagnosis import diagnose, with_fixes
from nnviz.finding import Finding
from nnviz.probe import Probe
from nnviz.results.predictions import prediction_table, probability_table
from nnviz.results.summary import summarise
from nnviz.results.tables import counts_table, overview_histograms, status_line

if TYPE_CHECKING:
    import pandas as pd

    from nnviz.training.history import History


@dataclass(frozen=True, eq=False, repr=False)
class Run(Probe):
    history: "History | None" = None

    @once
    def diagnosis(self) -> tuple[Finding, ...]:
        """The findings before any fix is tried, which is quick enough for a first paint."""
        trained = self.history.findings if self.history else ()
        return tuple(sorted((*trained, *diagnose(self)), key=lambda f: f.severity != "problem"))

    @once
    def findings(self) -> tuple[Finding, ...]:
        return with_fixes(self, self.diagnosis)

    def summary(self) -> dict[str, Any]:
        """The run as a dict that is strict JSON."""
        return summarise(self, self.findings, self.history.summary() if self.history else None)

    def probabilities(self) -> "pd.DataFrame":
        """A row for each input row, in order, and a column for each class."""
        return probability_table(self)

    def predictions(self) -> "pd.DataFrame":
        """The probabilities, beside the predicted class and the file's identifying columns."""
        return prediction_table(self)

    def __repr__(self) -> str:
        return f"<Run {status_line(self)}>"

    def _repr_html_(self) -> str:
        """A notebook shows the report, in a frame so that the two leave each other alone."""
        return (
            f'<iframe title="nnviz run" srcdoc="{html.escape(self.report_html())}" '
            'style="width: 100%; height: 720px; border: 0"></iframe>'
        )

    def histograms(self) -> "pd.DataFrame":
        """A row for each bin of each histogram."""
        return counts_table(overview_histograms(self))

    def report_html(self, rows: bool = False) -> str:
        from nnviz.report import render_report

        return render_report(self, self.findings, self.history, rows)

    def report(self, path: FilePath, rows: bool = False) -> None:
        """Write one HTML file that opens offline. It holds no data rows unless `rows` is true."""
        write_file(path, self.report_html(rows).encode())

    def save(self, path: FilePath) -> None:
        """Write the model, in the format that the file's ending names."""
        from nnviz.formats.export import export_model

        write_file(path, export_model(self, str(path)))
