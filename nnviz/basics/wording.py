"""How numbers are written, so that pages, charts, reports and the command agree."""

import math


def number(value: float | None) -> str:
    """Three significant figures."""
    if value is None or not math.isfinite(value):
        return "–"
    if 999.5 <= abs(value) < 1e6:
        return f"{value:,.0f}"
    return f"{value + 0.0:.3g}".replace("e-0", "e-").replace("e+0", "e").replace("e+", "e")


def percent(share: float | None, digits: int = 0) -> str:
    """Only none is written as 0%, and only all as 100%."""
    if share is None or not math.isfinite(share):
        return "–"
    step = 10.0**-digits / 100
    if 0 < share < step / 2:
        return f"<{step:.{digits}%}"
    if 1 - step / 2 <= share < 1:
        return f">{1 - step:.{digits}%}"
    return f"{share:.{digits}%}"


def count(amount: int, noun: str, plural: str | None = None) -> str:
    return f"{amount:,} {noun if amount == 1 else plural or noun + 's'}"


def mean_and_std(mean: float, std: float) -> str:
    """A mean far smaller than the spread is rounding error, and is written as 0."""
    return f"mean {number(mean if abs(mean) > 1e-5 * std else 0)} · std {number(std)}"
