"""Decoding a JSON object that states its format version."""

from typing import TypeVar

import msgspec

from corrigo.errors import UserError, too_new

T = TypeVar("T")

DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Versioned(msgspec.Struct):
    format: int


def decode(data: bytes, kind: type[T], supported: int, where: object, what: str) -> T:
    """The version is read first: a newer file is reported as newer, not as damaged."""
    if not data.strip():
        raise UserError(f"{where}: the file is empty.")
    try:
        text = data.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > supported:
            raise too_new(where, version, supported)
        return msgspec.json.decode(text, type=kind)
    except DECODE_ERRORS as error:
        raise UserError(f"{where}: damaged, or not a Corrigo {what} ({error}).") from None


def encode(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
