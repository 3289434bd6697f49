"""Pass a table through a model that the user brings."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from nnviz.basics.arrays import seeded_sample
from nnviz.basics.options import suggest
from nnviz.data.dataset import Dataset
from nnviz.data.load import load
from nnviz.data.options import ReadOptions
from nnviz.data.scaling import SCALERS
from nnviz.data.understand import NoFeatures
from nnviz.errors import InputError
from nnviz.formats import held_out
from nnviz.formats.chain import Foreign
from nnviz.formats.columns import features, leave_out, meet_saved, roles_of
from nnviz.formats.confirm import WHAT_TO_CHECK, Confirmation, confirm
from nnviz.formats.foreign import input_names, meet_foreign
from nnviz.formats.guards import listed
from nnviz.formats.layout import choose_columns
from nnviz.formats.options import ImportOptions
from nnviz.formats.read import read_model
from nnviz.formats.saved import Saved
from nnviz.formats.stated import settings_for, stated_value
from nnviz.limits import Limits
from nnviz.model import Model, check_size
from nnviz.pipeline.keywords import load_with
from nnviz.pipeline.result import Run
from nnviz.settings import Settings

_FOR_ANY_MODEL = ("confirm", "held_out", "held_out_file")
_TRIAL_ROWS = 200


def run_imported(source: Any, model: Any, keywords: Mapping[str, Any], limits: Limits) -> Run:
    """`keywords` holds only what the user gave. With `confirm`, a mismatch is an error."""
    run, check, fix = import_and_confirm(source, model, keywords, limits)
    if check and not check.agrees:
        stated = ", ".join(f"{name}={str(value).lower()}" for name, value in fix.items())
        way_out = f"With {stated} it does." if fix else WHAT_TO_CHECK
        raise InputError(f"{check.message} {way_out}")
    return run


def import_and_confirm(
    source: Any, model: Any, keywords: Mapping[str, Any], limits: Limits
) -> tuple[Run, Confirmation | None, dict[str, Any]]:
    """The run, how it compares with the user's predictions, and any keywords that would mend it."""
    options, second, rest = _sort_keywords(keywords)
    opened = read_model(model, options, limits)
    data, given = _load(source, opened, rest, limits)
    run = _attach(data, opened, given, options, second, limits)
    if options.confirm is None:
        return run, None, {}
    check = confirm(run, options.confirm)
    run = replace(run, model=replace(run.model, notes=(check.message, *run.model.notes)))
    if check.agrees or isinstance(opened, Saved):
        return run, check, {}
    return run, check, _mend(run, opened, given, options, check)


def _sort_keywords(keywords: Mapping[str, Any]) -> tuple[ImportOptions, Any, dict[str, Any]]:
    """The import options, the second file (which may be a table in memory), and the rest."""
    known = [*Settings.model_fields, *ReadOptions.model_fields, *ImportOptions.model_fields]
    if unknown := next((name for name in keywords if name not in known), None):
        raise InputError(f"There is no setting called {unknown!r}. {suggest(unknown, known)}")
    rest = {k: v for k, v in keywords.items() if v is not None or k == "label"}
    second = rest.pop("held_out_file", "")
    ours = {name: rest.pop(name) for name in ImportOptions.model_fields if name in rest}
    is_blank = isinstance(second, str) and not second
    return ImportOptions().patch(ours), None if is_blank else second, rest


def _load(
    source: Any, opened: Saved | Foreign, keywords: Mapping[str, Any], limits: Limits
) -> tuple[Dataset, dict[str, Any]]:
    try:
        return load_with(source, keywords, limits)
    except NoFeatures:
        # In a row or two, every column may look like an identifier. The model knows better.
        if isinstance(opened, Saved):
            roles = roles_of(opened.model.preprocessor)
            return load_with(source, {**keywords, "roles": roles}, limits)
        raise


def _attach(
    data: Dataset,
    opened: Saved | Foreign,
    given: Mapping[str, Any],
    options: ImportOptions,
    second: Any,
    limits: Limits,
) -> Run:
    helpers = _helper_columns(data, options)
    data, model = _with_roles(leave_out(data, helpers, limits), opened, options, limits)
    if clash := set(helpers).intersection([*features(data), data.label or ""]):
        raise InputError(
            f"The model itself uses {listed(clash)}, so that cannot also be confirm or held_out. "
            "Name another column."
        )
    data, held = _held_out(data, options, second, limits)
    if isinstance(opened, Foreign):
        return _foreign_run(data, opened, given, options, held, limits)
    assert model is not None
    if held is None and opened.split:
        held = opened.split.rows_in(data)
    if opened.is_graph and stated_value("scaling", given) == "none":  # none beyond the graph's
        given = {name: value for name, value in given.items() if name != "scaling"}
    check_size(model.network.sizes, data.rows, limits)
    return Run(data, settings_for(model, opened.settings, given), model, limits, held)


def _helper_columns(data: Dataset, options: ImportOptions) -> list[str]:
    names = [data.table.field(options.confirm).name] if options.confirm else []
    return names + ([held_out.split_marker(data, options.held_out)[0]] if options.held_out else [])


def _with_roles(
    data: Dataset, opened: Saved | Foreign, options: ImportOptions, limits: Limits
) -> tuple[Dataset, Model | None]:
    if isinstance(opened, Foreign):
        names = input_names(opened, data, options)
        return choose_columns(data, names, limits) if names else data, None
    for name, value in options:
        if name not in _FOR_ANY_MODEL and value != ImportOptions.model_fields[name].default:
            raise InputError(
                f"This model was saved by nnviz with its own columns, scaling and classes. "
                f"Leave {name} out."
            )
    return meet_saved(data, opened.model, limits)


def _held_out(
    data: Dataset, options: ImportOptions, second: Any, limits: Limits
) -> tuple[Dataset, held_out.Mask | None]:
    if second is None:
        return data, held_out.by_column(data, options.held_out) if options.held_out else None
    if options.held_out:
        raise InputError("Mark the held-out rows by a column or by a file, not both.")
    return held_out.by_file(data, second, limits)


def _foreign_run(
    data: Dataset,
    foreign: Foreign,
    given: Mapping[str, Any],
    options: ImportOptions,
    held: held_out.Mask | None,
    limits: Limits,
) -> Run:
    check_size(foreign.sizes, data.rows, limits)
    rows = None if held is None else np.flatnonzero(~held)
    if rows is not None and len(rows) == 0:
        if stated_value("scaling", given) not in (None, "none"):
            raise InputError(
                "Every row is held out, so none is left to fit the scaling on. Add the training "
                "rows, or give your scaler's figures: scaler_offset and scaler_spread."
            )
        rows = None
    model = meet_foreign(data, foreign, given, options, rows, limits)
    check_size(model.network.sizes, data.rows, limits)
    if foreign.unstated:  # they went into the network, so there is nothing to contradict
        given = {name: value for name, value in given.items() if name != "activation"}
    return Run(data, settings_for(model, Settings(), given), model, limits, held)


def _mend(
    run: Run,
    foreign: Foreign,
    given: Mapping[str, Any],
    options: ImportOptions,
    check: Confirmation,
) -> dict[str, Any]:
    """Try the other ways that the inputs might have been prepared: on a few rows, then on all."""
    worst = check.rows[np.argsort(check.gaps)[-_TRIAL_ROWS:]]
    sample = np.union1d(worst, check.rows[seeded_sample(len(check.rows), _TRIAL_ROWS)])
    tables = {run.data.options.gaps: run.data}
    for change in sorted(_alternatives(run, options), key=len):
        gaps = change.get("gaps", run.data.options.gaps)
        if gaps not in tables:
            tables[gaps] = load(run.data, gaps=gaps, limits=run.limits)
        patched = options.patch(
            {k: v for k, v in change.items() if k in ImportOptions.model_fields}
        )
        scaled = {**given, "scaling": change.get("scaling", run.settings.scaling)}
        try:
            trial = _foreign_run(tables[gaps], foreign, scaled, patched, run.held_out, run.limits)
        except InputError:  # such as a layout of the wrong width
            continue
        if confirm(trial, check.column, sample).agrees and confirm(trial, check.column).agrees:
            return change
    return {}


def _alternatives(run: Run, options: ImportOptions) -> Iterator[dict[str, Any]]:
    data = run.data
    has_gaps = any(column.missing for column in data.columns if column.role == "number")
    twins = ("drop-binary", "binary-as-number")  # the layouts that have the same width
    choices: dict[str, tuple[Any, tuple[Any, ...]]] = {
        "scaling": (run.settings.scaling, tuple(SCALERS)),
        "scale_one_hot": (options.scale_one_hot, (False, True) if data.categories else ()),
        "one_hot": (options.one_hot, twins if options.one_hot in twins else ()),
        "gaps": (data.options.gaps, ("mean", "median", "zero") if has_gaps else ()),
    }
    for values in product(*(others or (now,) for now, others in choices.values())):
        tried = zip(choices.items(), values, strict=True)
        if change := {name: value for (name, (now, _)), value in tried if value != now}:
            yield change
