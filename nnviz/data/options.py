"""Corrections to how a file is read."""

import codecs
import csv
import io
from collections.abc import Mapping
from typing import Any, Literal, get_args

import numpy as np
from pydantic import Field, field_validator

from nnviz.basics.options import Options

ForcedRole = Literal["number", "category", "left-out"]

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "space": " "}
DECIMAL_MARKS = {"point": ".", "comma": ","}
# These decide how a file is parsed, so changing one means reading the file again.
LAYOUT_OPTIONS = ("separator", "header", "decimal", "encoding", "sheet")


class ReadOptions(Options):
    """A layout option of None means "work it out"."""

    label: str | bool = Field(default=True, description="The column that holds each row's class.")
    label_bins: int | None = Field(
        default=None,
        ge=2,
        description="Cut a continuous label into this many classes of equal size.",
    )
    separator: str | None = Field(
        default=None,
        description="What divides cells: comma, semicolon, tab, bar, space or a character.",
    )
    header: bool | None = Field(
        default=None, description="Whether the first row names the columns."
    )
    decimal: str | None = Field(default=None, description="The decimal mark: point or comma.")
    encoding: str | None = Field(
        default=None, description="The text encoding, such as utf-8 or cp1252."
    )
    sheet: str | None = Field(
        default=None, description="The sheet of a workbook, or the file in a zip."
    )
    roles: tuple[tuple[str, ForcedRole], ...] = Field(
        default=(), description="Roles for columns, such as zip=category,age=number,notes=left-out."
    )
    gaps: Literal["mean", "median", "zero", "drop"] = Field(
        default="mean", description="What fills an empty number cell, or drop to leave its row out."
    )

    def as_text(self) -> dict[str, str]:
        """Any text for `label` names a column, so a guessed label is written by omission."""
        unsaid = {"label": self.label is True, "roles": not self.roles}
        return {name: text for name, text in super().as_text().items() if not unsaid.get(name)}

    def text_of(self, name: str) -> str:
        if name == "label":
            return self.label if isinstance(self.label, str) else ""
        if name == "separator":
            words = {mark: word for word, mark in SEPARATORS.items()}
            return words.get(self.separator or "", self.separator or "")
        if name == "roles":
            text = io.StringIO()
            csv.writer(text).writerow(f"{column}={role}" for column, role in self.roles)
            return text.getvalue().removesuffix("\r\n")
        return super().text_of(name)

    @field_validator("label", mode="before")
    @classmethod
    def _read_label(cls, value: Any) -> Any:
        if value is None or value == "":
            return False
        return value if isinstance(value, bool | np.bool_) else str(value)  # names may be numbers

    @field_validator("label_bins", *LAYOUT_OPTIONS, mode="before")
    @classmethod
    def _read_blank(cls, value: Any) -> Any:
        return None if value == "" else value

    @field_validator("sheet", mode="before")
    @classmethod
    def _read_sheet(cls, value: Any) -> Any:
        return str(value) if type(value) is int else value  # a sheet may be called 2024

    @field_validator("separator")
    @classmethod
    def _read_separator(cls, value: str | None) -> str | None:
        if value is None:
            return None
        mark = {**SEPARATORS, "\\t": "\t"}.get(value.lower(), value)
        if len(mark) != 1 or not mark.isascii() or mark.isalnum() or mark in "\"'\r\n\0":
            raise ValueError(
                f"separator cannot be {value[:60]!r}. "
                f"Give {', '.join(SEPARATORS)} or one punctuation mark."
            )
        return mark

    @field_validator("decimal")
    @classmethod
    def _read_decimal(cls, value: str | None) -> str | None:
        if value is None or value in DECIMAL_MARKS.values():
            return value
        if value.lower() not in DECIMAL_MARKS:
            raise ValueError(f"decimal cannot be {value[:60]!r}. Give point or comma.")
        return DECIMAL_MARKS[value.lower()]

    @field_validator("encoding")
    @classmethod
    def _read_encoding(cls, value: str | None) -> str | None:
        if value is None:
            return None
        try:
            "a".encode(value)  # codecs.lookup alone accepts zip and others that are not for text
        except (LookupError, ValueError):
            raise ValueError(
                f"There is no encoding called {value[:60]!r}. Try utf-8, utf-16 or cp1252."
            ) from None
        return codecs.lookup(value).name

    @field_validator("roles", mode="before")
    @classmethod
    def _read_roles(cls, value: Any) -> Any:
        """Take a mapping, pairs or text, and give sorted pairs, which can be hashed."""
        try:
            if isinstance(value, str):
                items = next(csv.reader([value], skipinitialspace=True))
                value = [item.rpartition("=")[::2] for item in items]
            pairs = value.items() if isinstance(value, Mapping) else value or ()
            roles = {str(name): role for name, role in pairs}
        except (csv.Error, TypeError, ValueError):
            raise ValueError("Write roles like zip=category,notes=left-out.") from None
        for name, role in roles.items():
            if not name or role not in get_args(ForcedRole):
                raise ValueError(
                    f"roles cannot hold {f'{name}={role}'[:60]!r}. "
                    "Write a column's name, =, and number, category or left-out."
                )
        return tuple(sorted(roles.items()))
