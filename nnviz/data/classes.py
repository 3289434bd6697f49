"""Turn a column into classes or categories."""

import re
import unicodedata
from collections import defaultdict
from dataclasses import replace

import numpy as np

from nnviz.data.dataset import Categories
from nnviz.data.table import Field, spell
from nnviz.errors import InputError
from nnviz.limits import Limits

MOST_NUMBERED_CLASSES = 30  # a column with more different numbers is a quantity
_CLASS_NAME = re.compile(r"(?i)labels?|class(es)?|target")


def is_continuous(field: Field) -> bool:
    """Whether a column holds a quantity, whose every value should not become a class."""
    if not field.is_number:
        return False
    repeats = field.number_count / field.distinct
    if not field.is_whole:
        return field.distinct > MOST_NUMBERED_CLASSES or (field.distinct > 5 and repeats < 2)
    if _CLASS_NAME.fullmatch(field.name) and _is_numbered(field, unused=field.distinct):
        return False
    if field.distinct <= MOST_NUMBERED_CLASSES:
        return field.distinct > 10 and repeats < 1.5 and not _is_numbered(field)
    return not (_is_numbered(field) and repeats >= 2)


def needs_bins(field: Field) -> bool:
    """Whether a column can be the label only once it is cut into ranges."""
    return is_continuous(field) and not _could_be_codes(field)


def classes_of(field: Field, bins: int | None, limits: Limits) -> Categories:
    if bins and field.is_number and field.distinct > bins:
        limits.check("max_classes", bins, f"label_bins is {bins:,}", "Ask for fewer")
        return _quantile_classes(field, bins)
    if not bins and needs_bins(field):
        raise InputError(
            f"{field.name!r} is continuous, with {field.distinct:,} different values. "
            "Set label_bins to cut it into classes, or choose another label."
        )
    if field.distinct == 0:
        raise InputError(f"{field.name!r} is empty. Choose another label, or none.")
    subject = f"{field.name!r} has {field.distinct:,} classes"
    limits.check("max_classes", field.distinct, subject, "Choose another label")
    return categories_of(field)


def categories_of(field: Field) -> Categories:
    """The column's values, with "male", "MALE" and "male." as one, spelt the commonest way."""
    found = field.categories()
    alike = defaultdict(list)
    for code, value in enumerate(found.values):
        alike[_gist(value)].append(code)
    if len(alike) == len(found.values):
        return found
    counts = np.bincount(found.codes + 1)[1:]
    chosen = np.arange(len(found.values))
    for codes in alike.values():
        spellings = [found.values[code] for code in codes]
        # Where case carries meaning, as in the genotypes AaBb and aabb, it is uneven.
        is_even = all(s in (s.lower(), s.upper(), s.title(), s.capitalize()) for s in spellings)
        if is_even:
            chosen[codes] = max(codes, key=counts.__getitem__)
    kept, ranks = np.unique(chosen, return_inverse=True)
    return Categories(
        np.append(ranks, -1).astype(np.int32)[found.codes],
        tuple(found.values[code] for code in kept),
        tuple((found.values[a], found.values[b]) for a, b in enumerate(chosen) if a != b),
    )


def _gist(value: str) -> str:
    """A value without its case or final full stop, unless it is a short code such as a or A."""
    gist = unicodedata.normalize("NFKC", value).casefold().removesuffix(".")
    return gist if len(gist) > 2 or gist == "no" else unicodedata.normalize("NFC", value)


def _could_be_codes(field: Field) -> bool:
    """Whole numbers that the user names as the label get the benefit of the doubt."""
    return field.is_whole and (
        field.distinct <= MOST_NUMBERED_CLASSES or field.number_count >= 5 * field.distinct
    )


def _is_numbered(field: Field, unused: int = 0) -> bool:
    """Whether the values count up from 0 or 1, with at most so many numbers unused."""
    values = field.present()
    return 0 <= values.min() <= 1 + unused / 10 and float(values.max()) <= field.distinct + unused


def _quantile_classes(field: Field, bins: int) -> Categories:
    """Classes of about equal size, each named after the range of its values."""
    values = np.sort(field.present()).astype(np.float64)
    highs = np.unique(np.quantile(values, np.arange(1, bins + 1) / bins, method="inverted_cdf"))
    if len(highs) == 1:  # most values tie for the top, so set the others apart from them
        highs = np.append(values[values < highs[0]][-1:], highs)
    lows = values[np.append(0, np.searchsorted(values, highs[:-1], side="right"))]
    ranks = np.where(field.has_number(), np.searchsorted(highs, field.numbers), np.nan)
    codes = replace(field, numbers=ranks, text=None).categories().codes
    ends = _rounded({*lows.tolist(), *highs.tolist()})
    ranges = zip(lows.tolist(), highs.tolist(), strict=True)
    return Categories(
        codes, tuple(ends[a] if a == b else f"{ends[a]} to {ends[b]}" for a, b in ranges)
    )


def _rounded(numbers: set[float]) -> dict[float, str]:
    """Each number with as few digits as keep them all apart."""
    for digits in range(4, 17):
        texts = {number: spell(float(f"{number:.{digits}g}")) for number in numbers}
        if len(set(texts.values())) == len(numbers):
            return texts
    return {number: spell(number) for number in numbers}
