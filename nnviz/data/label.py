"""Guess which column holds the classes, from its name, its place and its values."""

from collections.abc import Sequence

import numpy as np

from nnviz.data.classes import is_continuous
from nnviz.data.names import common_stem, words_of
from nnviz.data.table import FEW_NUMBERS, Field


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Words that mark a label, with their scores as a whole name and as part of one.
_SIGNS = (
    (_words("label labels target targets"), 10, 4),
    (
        _words(
            "species diagnosis survived churn churned exited attrition fraud variety "
            "cultivar digit letter admit satisfaction"
        ),
        7.75,
        2.5,
    ),
    (_words("class classes classification klasse classe clase outcome"), 6, 2.5),
    (_words("y left"), 6, 0),
    (
        _words(
            "type category status result quality grade default response output decision approved "
            "purchase purchased disease stroke death survival spam risk income"
        ),
        2,
        1,
    ),
)
LAST, FIRST = 3, 1.5  # scores for a column's place
ENOUGH, SURE = 2, 6
MOST_UNNAMED_CLASSES = 100

# Names of a label that is a quantity.
_QUANTITIES = _words("label target y outcome price saleprice medv mpg charges sales strength tip")
# A table that ends in one of these has most likely had its label taken off.
_FEATURES = _words("embarked year season month day hour age area region city country count size id")
_FEATURE_STEMS = _words("x f feat feature pixel px")


def guess_label(fields: Sequence[Field]) -> Field | None:
    """The likeliest label among the usable columns. It may be continuous."""
    if len(fields) < 2:
        return None
    stem = common_stem([field.name for field in fields])
    if stem in _FEATURE_STEMS and fields[-1].is_number:
        return None
    return _by_name(fields) if stem is None else _by_values(fields)


def is_label_name(field: Field) -> bool:
    return _name_score(field) >= SURE


def _by_name(fields: Sequence[Field]) -> Field | None:
    scores = {field: _score(field, fields) for field in reversed(fields)}
    best = max(scores, key=scores.__getitem__)
    if scores[best] >= ENOUGH:
        return best
    last = fields[-1]
    in_series = common_stem([fields[-2].name, last.name]) is not None
    return last if is_continuous(last) and not in_series and not _is_feature(last) else None


def _score(field: Field, fields: Sequence[Field]) -> float:
    name, lower = _name_score(field), field.name.lower()
    is_first, is_last = field is fields[0], field is fields[-1]
    if not (name or is_first or is_last or lower in _QUANTITIES):
        return 0
    if lower == "y" and any(other.name.lower() == "x" for other in fields):  # a coordinate
        return LAST * (is_last and _holds_classes(field))
    score = name + LAST * is_last + FIRST * is_first
    if is_continuous(field):
        is_named = lower in _QUANTITIES or name == 4
        return max(score + is_last, ENOUGH) if is_named else 0
    if name >= SURE:
        return score
    if not _holds_classes(field) or (not name and _is_feature(field)):
        return 0
    if is_first and not field.named and not field.is_number:  # row names that repeat
        return SURE
    could_lead = is_first and lower not in ("sex", "gender", "male") and not _is_measured(field)
    if could_lead and all(f.is_number for f in fields[1:]):
        # Among numbers, a first column of classes beats a last one that may be a count.
        return max(score, LAST + 0.5 if fields[-1].distinct > 10 else ENOUGH)
    return score


def _name_score(field: Field) -> float:
    words = [word for word in words_of(field.name) if word not in ("is", "flag")]
    for signs, as_whole, as_part in _SIGNS:
        if signs.intersection(words):
            return as_whole if len(words) == 1 else as_part
    return 0


def _is_feature(field: Field) -> bool:
    """Such as Region_Code or first_order_year, but not TenYearCHD."""
    words = words_of(field.name)
    return len(words) < 4 and not _FEATURES.isdisjoint(words if len(words) < 3 else words[-1:])


def _holds_classes(field: Field) -> bool:
    """Whether a few values recur."""
    if field.is_number and (not field.is_whole or is_continuous(field)):
        return False
    most = len(field.numbers) / (2 if field.is_number else 1.5)
    return 2 <= field.distinct <= min(most, MOST_UNNAMED_CLASSES)


def _is_measured(field: Field) -> bool:
    """Many numbers far apart, such as 200, 250, 315 ..., are settings rather than class codes."""
    if not field.is_number or field.distinct <= FEW_NUMBERS:
        return False
    return float(field.present().max()) > 2 * field.distinct


def _by_values(fields: Sequence[Field]) -> Field | None:
    """With no names to go by, the label is the last column unless the first is likelier."""
    first, last = fields[0], fields[-1]
    first_fits, last_fits = (_holds_classes(f) and not _is_corner(f, fields) for f in (first, last))
    if first_fits and not _is_measured(first) and (not last_fits or _first_is_likelier(fields)):
        return first
    return last if last_fits else None


def _first_is_likelier(fields: Sequence[Field]) -> bool:
    first, neighbour, last = fields[0], fields[-2], fields[-1]
    if first.is_number or first.gap_count:
        return False
    if len(fields) > 3 and last.categories().values == neighbour.categories().values:
        return True  # the last column is one of a run of like features
    if last.is_number:  # perhaps a count
        is_better = first.distinct == 2 or first.distinct > last.distinct
        return is_better and last.distinct > 10 and all(f.is_number for f in fields[1:])
    return first.distinct == 2 < last.distinct


def _is_corner(field: Field, fields: Sequence[Field]) -> bool:
    """In a table of pixels, the first and last are nearly always 0."""
    is_wide = len(fields) >= 64 and field.is_number
    return is_wide and bool(np.mean(field.numbers == 0) > 0.97)
