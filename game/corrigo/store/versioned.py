"""Decoding a JSON object that states its format version."""

from typing import Any

import msgspec

from corrigo.errors import UserError, in_words, too_new
from corrigo.names import SENSORS, VEHICLES
from corrigo.world.vehicles.base import Vehicle

DECODE_ERRORS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class _Versioned(msgspec.Struct):
    format: int


def decode[T](data: bytes, kind: type[T], supported: int, where: object, what: str) -> T:
    """The version is read first: a newer file is reported as newer, not as damaged."""
    if not data.strip():
        raise UserError(f"{where}: the file is empty.")
    try:
        text = data.decode("utf-8-sig")
        version = msgspec.json.decode(text, type=_Versioned).format
        if version > supported:
            raise too_new(where, version, supported)
        return msgspec.json.decode(text, type=kind, dec_hook=_from_its_table)
    except DECODE_ERRORS as error:
        raise UserError(f"{where}: damaged, or not a Corrigo {what} ({in_words(error)}).") from None


def _from_its_table(kind: type, stored: Any) -> object:
    """A vehicle or a sensor is stored under its name, which its table turns into its class."""
    table, key = (VEHICLES, "kind") if kind is Vehicle else (SENSORS, "name")
    return msgspec.convert(stored, table[str(dict(stored).get(key))])


def encode(value: msgspec.Struct) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value)) + b"\n"
