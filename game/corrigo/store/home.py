"""The home folder, which holds a person's recordings and learners."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from corrigo import shipped
from corrigo.errors import UserError


@dataclass(frozen=True)
class Home:
    """Its folders are made when something is first written, never by reading."""

    root: Path

    @property
    def recordings(self) -> Path:
        return self.root / "recordings"

    @property
    def policies(self) -> Path:
        return self.root / "policies"

    @property
    def tracks(self) -> Path:
        return self.root / "tracks"

    @property
    def drafts(self) -> Path:
        """Tracks that were changed in the editor and not saved."""
        return self.tracks / "drafts"

    @property
    def exports(self) -> Path:
        """Where the game puts videos and packed learners."""
        return self.root / "exports"

    def recording_paths(self) -> list[Path]:
        return visible_files(self.recordings, "*.jsonl")

    def find_recording(self, typed: Path) -> Path:
        """Look for the path as typed, then in this home, then among the shipped recordings."""
        inside = (
            folder / typed for home in (self, SHIPPED) for folder in (home.root, home.recordings)
        )
        return next((path for path in (typed, *inside) if path.is_file()), typed)


SHIPPED = Home(shipped.ROOT)


def visible_files(folder: Path, pattern: str) -> list[Path]:
    """Hidden files are left out, such as the `._NAME` that macOS puts beside each on exFAT."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("."))


def find_home(option: str | os.PathLike[str] | None = None) -> Home:
    """`--home`, else `CORRIGO_HOME`, else the checkout, else the platform's user data folder."""
    default = shipped.ROOT if shipped.IN_CHECKOUT else platformdirs.user_data_path("corrigo", False)
    root = Path(option or os.environ.get("CORRIGO_HOME") or default).expanduser().resolve()
    if root.exists() and not root.is_dir():
        raise UserError(f"{root}: the home must be a folder, and this is a file.")
    return Home(root)
