"""A parser for the commonest large file: a table of pixels, whose every cell is 0 to 255.

It works on all the characters of a piece at once and writes rows straight into the matrix,
where a general parser builds columns that then have to be turned on their side.
"""

from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

_PIECE = 200_000  # bytes; a piece and its working arrays stay in the cache
_ZERO, _LINE_FEED = ord("0"), ord("\n")

Bytes = NDArray[np.uint8]


def parse_small_numbers(data: bytes, offset: int, separator: str, width: int) -> Bytes | None:
    """The (rows, width) matrix below `offset`, or None if anything else is in the text."""
    last_start = data.rfind(b"\n", offset, len(data) - 1) + 1
    if last_start <= offset:
        return None
    ending = b"\r\n" if data[last_start - 2] == ord("\r") else b"\n"
    cuts = [offset]
    while cuts[-1] < last_start:
        cuts.append(data.find(b"\n", min(cuts[-1] + _PIECE, last_start - 1)) + 1)
    pieces = [np.frombuffer(data, np.uint8, end - start, start) for start, end in pairwise(cuts)]
    if last_line := data[last_start:].rstrip(b"\r\n"):  # it may lack its line ending
        pieces.append(np.frombuffer(last_line + ending, np.uint8))
    tops = [0, *accumulate(map(count_line_feeds, pieces))]
    if 2 * tops[-1] * width > len(data) + 2:
        return None
    matrix = np.empty((tops[-1], width), np.uint8)

    def fill(share: range) -> bool:
        marks = ord(separator), ending
        return all(_fill(matrix[tops[i] : tops[i + 1]], pieces[i], *marks) for i in share)

    threads = min(pa.cpu_count(), len(pieces))
    with ThreadPoolExecutor(threads) as pool:
        shares = [range(first, len(pieces), threads) for first in range(threads)]
        return matrix if all(pool.map(fill, shares)) else None


def count_line_feeds(text: Bytes) -> int:
    starts = range(0, len(text), 2 * _PIECE)
    return sum(int(np.count_nonzero(text[at : at + 2 * _PIECE] == _LINE_FEED)) for at in starts)


def _fill(rows: Bytes, text: Bytes, separator: int, ending: bytes) -> bool:
    """Write the numbers in whole lines of text into `rows`, if the text holds nothing else."""
    height, width = rows.shape
    digits = np.full(len(text) + 3, 255, np.uint8)  # the margin lets every character look back
    np.subtract(text, _ZERO, out=digits[3:])
    is_digit = digits < 10
    ends = np.flatnonzero(is_digit[3:-1] > is_digit[4:])  # the last digit of each cell
    if (
        len(ends) != rows.size
        or np.count_nonzero(text == separator) != height * (width - 1)
        or np.count_nonzero(is_digit) != len(text) - height * (width - 1 + len(ending))
        or any(np.any(text[ends[width - 1 :: width] + i] != c) for i, c in enumerate(ending, 1))
    ):
        return False
    is_second = is_digit[1:] & is_digit[:-1]  # a digit that follows a digit
    has_leading_zero = is_second[2:] & ((digits[2:-1] == 0) > is_digit[1:-2])
    if has_leading_zero.any() or np.any(is_second[2:] & is_second[:-2]):
        return False  # 007, or four digits
    digits *= is_digit.view(np.uint8)
    values = digits[2:-1] * np.uint8(10)
    values += digits[3:]
    hundreds = digits[1:-2] * (is_second[2:] & is_second[1:-1]).view(np.uint8)
    if hundreds.max() > 2 or np.any((hundreds == 2) & (values > 55)):
        return False
    values += hundreds * np.uint8(100)
    values.take(ends, out=rows.reshape(-1), mode="clip")
    return True
