"""Give each column of a Table its role, and build the Dataset."""

import hashlib
import json
import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nnviz.data import notes
from nnviz.data.changes import Change, Changes
from nnviz.data.classes import categories_of, classes_of, is_continuous
from nnviz.data.dataset import Column, Dataset, Role
from nnviz.data.label import guess_label, is_label_name
from nnviz.data.matrix import gather, plain_means, sharing
from nnviz.data.names import is_personal_name
from nnviz.data.options import ReadOptions
from nnviz.data.pixels import image_shape
from nnviz.data.roles import BY_CHOICE, EMPTY, IDENTIFIER, ROW_INDEX, guess_role, holds_row_names
from nnviz.data.table import Field, Table
from nnviz.errors import InputError
from nnviz.limits import Limits

Roles = dict[str, tuple[Role, str | None]]  # name: role and reason, in file order


class NoFeatures(InputError):
    """No column was guessed to be a feature. A caller that knows better can give roles."""


def understand(table: Table, name: str, options: ReadOptions, limits: Limits) -> Dataset:
    _check_rows(table)
    table = table.in_file_order()
    roles = _roles(table, options)
    label, continuous = _choose_label(table, roles, options, limits)
    if label:
        roles[label] = ("label", None)
    _check_features(roles)
    changes = [*table.skipped, *_blanked_cells(table, roles, continuous)]
    table, rows = _move_gaps_last(table, roles) if options.gaps == "drop" else (table, table.rows)
    kept = table
    if rows < table.rows:
        kept = table.take(np.arange(rows))
        changes.append(table.change("has a gap", np.arange(rows, table.rows)))

    labels = classes_of(kept.field(label), options.label_bins, limits) if label else None
    numeric = _having(table, roles, "number")
    matrix = gather(table, numeric)
    names = [field.name for field in numeric]
    means = dict(zip(names, plain_means(matrix[:rows]), strict=True))
    data = Dataset(
        name=name,
        columns=tuple(_column(field, roles, means) for field in kept.fields),
        numbers=matrix[:rows],
        categories={field.name: categories_of(field) for field in _having(kept, roles, "category")},
        labels=labels,
        identifiers=_identifiers(table, roles),
        continuous_label=continuous,
        image_shape=image_shape(names, matrix),
        headline="",
        notes=(),
        changes=Changes(tuple(changes)),
        options=options,
        digest=_digest(table, options),
        table=sharing(table, numeric, matrix),
    )
    return replace(data, headline=notes.headline(data), notes=tuple(notes.notes(data)))


def _check_rows(table: Table) -> None:
    if table.rows and table.fields:
        return
    if ragged := [change for change in table.skipped if "cells" in change.reason]:
        raise InputError(
            f"No row fits the header: line {ragged[0].lines[0]:,} has {ragged[0].reason}. "
            "Check the separator."
        )
    what = "a header but no rows" if table.fields and table.layout.header else "no data"
    raise InputError(f"The table has {what}. Choose one with at least one row of values.")


def _roles(table: Table, options: ReadOptions) -> Roles:
    forced = {table.field(name).name: role for name, role in options.roles}
    roles: Roles = {}
    is_first = True  # of the columns that hold anything
    for field in table.fields:
        if role := forced.get(field.name):
            roles[field.name] = (role, BY_CHOICE if role == "left-out" else None)
        elif table.as_it_stands:
            roles[field.name] = ("number", None) if not field.named else ("left-out", BY_CHOICE)
        elif _names_rows(table, field, is_first):
            roles[field.name] = ("left-out", ROW_INDEX)
        else:
            roles[field.name] = guess_role(field, is_first)
        is_first = is_first and field.gap_count == table.rows
    return roles


def _names_rows(table: Table, field: Field, is_first: bool) -> bool:
    is_written = table.layout.header and is_first and holds_row_names(field)
    return is_written or (field.name in table.index and not is_label_name(field))


def _choose_label(
    table: Table, roles: Roles, options: ReadOptions, limits: Limits
) -> tuple[str | None, str | None]:
    """The names of the label and of a likely label that is continuous."""
    chosen = None
    if isinstance(options.label, str):
        chosen = table.field(options.label)
    elif options.label and not table.as_it_stands:
        chosen = _guessed_label(table, roles, options, limits)
    if chosen is None:
        return None, None
    if options.label_bins and chosen.is_number and chosen.distinct > options.label_bins:
        return chosen.name, chosen.name
    if options.label is True and is_continuous(chosen):
        return None, chosen.name
    return chosen.name, None


def _guessed_label(
    table: Table, roles: Roles, options: ReadOptions, limits: Limits
) -> Field | None:
    guess = guess_label([field for field in table.fields if roles[field.name][0] != "left-out"])
    if guess is None or guess.name in dict(options.roles):  # the user has called it a feature
        return None
    empty = (field for field in table.fields if roles[field.name][1] == EMPTY)
    if any(map(is_label_name, empty)) and not is_label_name(guess):
        return None  # the label's column is there, waiting to be filled in
    return guess if is_continuous(guess) or guess.distinct <= limits.max_classes else None


def _check_features(roles: Roles) -> None:
    if any(role in ("number", "category") for role, _ in roles.values()):
        return
    found = [f"{name[:40]!r} ({reason or role})" for name, (role, reason) in roles.items()]
    raise NoFeatures(
        f"No column can serve as a feature: {', '.join(found[:5])}{' ...' * (len(found) > 5)}. "
        "Check the separator, or give a column the role of number or category."
    )


def _having(table: Table, roles: Roles, role: Role) -> list[Field]:
    return [field for field in table.fields if roles[field.name][0] == role]


def _blanked_cells(table: Table, roles: Roles, continuous: str | None) -> Iterator[Change]:
    for field in table.fields:
        as_number = roles[field.name][0] == "number" or field.name == continuous
        if as_number and field.text and field.word_count:
            rows = np.flatnonzero(field.has_word())
            yield Change.of(
                "not a finite number", table.lines[rows], field.text.at(rows), field.name
            )


def _move_gaps_last(table: Table, roles: Roles) -> tuple[Table, int]:
    """Put the complete rows first, and count them. The rest stay for a change of mind."""
    complete = np.ones(table.rows, bool)
    for field in _having(table, roles, "number"):
        complete &= field.has_number()
    for field in _having(table, roles, "category"):
        complete &= field.has_number() | field.has_word()
    if not complete.any():
        raise InputError(
            "Every row has a gap, so gaps=drop leaves none. "
            "Fill the gaps, or leave out the emptiest columns."
        )
    ordered = table if complete.all() else table.take(np.argsort(~complete, kind="stable"))
    return ordered, int(complete.sum())


def _column(field: Field, roles: Roles, means: dict[str, float]) -> Column:
    role, reason = roles[field.name]
    if math.isfinite(means.get(field.name, math.nan)):  # so it has no gap
        return Column(field.name, role, reason, 0, means[field.name])
    missing = field.gap_count + (field.word_count if role == "number" else 0)
    has_mean = role == "number" or field.is_number
    return Column(field.name, role, reason, missing, field.mean() if has_mean else None)


def _identifiers(table: Table, roles: Roles) -> tuple[str, ...]:
    def identifies(field: Field) -> bool:
        role, reason = roles[field.name]
        if reason == BY_CHOICE and _names_rows(table, field, is_first=True):
            return True
        if reason == BY_CHOICE:
            reason = guess_role(field, field is table.fields[0])[1]
        is_name = role == "left-out" and is_personal_name(field.name)
        return is_name or reason in (IDENTIFIER, ROW_INDEX)

    return tuple(field.name for field in table.fields if identifies(field))


def _digest(table: Table, options: ReadOptions) -> str:
    described = json.dumps([table.digest, options.as_text()], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()
