"""Guess which column holds the classes, and turn a column into classes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Categories
from nnviz.data.names import common_stem, words_of
from nnviz.data.table import Field, spell
from nnviz.errors import InputError
from nnviz.limits import Limits

MOST_NUMBERED_CLASSES = 30  # a column with more different numbers is a quantity


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Names that mean "this is the label", in any table.
_LABEL = _words("label labels target targets")
_OUTCOME = _words(
    "class classes classification y outcome species diagnosis survived churn churned exited "
    "attrition fraud stroke variety cultivar digit letter klasse classe clase"
)
# Names that often belong to the label, but to features too.
_HINT = _words(
    "type category status result quality grade default response output decision approved "
    "purchased disease death survival spam risk left admit satisfaction income"
)
_QUANTITY = _words("price saleprice medv mpg charges sales strength tip")
# A table that ends in one of these has most likely had its label taken off.
_FEATURE = _words("embarked year month day hour age area region city country count size id")
_FEATURE_STEMS = _words("x f feat feature pixel px")

LAST, FIRST, ENOUGH = 3.0, 1.5, 3.0


def guess_label(fields: Sequence[Field]) -> Field | None:
    """The likeliest label among the usable columns. It may be continuous."""
    if len(fields) < 2:
        return None
    stem = common_stem([field.name for field in fields])
    if stem in _FEATURE_STEMS and fields[-1].is_number:
        return None
    if stem is not None:
        return _by_values(fields)
    first = fields[0]
    if not first.named and not first.is_number and _holds_classes(first):
        return max(fields[::-1], key=lambda f: 4.0 if f is first else _name_score(f))
    scores = {field: _score(field, fields) for field in fields}
    best = max(reversed(fields), key=scores.__getitem__)
    if scores[best] >= ENOUGH:
        return best
    if _holds_classes(first) and not _is_feature_name(first, also=("sex", "gender")):
        return first if all(field.is_number for field in fields[1:]) else None
    last = fields[-1]
    in_series = common_stem([fields[-2].name, last.name]) is not None
    return last if is_continuous(last) and not in_series and not _is_feature_name(last) else None


def is_continuous(field: Field) -> bool:
    """Whether a column holds a quantity, whose every value should not become a class."""
    if not field.is_number:
        return False
    repeats = field.number_count / field.distinct
    if not field.is_whole:
        return field.distinct > MOST_NUMBERED_CLASSES or (field.distinct > 5 and repeats < 2)
    if field.distinct <= MOST_NUMBERED_CLASSES:
        return field.distinct > 10 and repeats < 1.5 and not _is_numbered(field)
    return not (_is_numbered(field) and repeats >= 2)


def classes_of(field: Field, bins: int | None, limits: Limits) -> Categories:
    if bins and field.is_number and field.distinct > bins:
        limits.check("max_classes", bins, f"label_bins is {bins:,}", "Ask for fewer")
        return _quantile_classes(field, bins)
    if not bins and is_continuous(field) and not _could_be_codes(field):
        raise InputError(
            f"{field.name!r} is a quantity with {field.distinct:,} different values, not a set of "
            "classes. Set label_bins to cut it into classes, or choose another label."
        )
    if field.distinct == 0:
        raise InputError(f"{field.name!r} is empty. Choose another label, or none.")
    subject = f"{field.name!r} has {field.distinct:,} classes"
    limits.check("max_classes", field.distinct, subject, "Choose another label")
    return field.categories()


def _could_be_codes(field: Field) -> bool:
    """Whole numbers that the user names as the label get the benefit of the doubt."""
    return field.is_whole and (
        field.distinct <= MOST_NUMBERED_CLASSES or field.number_count >= 5 * field.distinct
    )


def _is_numbered(field: Field) -> bool:
    values = field.present()
    return values.min() in (0, 1) and float(values.max()) <= field.distinct


def _holds_classes(field: Field) -> bool:
    """A few values that recur, with hardly a gap."""
    rows = len(field.numbers)
    if field.is_number and (not field.is_whole or is_continuous(field)):
        return False
    return 2 <= field.distinct <= rows / (2 if field.is_number else 1.5)


def _name_score(field: Field) -> float:
    words = words_of(field.name)
    is_whole_name = len(words) == 1
    if _LABEL.intersection(words):
        return 10 if is_whole_name else 5
    if _OUTCOME.intersection(words) and (is_whole_name or "y" not in words):
        return 6 if is_whole_name else 2.5
    if _HINT.intersection(words):
        return 2 if is_whole_name else 1
    return 0


def _score(field: Field, fields: Sequence[Field]) -> float:
    """Name and place both count, if the values allow."""
    score = _name_score(field)
    place = LAST if field is fields[-1] else FIRST if field is fields[0] else 0
    if field.name.lower() in _QUANTITY and is_continuous(field):
        return ENOUGH - 0.1 if place != LAST and _holds_classes(fields[-1]) else ENOUGH
    if not score and place != LAST:
        return 0
    is_coordinate = field.name.lower() == "y" and any(f.name.lower() == "x" for f in fields)
    if score >= 6 and not is_coordinate:
        return score + place
    if not _holds_classes(field):
        return score + place if score >= 5 and place == LAST and is_continuous(field) else 0
    if not score and _is_feature_name(field):
        return 0
    # A hint anywhere is better than nothing, but yields to a last column that fits.
    return max(score + place, ENOUGH - 0.1 if score >= 2 else 0)


def _is_feature_name(field: Field, also: Sequence[str] = ()) -> bool:
    return any(word in _FEATURE or word in also for word in words_of(field.name))


def _by_values(fields: Sequence[Field]) -> Field | None:
    """With no names to go by, the label is the last column, or failing that the first."""
    first, last = fields[0], fields[-1]
    first_fits, last_fits = (_holds_classes(f) and not _is_border(f, fields) for f in (first, last))
    if first_fits and last_fits:
        is_like_neighbour = last.categories().values == fields[-2].categories().values
        if len(fields) > 3 and is_like_neighbour and last.distinct > 2 - (not first.is_number):
            return first
        two_words = first.distinct == 2 and not first.is_number and not first.gap_count
        return first if two_words and not last.is_number and last.distinct > 2 else last
    if last_fits or first_fits:
        return last if last_fits else first
    return None


def _is_border(field: Field, fields: Sequence[Field]) -> bool:
    """In a wide table of numbers, a column that is nearly always 0 is the corner of a picture."""
    return len(fields) >= 64 and field.is_number and np.mean(field.numbers == 0) > 0.97


def _quantile_classes(field: Field, bins: int) -> Categories:
    """Classes of about equal size, each named after the range of its values."""
    values = field.present().astype(np.float64)
    cuts = np.quantile(values, np.arange(1, bins) / bins, method="inverted_cdf")
    ranks = np.where(field.has_number(), np.searchsorted(cuts, field.numbers), np.nan)
    classes = replace(field, numbers=ranks, text=None).categories()
    codes = classes.codes[field.has_number()]
    ranges = [(part.min(), part.max()) for part in map(values.__getitem__, _masks(codes))]
    for digits in range(4, 18):
        ends = [[spell(float(f"{end:.{digits}g}")) for end in pair] for pair in ranges]
        names = tuple(low if low == high else f"{low} to {high}" for low, high in ends)
        if len({end for pair in ends for end in pair}) == len(np.unique(ranges)):
            break
    return Categories(classes.codes, names)


def _masks(codes: np.ndarray) -> list[np.ndarray]:
    return [codes == code for code in range(codes.max() + 1)]
