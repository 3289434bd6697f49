"""How people write numbers and gaps. The patterns suit both Python's and Arrow's engines."""

import re

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from nnviz.data import arrow
from nnviz.data.table import FEW_NUMBERS, STAND_INS

GAPS = ("", "?", "NA", "N/A", "n/a", "NaN", "nan", "NAN", "null", "NULL", "#N/A", "<NA>", "\\N")
GAP = "|".join(map(re.escape, GAPS))
CODE = r"0[0-9]+|[0-9]{16,}"  # digits that a number would not give back as they were written
OTHER_MARK = {".": ",", ",": "."}

_SPACE = " \u00a0\u202f\u2009"
_MONEY = f"(?:[$€£¥₹][{_SPACE}]?)"


def _plain(mark: str) -> str:
    return rf"[-+]?(?:[0-9]+(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+]?[0-9]+)?"


def _dressed(mark: str) -> str:
    """With thousands separators, a currency or per cent sign, or an accountant's minus."""
    group = f"[{OTHER_MARK[mark]}'’{_SPACE}]"
    thousands = f"{group}[0-9]{{3}}"
    lakhs = f"[1-9][0-9]?(?:{group}[0-9]{{2}})+{thousands}"
    grouped = f"[1-9][0-9]{{0,2}}(?:{thousands})+|{lakhs}"
    digits = rf"(?:(?:{grouped}|[0-9]+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)(?:[eE][-+−]?[0-9]+)?"
    amount = rf"{digits}(?:[{_SPACE}]?[%$€£¥₹])?"
    signed = rf"[-+−–]?{_MONEY}?{amount}|{_MONEY}[-−]{amount}"
    return rf"{signed}|{_MONEY}?\({_MONEY}?{amount}\)|{digits}-"


PLAIN = {mark: _plain(mark) for mark in OTHER_MARK}
NUMBER = {mark: _dressed(mark) for mark in OTHER_MARK}
_NUMBER = {mark: re.compile(pattern) for mark, pattern in NUMBER.items()}
_WITH_UNIT = re.compile(r"[-+]?[0-9][0-9.,]*( ?[A-Za-zµ°][A-Za-z/²³]{0,7})")
_BLANK = re.compile(f"{GAP}|{STAND_INS}")


def is_number(cell: str) -> bool:
    """With either decimal mark."""
    return cell.isdigit() or bool(_NUMBER["."].fullmatch(cell) or _NUMBER[","].fullmatch(cell))


def is_word(cell: str) -> bool:
    return not is_number(cell) and not _BLANK.fullmatch(cell)


def guess_decimal(cells: set[str], separator: str) -> tuple[str, str | None]:
    """The mark that more cells need, and a note if they allow both, as 1,234 does."""
    marked = sorted(cell for cell in cells if "," in cell or "." in cell)
    marked = marked[:: 1 + len(marked) // 5000]
    points, commas = ({c for c in marked if _NUMBER[mark].fullmatch(c)} for mark in ".,")
    if len(points) != len(commas):
        return "." if len(points) > len(commas) else ",", None
    with_comma = min((cell for cell in points if "," in cell), default=None)
    with_point = min((cell for cell in points if "." in cell), default=None)
    mark = "," if with_comma and separator == ";" else "."
    example = with_comma or (with_point if separator == ";" else None)
    name = "comma" if mark == "," else "point"
    doubt = (
        f"Numbers such as {example} were read with a decimal {name}. Set decimal if that is wrong."
    )
    return mark, doubt if example else None


def find_gaps(texts: pa.Array) -> NDArray[np.bool_]:
    """Among codes such as EU and AS, NA is North America."""
    gaps = arrow.matches(texts, GAP)
    are_codes = (
        2 <= np.count_nonzero(~gaps) <= 26**2 and arrow.matches(texts, "[A-Z]{2}")[~gaps].all()
    )
    return gaps & ~arrow.matches(texts, "NA") if are_codes else gaps


def shared_unit(texts: pa.Array) -> str | None:
    """The unit that ends each of many different amounts, such as the mm of "39.1 mm"."""
    found = len(texts) > FEW_NUMBERS and _WITH_UNIT.fullmatch(texts[0].as_py())
    if not found or not arrow.matches(texts, f"[-+]?[0-9][0-9.,]*{found[1]}").all():
        return None
    return found[1]


def parse_numbers(texts: pa.Array, mark: str) -> NDArray[np.float64]:
    """The finite number that each text spells, or NaN."""
    numbers = np.full(len(texts), np.nan)
    full_width = pc.match_substring_regex(texts, "[\uff10-\uff19]")  # as East Asian keyboards type
    if pc.any(full_width).as_py():
        texts = pc.if_else(full_width, pc.utf8_normalize(texts, "NFKC"), texts)
    found = np.flatnonzero(arrow.matches(texts, NUMBER[mark]))
    if len(found) == 0:
        return numbers
    texts, divisor = arrow.take(texts, found), np.ones(len(found))
    if not arrow.matches(texts, PLAIN[mark]).all():
        divisor[arrow.matches(texts, ".*%.*")] = 100
        texts = pc.replace_substring_regex(texts, "[−–(]", "-")
        texts = pc.replace_substring_regex(texts, f"[^-+0-9eE{mark}]", "")
        texts = pc.replace_substring_regex(texts, "^(.*)-$", r"-\1")
    if mark == ",":
        texts = pc.replace_substring(texts, ",", ".")
    numbers[found] = arrow.to_numpy(texts.cast(pa.float64()), np.float64) / divisor
    numbers[np.isinf(numbers)] = np.nan
    return numbers
