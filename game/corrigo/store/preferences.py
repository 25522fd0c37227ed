"""Small JSON files that the game rewrites whole: the settings and the progress."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import msgspec

from corrigo.errors import UserError
from corrigo.store import versioned
from corrigo.store.atomic import locked, write_atomically

MAX_FILE_BYTES = 4_000_000


@dataclass(frozen=True)
class Preferences[T: msgspec.Struct]:
    """Every field of `kind` has a default, so an older format reads as the present one."""

    path: Path
    kind: type[T]
    format: int

    def read(self) -> T:
        if not self.path.exists():
            return self.kind()
        with self.path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES)
        found = versioned.decode(data, self.kind, self.format, self.path, f"{self.path.stem} file")
        return msgspec.structs.replace(found, format=self.format)

    def change(self, how: Callable[[T], T]) -> None:
        """A file that cannot be read is set aside, never replaced."""
        with locked(self.path.parent):
            try:
                old = self.read()
            except UserError:
                self.path.rename(self.path.with_stem(f"{self.path.stem}-unread-{time.time_ns()}"))
                old = self.kind()
            write_atomically(self.path, versioned.encode(how(old)))
