"""What a column's name says about it."""

import re
from collections.abc import Sequence

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\d_A-Z]*|\d+")
_INDEX = re.compile(
    r"(?i)unnamed: ?\d+|index|idx|#|(row|s|sr|sl|serial)?[ ._]*(no|nr|num|number)\.?"
    r"|row[ ._]?(names?)?"
)
_SERIAL = re.compile(r"(?i:number|num|code|[ _](no|nr))\.?$|[a-z]No$")
_IDENTIFIER = re.compile(r"(?i)id|.*(uuid|guid)|(customer|user|patient|passenger|client|row)id")


def words_of(name: str) -> list[str]:
    """["loan", "status"] for Loan_Status, loanStatus or "loan status"."""
    return [word.lower() for word in _WORD.findall(name)]


def is_index_name(name: str) -> bool:
    return bool(_INDEX.fullmatch(name))


def is_identifier_name(name: str) -> bool:
    if "id" not in name.lower():
        return False
    words = words_of(name)
    return bool(_IDENTIFIER.fullmatch(name)) or "id" in (*words[:1], *words[-1:])


def is_serial_name(name: str) -> bool:
    """Such as EmployeeNumber or "Order no.", which may also be a count."""
    return bool(_SERIAL.search(name))


def is_personal_name(name: str) -> bool:
    return name.lower().endswith(("name", "email", "phone"))


def common_stem(names: Sequence[str]) -> str | None:
    """ "pixel" for pixel0, pixel1 ...; None unless the names differ only in their numbers."""
    stems = {re.sub(r"[\d_ .]+", "", name).lower() for name in names}
    return stems.pop() if len(stems) == 1 else None
