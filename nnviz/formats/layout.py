"""Which column, or which value of a column, feeds each input of a foreign model."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple, get_args

from nnviz.basics.wording import count
from nnviz.data.dataset import Dataset
from nnviz.data.reading.spelling import GAPS
from nnviz.errors import InputError
from nnviz.formats.columns import features, keep_only, missing_columns
from nnviz.formats.guards import listed
from nnviz.formats.options import OneHotLayout
from nnviz.limits import Limits

_TRUTHS = ({"False", "True"}, {"FALSE", "TRUE"}, {"false", "true"})


class Feed(NamedTuple):
    column: str
    value: str | None = None  # for a one-hot input, the value that lights it


def values_of(data: Dataset, column: str) -> list[str]:
    """In the order of pandas and scikit-learn, which sort a column with any words as text."""
    values = data.categories[column].values
    return sorted(values) if data.table.field(column).word_count else list(values)


def truth_of(data: Dataset, column: str) -> str | None:
    """How a column of True and False spells True. To pandas it is one column of 0 and 1."""
    values = set(data.categories[column].values)
    return next((max(pair) for pair in _TRUTHS if values and values <= pair), None)


def choose_columns(data: Dataset, names: Sequence[str], limits: Limits) -> Dataset:
    """The table with the named inputs as its only features, whatever had been guessed."""
    roles = {}
    known = {column.name: column.role for column in data.columns}
    for column, value in _named(data, names):
        is_number = known[column] != "category" and data.table.field(column).is_number
        is_number = is_number or known[column] == "number"
        roles[column] = "number" if is_number and value is None else "category"
    guessed_wrongly = data.options.label is True and data.label in roles
    return keep_only(data, roles, None if guessed_wrongly else data.label, limits)


def feeds_for(data: Dataset, names: Sequence[str], layout: str, width: int) -> list[Feed]:
    """One for each of the model's `width` inputs."""
    named = _named(data, names)
    for split_truths in (False, True):  # the two differ in width, so at most one can fit
        feeds = _feeds(data, named, layout, split_truths)
        if len(feeds) == width:
            break
    else:
        raise _wrong_width(data, named, layout, width)
    if twice := [feed.column for feed, times in Counter(feeds).items() if times > 1]:
        raise InputError(f"inputs names {listed(twice)} more than once. Name each input once.")
    return feeds


def _feeds(data: Dataset, named: Sequence[Feed], layout: str, split_truths: bool) -> list[Feed]:
    def expand(feed: Feed) -> list[Feed]:
        if feed.value is not None or feed.column not in data.categories:
            return [feed]
        if not split_truths and (true := truth_of(data, feed.column)):
            return [Feed(feed.column, true)]
        values = values_of(data, feed.column)
        drop = layout == "drop-first" or (layout != "all" and len(values) == 2)
        return [Feed(feed.column, value) for value in values[drop:]]

    def comes_last(column: str) -> bool:
        if column not in data.categories or (not split_truths and truth_of(data, column)):
            return False
        return layout != "binary-as-number" or len(data.categories[column].values) != 2

    columns = named or [Feed(name) for name in sorted(features(data), key=comes_last)]
    return [feed for column in columns for feed in expand(column)]


def _named(data: Dataset, names: Sequence[str]) -> list[Feed]:
    """Read names such as age, plan, plan=gold, and plan_gold as pandas.get_dummies writes it."""
    columns = {column.name for column in data.columns}
    found = {name: _split(name, columns) for name in names}
    wanted = {feed.column for feed in found.values() if feed and feed.value is not None}
    held = {column: set(data.table.field(column).categories().values) for column in wanted}
    for name, feed in found.items():
        if feed and feed.value is not None and feed.value not in held[feed.column]:
            whole = feed.value.removesuffix(".0")
            found[name] = Feed(feed.column, whole) if whole in held[feed.column] else feed
    seen = {f.column for f in found.values() if f and f.value in held.get(f.column, ())}

    def is_sound(name: str, feed: Feed | None) -> bool:
        # plan_price is more likely a column that is missing than a plan that no row has.
        if feed is None or feed.value is None:
            return feed is not None
        return feed.value not in GAPS and (feed.column in seen or "=" in name)

    if missing := [name for name, feed in found.items() if not is_sound(name, feed)]:
        raise missing_columns(missing)
    return [feed for name in names if (feed := found[name])]


def _split(name: str, columns: set[str]) -> Feed | None:
    if (tidy := " ".join(name.split())) in columns:
        return Feed(tidy)
    for end in range(len(name) - 1, 0, -1):
        if name[end] in "=_" and name[:end] in columns:
            return Feed(name[:end], name[end + 1 :].strip())
    return None


def _wrong_width(data: Dataset, named: Sequence[Feed], layout: str, width: int) -> InputError:
    given, numbers = len(_feeds(data, named, layout, False)), len(data.names("number"))
    source = "inputs gives" if named else "the table gives"
    parts = f" ({numbers:,} from numbers, {given - numbers:,} one-hot)" if data.categories else ""
    start = f"The model takes {count(width, 'input')}, but {source} {given:,}{parts}."
    layouts = get_args(OneHotLayout)
    if fits := [other for other in layouts if len(_feeds(data, named, other, False)) == width]:
        return InputError(f"{start} one_hot={' or '.join(fits)} would give {width:,}.")
    aside = [
        f"{column.name[:40]!r} ({column.reason or 'the label'})"
        for column in data.columns
        if column.name not in dict(data.options.roles)
        and (column.role == "left-out" or (column.role == "label" and data.options.label is True))
    ]
    if given + 1 == width and data.label and data.options.label is True and not named:
        hint = f"If {data.label[:40]!r} is an input and not the label, choose no label (--no-label)"
    elif given < width and aside and not named:
        hint = f"nnviz set aside {', '.join(aside[:5])}: give a role to any that is an input"
    elif given > width and numbers != width and not named:
        hint = "Leave out any column that is no input, such as your predictions or a split"
        hint += ", and check one_hot" if data.categories else ""
    elif numbers == width and not named:
        hint = "The number columns alone would fit, so leave the rest out"
    else:
        hint = "Check the label and the columns that are left out"
    return InputError(f"{start} {hint}; or name the model's columns in order with inputs.")
