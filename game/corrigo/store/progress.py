"""How far the player has got: `progress.json` in the home folder."""

from collections.abc import Callable
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from corrigo.errors import UserError
from corrigo.store.home import Home
from corrigo.store.preferences import Preferences
from corrigo.tracks.spec import TrackSpec

FORMAT = 3
CAR_SLOT, QUAD_SLOT = "graduate", "fledgling"
"""The keys in `Progress.learners` of the player's car and of its quadcopter."""
OWN = ""
"""The name of the player's learner in a finishing order."""
Medal = Literal["bronze", "silver", "gold"]
Star = Literal["clean", "podium", "quick-study"]
Count = Annotated[int, Meta(ge=0, le=1000)]


class LastRun(Struct, frozen=True):
    """The last run in the workshop, which opens there again."""

    learner: str
    mode: str
    track: TrackSpec


class Record(Struct, frozen=True):
    """The best that has been done in one event, over all tries."""

    stars: frozenset[Star] = frozenset()
    race_time_s: Annotated[float, Meta(gt=0, le=1e6)] | None = None
    """Seconds a lap, in an exam or a race."""
    tries: Count = 0
    """How many learners a Daily has had."""
    order: Annotated[tuple[str, ...], Meta(max_length=20)] = ()
    """Who finished where, in the race in which the player was placed best."""

    @property
    def place(self) -> int | None:
        return self.order.index(OWN) + 1 if OWN in self.order else None


class Progress(Struct, frozen=True):
    format: Annotated[int, Meta(ge=1)] = FORMAT
    medals: dict[int, Medal] = {}
    """The best medal won in each lesson."""
    steps: dict[int, Count] = {}
    """How many steps are done of each lesson that is under way."""
    learners: dict[str, str] = {}
    """The name of the learner that plays each part: the career's driver, a twin, a Daily's."""
    last: Count | LastRun | None = None
    """Format 1 may have a lesson's number here, which `steps` and `medals` also tell."""
    records: dict[str, Record] = {}
    """The record in each event, by the event's key."""
    trophies: dict[str, Medal] = {}
    """The best trophy of each cup, by the cup's name."""
    told: frozenset[str] = frozenset()
    """The ideas that have been explained."""

    def __post_init__(self) -> None:
        """In format 1 the car had another key until it had graduated."""
        earlier = (self.learners[key] for key in ("pupil", "copycat") if key in self.learners)
        if name := next(earlier, None):
            self.learners.setdefault(CAR_SLOT, name)

    def record(self, key: str) -> Record:
        return self.records.get(key, Record())

    def with_result(
        self, key: str, race_time_s: float | None, stars: frozenset[Star] = frozenset()
    ) -> Progress:
        """Stars are never lost, and the better time stays."""
        old = self.record(key)
        best = min(filter(None, (old.race_time_s, race_time_s)), default=None)
        return self.with_record(key, replace(old, stars=old.stars | stars, race_time_s=best))

    def with_order(self, key: str, order: tuple[str, ...]) -> Progress:
        """A race counts only if it is the player's best place in this event so far."""
        old, new = self.record(key), replace(self.record(key), order=order)
        is_better = new.place and (not old.place or new.place < old.place)
        return self.with_record(key, new) if is_better else self

    def with_record(self, key: str, record: Record) -> Progress:
        return replace(self, records=self.records | {key: record})

    def with_learner(self, part: str, name: str) -> Progress:
        return replace(self, learners=self.learners | {part: name})


def progress_file(home: Home) -> Preferences[Progress]:
    return Preferences(home.root / "progress.json", Progress, FORMAT)


class Logbook:
    """The progress on disk, with any changes that could not be saved, so that play can go on.

    Only the changes are ever saved, so another copy of the game loses none of its own.
    """

    def __init__(self, home: Home) -> None:
        self.home, self._unsaved = home, list[Callable[[Progress], Progress]]()

    def read(self) -> Progress:
        """A damaged file counts as no progress. Saving sets it aside."""
        try:
            return self._changed(progress_file(self.home).read())
        except UserError, OSError:
            return self._changed(Progress())

    def change(self, how: Callable[[Progress], Progress]) -> None:
        self._unsaved.append(how)

    def save(self) -> None:
        if self._unsaved:
            progress_file(self.home).change(self._changed)
            self._unsaved.clear()

    def _changed(self, progress: Progress) -> Progress:
        for change in self._unsaved:
            progress = change(progress)
        return progress
