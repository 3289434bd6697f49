"""The limits on a file, each checked before the memory is spent."""

from math import ceil

from nnviz.limits import MB, Limits


def check_size(size: int, limits: Limits) -> None:
    subject = f"The file is {ceil(size / MB):,} MB"
    limits.check("max_upload_mb", size / MB, subject, "Keep fewer rows")


def check_unpacked(size: int, limits: Limits) -> None:
    subject = f"Unpacked, the file is {ceil(size / MB):,} MB or more"
    limits.check("max_unpacked_mb", size / MB, subject, "Keep fewer rows")


def check_columns(count: int, limits: Limits) -> None:
    limits.check("max_columns", count, f"The table has {count:,} columns", "Keep fewer columns")


def check_cells(count: int, limits: Limits) -> None:
    """For formats that store a cell in less than a byte. As text, each would take two or more."""
    check_unpacked(2 * count, limits)
