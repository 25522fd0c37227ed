"""The one error that is shown to people as a message, never as a traceback."""

import re
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

_PACKAGE = str(Path(__file__).parent)
_WORDING = {
    r"^Expected": "there must be",
    r"^Object missing required field (.*)": r"\1 is missing",
    r"^Object contains unknown field": "there is no such key as",
    r"^Invalid enum value (.*)": r"\1 is not one of its choices",
    r" \| null": "",
    r"`float`": "a number",
    r"`int`": "a whole number",
    r"`str`": "a text",
    r"`bool`": "true or false",
    r"`array`": "a list",
    r"`object`": "a table",
    r"of length >= (\d+)": r"that is at least \1 long",
    r"of length <= (\d+)": r"that is at most \1 long",
    r">= ": "of at least ",
    r"<= ": "of at most ",
    r" > ": " above ",
    r" < ": " below ",
    r", got ": ", and not ",
    r"`": "'",
}


class UserError(ValueError):
    """Bad input or a bad file. The message names the cause."""


def unknown(what: str, name: str, known: Iterable[str]) -> UserError:
    """The error for a wrong name, listing the right ones."""
    return UserError(f"There is no {what} called '{name}'. Choose from: {', '.join(known)}.")


def too_new(where: object, found: int, supported: int) -> UserError:
    """The error for a file from a later release."""
    return UserError(
        f"{where}: format {found} is newer than this Corrigo reads (format {supported}). "
        "Upgrade Corrigo to open it."
    )


def in_words(error: Exception) -> str:
    """A validation error, with its place in the file and its limits as a person would say them."""
    what, _, path = str(error).partition(" - at ")
    for pattern, words in _WORDING.items():
        what = re.sub(pattern, words, what)
    steps = re.findall(r"\.(\w+)|\[(\d+)\]", path)
    where = ", ".join(key or f"entry {int(index) + 1}" for key, index in steps)
    return f"{where}: {what}" if where else what


def users_error(error: BaseException, whose: str) -> UserError:
    """The error for a user's own code that raised or exited, with the last line of theirs."""
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(_PACKAGE)]
    theirs = [frame for frame in theirs if frame.filename == theirs[0].filename]
    where = f" at {theirs[-1].filename}, line {theirs[-1].lineno}" if theirs else ""
    what = traceback.format_exception_only(error)[-1].strip()
    return UserError(f"Your {whose} stopped{where}: {what[:500]}")


def printable(name: str) -> str:
    """A file's name as text. Control characters, and bytes that are not UTF-8, become hyphens."""
    return re.sub(r"[\x00-\x1f\ud800-\udfff]", "-", name)


def describe(error: UserError | OSError) -> str:
    """One line for a person about a mistake or about trouble with the disk."""
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return str(error)


@contextmanager
def needing(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional package into advice on how to install this extra."""
    try:
        yield
    except ImportError as error:
        raise UserError(
            f"This needs an optional package ({error}). "
            f'In Corrigo\'s folder, install it with: pip install ".[{extra}]"'
        ) from None


@contextmanager
def blaming(source: object) -> Iterator[None]:
    """Put a file's name before the cause of an error."""
    try:
        yield
    except UserError as error:
        raise UserError(
            f"{source}: {error}{'' if str(error).endswith(('?', '.')) else '.'}"
        ) from None
