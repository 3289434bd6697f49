"""Join a model that nnviz did not save to a table. What the file does not say, the user must."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nnviz.basics.arrays import Indices
from nnviz.basics.wording import count
from nnviz.data.dataset import Dataset
from nnviz.data.scaling import SCALERS
from nnviz.errors import InputError
from nnviz.formats.chain import WITH_ALPHA, Foreign, activation_called, fold
from nnviz.formats.guards import listed
from nnviz.formats.inputs import input_notes, stated_preprocessor, with_own_scaler
from nnviz.formats.layout import feeds_for
from nnviz.formats.options import ImportOptions
from nnviz.formats.stated import stated_value
from nnviz.limits import Limits
from nnviz.model import Model
from nnviz.net.activations import ACTIVATIONS


def input_names(model: Foreign, data: Dataset, options: ImportOptions) -> tuple[str, ...]:
    return options.inputs or (() if data.table.as_it_stands else model.columns)


def meet_foreign(
    data: Dataset,
    foreign: Foreign,
    given: Mapping[str, Any],
    options: ImportOptions,
    training_rows: Indices | None,
    limits: Limits,
) -> Model:
    """`given` holds the settings that the user really gave."""
    names = input_names(foreign, data, options)
    scaling, activations = _stated(foreign, given, options)
    feeds = feeds_for(data, names, options.one_hot, foreign.sizes[0])
    foreign = foreign.with_activations([activation_called(a, options.alpha) for a in activations])
    folded = fold(foreign, stated_value("output", given), limits)
    preprocessor = stated_preprocessor(data, feeds, scaling, options, training_rows)
    classes, label, class_note = _classes(data, foreign, options.class_names)
    order = "in the order named" if names else "in the table's order, numbers first"
    notes = (
        f"The inputs are taken {order}: {listed(preprocessor.names)}.",
        *_scaling_notes(data, foreign, scaling, options, training_rows),
        *input_notes(data, feeds),
        class_note,
        *foreign.notes,
    )
    return Model(folded.network, with_own_scaler(preprocessor, folded), classes, label, notes)


def _stated(
    model: Foreign, given: Mapping[str, Any], options: ImportOptions
) -> tuple[str, tuple[str, ...]]:
    """The scaling, and the activations that the file leaves open. All that is lacking is asked."""
    scaling = stated_value("scaling", given)
    activations = stated_value("activation", given) if model.unstated else ()
    has_figures = bool(options.scaler_offset or options.scaler_spread)
    if has_figures and scaling not in (None, "none"):
        raise InputError(
            f"scaling={scaling} would fit a scaler, but yours is given by its figures. "
            "Leave scaling out."
        )
    if scaling is None and (model.scales_itself or has_figures):
        scaling = "none"
    wanted = []
    if scaling in (None, "auto"):
        wanted.append(f"scaling, as its inputs were scaled in training ({', '.join(SCALERS)})")
    if activations is None:
        wanted.append(f"activation, which the file does not name ({', '.join(ACTIVATIONS)})")
    if wanted:
        raise InputError(
            f"nnviz did not save this model, so it guesses nothing. Give {'; and '.join(wanted)}."
        )
    if len(activations) not in (1, model.unstated):
        raise InputError(
            f"activation names {len(activations)} functions, but the model has "
            f"{count(model.unstated, 'hidden layer')}. Give one, or one for each layer."
        )
    if options.alpha is not None and not WITH_ALPHA.keys() & activations:
        raise InputError("alpha belongs to a leaky-relu or elu that you name. Leave it out.")
    return scaling, activations * model.unstated if len(activations) == 1 else activations


def _scaling_notes(
    data: Dataset, model: Foreign, scaling: str, options: ImportOptions, rows: Indices | None
) -> Iterator[str]:
    if model.scales_itself:
        again = "" if scaling == "none" else f", on top of the {scaling} scaling that you stated"
        yield f"The model scales its inputs itself{again}."
    if scaling != "none":
        which = f"all {data.rows:,} rows" if rows is None else f"the {len(rows):,} training rows"
        mark = "mark the held-out rows or " if rows is None else ""
        one_hots = "scaled too" if options.scale_one_hot else "left as 0 or 1"
        yield (
            f"The {scaling} scaling was fitted on {which} of this table"
            f"{f', with one-hot inputs {one_hots}' if data.categories else ''}. If yours was "
            f"fitted on other rows, {mark}give its figures."
        )


def _classes(
    data: Dataset, model: Foreign, stated: Sequence[str]
) -> tuple[tuple[str, ...], str | None, str]:
    """The class of each output, the label that goes with them, and a note that says so."""
    total = max(model.sizes[-1], 2)
    numbered = tuple(map(str, range(total)))
    if stated and not len(set(stated)) == len(stated) == total:
        raise InputError(
            f"The model tells {total:,} classes apart, but class_names has {len(set(stated)):,} "
            "different names. Give each class once, in the order of the outputs."
        )
    own = model.classes if len(set(model.classes)) == len(model.classes) == total else numbered
    classes, label, why = tuple(stated) or own, data.label, ""
    if not stated and own == numbered and not set(data.classes) <= set(own):
        if len(data.classes) == total:
            classes = _sorted_classes(data)
            why = f" The order is that of {data.label}'s classes, sorted; class_names changes it."
        elif data.options.label is True:
            label, why = None, f" {data.label} has other classes, so it is not used as the label."
        else:
            raise InputError(
                f"The model tells {total:,} classes apart, but {data.label!r} has "
                f"{len(data.classes):,}. Give class_names in the order of the outputs, or choose "
                "another label."
            )
    if model.sizes[-1] == 1:
        return classes, label, f"The one output is the score of {listed(classes[1:])}.{why}"
    return classes, label, f"The outputs are, in order, {listed(classes)}.{why}"


def _sorted_classes(data: Dataset) -> tuple[str, ...]:
    """As LabelEncoder numbers them: with any words among them, they sort as text."""
    has_words = data.label is not None and data.table.field(data.label).word_count
    return tuple(sorted(data.classes)) if has_words else data.classes
