"""A row of results for each row of the file."""

from typing import TYPE_CHECKING

import numpy as np

from nnviz.basics.arrays import Indices
from nnviz.net.heads import predicted_classes
from nnviz.probe import Probe

if TYPE_CHECKING:
    import pandas as pd


def probability_table(probe: Probe, rows: Indices | None = None) -> "pd.DataFrame":
    import pandas as pd

    probabilities = probe.network.head.probabilities(probe.logits(rows))
    return pd.DataFrame(probabilities, columns=list(probe.model.classes), copy=False)


def prediction_table(probe: Probe, rows: Indices | None = None) -> "pd.DataFrame":
    """The file's identifying columns and label, the predicted class, and each probability."""
    import pandas as pd

    data, classes = probe.data, probe.model.classes
    chosen = np.arange(data.rows) if rows is None else rows
    logits = probe.logits(rows)
    probabilities = probe.network.head.probabilities(logits)
    predicted = np.where(np.isnan(logits[:, 0]), -1, predicted_classes(logits))
    own = data.cells([*data.identifiers, *data.names("label")], chosen).reset_index(drop=True)
    results = {
        "predicted": pd.Categorical.from_codes(predicted, pd.Index(classes)),
        "confidence": probabilities.max(axis=1),
        **({} if probe.held_out is None else {"held_out": probe.held_out[chosen]}),
        **{probability_column(name): probabilities[:, i] for i, name in enumerate(classes)},
    }
    parts = [pd.DataFrame({"row": chosen + 1}), own, pd.DataFrame(results)]
    # The file's own names win a clash, since they are what its owner will join on.
    for ours in parts[0], parts[2]:
        ours.columns = pd.Index([f"{n} (nnviz)" if n in own.columns else n for n in ours.columns])
    return pd.concat(parts, axis=1)


def probability_column(class_name: str) -> str:
    return f"p({class_name})"
