"""Writing files so that a kill, a full disk or a second copy of the game damages nothing."""

import itertools
import os
import secrets
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import filelock

from corrigo.errors import UserError

REPLACE_TRIES = 20
LOCK_WAIT_S = 10


def write_atomically(path: Path, data: bytes) -> None:
    """Of two processes that write one file at once, one wins, and neither fails."""
    with _drafted(path, ".part") as draft, draft.open("xb") as file:
        file.write(data)
        file.flush()
        os.fsync(file.fileno())


@contextmanager
def new_file(path: Path) -> Iterator[Path]:
    """Write to what this yields, and `path` appears whole at the end. It must not exist yet."""
    refuse_existing(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    with _drafted(path, f".part{path.suffix}") as draft:
        yield draft
        refuse_existing(path)


def refuse_existing(path: Path) -> None:
    if path.exists():
        raise UserError(f"{path} is there already, and nothing is overwritten. Give another name.")


def numbered(path: Path) -> Iterator[Path]:
    """Yield the path itself, and then the same with _2, _3 and so on after its stem."""
    yield path
    yield from (path.with_stem(f"{path.stem}_{n}") for n in itertools.count(2))


def free_path(path: Path) -> Path:
    return next(each for each in numbered(path) if not each.exists())


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Make the folder if need be, and keep other copies of the game out of it."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        with filelock.FileLock(folder / ".lock", timeout=LOCK_WAIT_S):
            yield
    except filelock.Timeout:
        raise UserError(f"{folder}: another copy of Corrigo is holding it.") from None


@contextmanager
def claimed(lock: Path, refusal: str) -> Iterator[None]:
    """Hold a lock for a long job, or refuse at once if another process has it."""
    with ExitStack() as stack:
        try:
            stack.enter_context(filelock.FileLock(lock, timeout=0))
        except filelock.Timeout:
            raise UserError(refusal) from None
        yield


@contextmanager
def _drafted(path: Path, suffix: str) -> Iterator[Path]:
    prefix = f".{zlib.crc32(os.fsencode(path.name)):08x}-"
    draft = path.with_name(f"{prefix}{secrets.token_hex(4)}{suffix}")
    try:
        yield draft
        _move_into_place(draft, path)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename = str(path)
        raise
    finally:
        draft.unlink(missing_ok=True)
    # A killed process cannot remove its draft, so the next one that has written this file does.
    for old in path.parent.glob(f"{prefix}*.part*"):
        with suppress(OSError):
            old.unlink()


def _move_into_place(draft: Path, path: Path) -> None:
    for tries_left in reversed(range(REPLACE_TRIES)):
        try:
            draft.replace(path)
            return
        except FileNotFoundError:
            # Another process has written the file meanwhile, and cleared this draft away.
            if path.exists():
                return
            raise
        except PermissionError:
            # Windows refuses to replace a file while another process is reading it.
            if not tries_left:
                raise
            time.sleep(0.01)
