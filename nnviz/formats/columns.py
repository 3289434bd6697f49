"""Find a model's columns in a table by name, and give every column its role."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from nnviz.basics.wording import count
from nnviz.data.classes import is_continuous
from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.preprocess import Preprocessor
from nnviz.errors import InputError
from nnviz.formats.guards import listed
from nnviz.limits import Limits
from nnviz.model import Model


def roles_of(preprocessor: Preprocessor) -> dict[str, str]:
    categories = {hot.column: "category" for hot in preprocessor.one_hots}
    return dict.fromkeys(preprocessor.numbers, "number") | categories


def features(data: Dataset) -> list[str]:
    return [column.name for column in data.columns if column.role in ("number", "category")]


def missing_columns(names: Sequence[str]) -> InputError:
    return InputError(
        f"The table is missing {count(len(names), 'column')} that the model needs: "
        f"{listed(names, 30)}. Add or rename them."
    )


def leave_out(data: Dataset, names: Collection[str], limits: Limits) -> Dataset:
    """A label that was guessed is guessed again, from the columns that remain."""
    if not names:
        return data
    if data.options.label in names:
        raise InputError(
            f"{data.options.label!r} is the label, so it cannot also be confirm or held_out. "
            "Name another column."
        )
    roles = dict(data.options.roles) | dict.fromkeys(names, "left-out")
    return load(data, roles=roles, limits=limits)


def keep_only(
    data: Dataset, roles: Mapping[str, str], label: str | None, limits: Limits
) -> Dataset:
    """The table with these features and this label. One that has them already is not rebuilt."""
    now = {column.name: column.role for column in data.columns}
    if missing := [name for name in roles if name not in now]:
        raise missing_columns(missing)
    if label in roles:
        raise InputError(f"{label!r} is one of the model's inputs. Choose another label.")
    for name, role in roles.items():
        field = data.table.field(name)
        if role == "number" and not field.is_number and field.distinct > 1 + field.number_count:
            raise InputError(f"The model needs numbers in {name!r}, which holds text. Check it.")
    if data.label == label and roles == {name: now[name] for name in features(data)}:
        return data
    spare = [name for name, role in now.items() if role != "left-out" and name != label]
    chosen = dict(data.options.roles) | dict.fromkeys(spare, "left-out") | dict(roles)
    return load(data, roles=chosen, label=label or False, limits=limits)


def meet_saved(data: Dataset, model: Model, limits: Limits) -> tuple[Dataset, Model]:
    """Join a table to a model that knows its columns. Nothing is fitted."""
    notes = []
    if data.table.as_it_stands and features(data) != list(model.preprocessor.names):
        model = replace(model, preprocessor=_by_position(model.preprocessor, features(data)))
        notes.append("An array has no column names, so its columns feed the inputs in order.")
    roles, before = roles_of(model.preprocessor), features(data)
    data, label = _label(data, model, limits)
    data = keep_only(data, roles, label, limits)
    if label is None and any(column.name == model.label for column in data.columns):
        notes.append(f"{model.label} is not used as the label here, so there is no accuracy.")
    if spare := [name for name in before if name not in roles and name != model.label]:
        notes.append(f"The model does not use {listed(spare)}.")
    if any(column.missing for column in data.columns if column.role == "number"):
        notes.append("Gaps take the fill values saved in the model, not those of this table.")
    return data, replace(model, label=label or model.label, notes=tuple(notes))


def _label(data: Dataset, model: Model, limits: Limits) -> tuple[Dataset, str | None]:
    """The label that the user chose, or else the model's own if the table has it."""
    if data.options.label is not True:
        return data, data.label
    if model.label is None or all(column.name != model.label for column in data.columns):
        fits = data.label not in roles_of(model.preprocessor) and model.label is not None
        return data, data.label if fits and set(data.classes) <= set(model.classes) else None
    field = data.table.field(model.label)
    was_cut = field.is_number and any(" to " in name for name in model.classes)
    if was_cut and not data.options.label_bins:
        cut = load(data, label=model.label, label_bins=len(model.classes), limits=limits)
        return (cut, model.label) if cut.classes == model.classes else (data, None)
    is_few = field.distinct <= len(model.classes)
    holds_classes = is_few or data.options.label_bins or not is_continuous(field)
    return data, model.label if field.distinct and holds_classes else None


def _by_position(preprocessor: Preprocessor, names: Sequence[str]) -> Preprocessor:
    """The same scaling, for an array whose columns are the encoded inputs."""
    if len(names) != preprocessor.width:
        raise InputError(
            f"The model takes {count(preprocessor.width, 'input')}, and the array has "
            f"{count(len(names), 'column')}. Give a DataFrame, whose columns are matched by name."
        )
    order = list(preprocessor.order or range(preprocessor.width))
    fill = np.zeros(len(preprocessor.offset))
    fill[: len(preprocessor.fill)] = preprocessor.fill
    offset, spread = preprocessor.offset[order], preprocessor.spread[order]
    return Preprocessor(tuple(names), fill[order], (), preprocessor.scaling, offset, spread)
