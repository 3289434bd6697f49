"""What happened to the table on its way into a model, beyond what reading it changed."""

import numpy as np

from nnviz.basics.wording import count
from nnviz.data.preprocess import column_moments
from nnviz.probe import Probe


def data_notes(probe: Probe) -> list[str]:
    data, model = probe.data, probe.model
    notes = list(data.notes)
    if len(data.classes) == 1 and model.label is None:
        notes.append(f"The label {data.label} has one class only, so it is not used.")
    if _fills_with_its_own(probe):
        notes.append("The values that fill the gaps are the model's own, from its training rows.")
    for hot in model.preprocessor.one_hots:
        cells = data.categories[hot.column]
        others = len(set(cells.values) - set(hot.values))
        if others and hot.pooled:
            notes.append(
                f"{hot.column}: {count(others, 'rare value')} pooled into one input; "
                f"the {len(hot.values)} commonest keep their own."
            )
        elif unseen := int(((hot.slots(cells)[cells.codes] < 0) & (cells.codes >= 0)).sum()):
            notes.append(
                f"{hot.column}: {count(unseen, 'row')} with an unseen category "
                f"({count(others, 'value')} that the model has no input for); they light no input."
            )
    if probe.labels is not None and data.labels is not None:
        unknown = int(((probe.labels < 0) & (data.labels.codes >= 0)).sum())
        if unknown:
            notes.append(
                f"{count(unknown, 'row')} with a class that the model does not know, "
                "left out of the accuracy and the loss."
            )
    return notes + list(model.notes)


def _fills_with_its_own(probe: Probe) -> bool:
    if not any(column.missing for column in probe.data.columns if column.role == "number"):
        return False
    ours = np.sort(column_moments(probe.data).fill)  # sorted, as the columns' order may differ
    return not np.array_equal(np.sort(probe.model.preprocessor.fill), ours)
