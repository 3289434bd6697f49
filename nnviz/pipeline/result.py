"""What `nnviz.run` and `nnviz.train` return."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from nnviz.diagnosis import diagnose, with_fixes
from nnviz.files import FilePath, write_file
from nnviz.finding import Finding
from nnviz.once import once
from nnviz.predictions import prediction_table, probability_table
from nnviz.probe import Probe
from nnviz.summary import summarise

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

    def save(self, path: FilePath) -> None:
        """Write the model, in the format that the file's ending names."""
        from nnviz.formats.export import export_model

        write_file(path, export_model(self, str(path)))
