"""Reading a TOML file that a person has typed: a track, a vehicle or an experiment."""

import tomllib
from collections.abc import Collection
from pathlib import Path
from typing import Any

import msgspec

from corrigo.errors import UserError, blaming, in_words

MAX_FILE_BYTES = 2_000_000


def read_table(
    path: Path, what: str, words: Collection[str] = (), advice: str = ""
) -> dict[str, Any]:
    """Keys may be in any letter case, and so may the values of the keys in `words`."""
    if not path.is_file():
        raise UserError(f"{path}: there is no such {what} file.")
    if path.stat().st_size > MAX_FILE_BYTES:
        raise UserError(f"{path}: a {what} file may hold at most {MAX_FILE_BYTES:,} bytes.")
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError:
        raise UserError(f"{path}: not UTF-8 text. Save the {what} as UTF-8.") from None
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise UserError(f"{path}: not a TOML {what}: {error}.{advice}") from None
    if not table:
        raise UserError(f"{path}: the file is empty.")
    with blaming(path):
        return dict(_lower_case(table, words))


def converted[T](table: object, kind: type[T]) -> T:
    try:
        return msgspec.convert(table, kind)
    except msgspec.ValidationError as error:
        raise UserError(in_words(error)) from None


def _lower_case(value: Any, words: Collection[str], is_word: bool = False) -> Any:
    if isinstance(value, str):
        return value.lower() if is_word else value
    if isinstance(value, list):
        return [_lower_case(item, words, is_word) for item in value]
    if not isinstance(value, dict):
        return value
    table = {k.lower(): _lower_case(item, words, k.lower() in words) for k, item in value.items()}
    if len(table) < len(value):
        raise UserError("a key is there twice, in different letter cases")
    return table
