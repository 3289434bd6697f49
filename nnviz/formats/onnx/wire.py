"""Count an ONNX file's fields before it is parsed, when two bytes can become a whole node."""

from typing import Any

import onnx

from nnviz.errors import InputError
from nnviz.formats.guards import SMALLER

MOST_FIELDS = 500_000
_VARINT, _SIZED = 0, 2  # two of protobuf's wire types
_FIXED_BYTES = {1: 8, 5: 4}  # and the other two


def check_fields(content: bytes) -> None:
    """Packed weights are one field however many they are, so this takes no time for them."""
    waiting: list[tuple[Any, int, int]] = [(onnx.ModelProto.DESCRIPTOR, 0, len(content))]
    fields = 0
    while waiting:
        message, at, end = waiting.pop()
        while at < end:
            if (fields := fields + 1) > MOST_FIELDS:
                raise InputError(f"The model is too large: it has too many parts. {SMALLER}.")
            key, at = _varint(content, at)
            number, kind = divmod(key, 8)
            if kind not in (_VARINT, _SIZED):
                at += _FIXED_BYTES[kind]
                continue
            value, at = _varint(content, at)
            if kind == _SIZED:
                field = message.fields_by_number.get(number)
                if field and field.message_type:
                    waiting.append((field.message_type, at, min(at + value, end)))
                at += value


def _varint(content: bytes, at: int) -> tuple[int, int]:
    """Seven bits a byte, lowest first, until a byte without its top bit."""
    value = 0
    for place in range(10):
        value |= (content[at + place] & 0x7F) << 7 * place
        if content[at + place] < 0x80:
            return value, at + place + 1
    raise ValueError("The number never ends.")
