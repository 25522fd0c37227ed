"""A learner's recordings: adding them, finding them, and telling when they have changed."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from corrigo.errors import printable
from corrigo.store.atomic import locked, numbered, write_atomically
from corrigo.store.fingerprint import Fingerprint, Index, fingerprint
from corrigo.store.home import SHIPPED, Home
from corrigo.store.learners.learner import Learner
from corrigo.store.lines import Erased
from corrigo.store.recording import ERASURES, SUFFIX, Recording, erasures_path


def relinked(learner: Learner, home: Home) -> Learner:
    """The learner, with the present names of recordings that were renamed outside the game."""
    lost = {
        name: known
        for name, known in learner.fingerprints.items()
        # A header alone could be that of any try of the same drill.
        if known.lines > 1 and not known.fits(home.recordings / name)
    }
    taken, names = set(learner.recordings) - set(lost), {}
    index, copies = Index((known, name) for name, known in lost.items()), defaultdict(list)
    for path in home.recording_paths() if lost else ():
        if path.name not in taken and path.stem == _storable(path):
            for name in index.fitting(path):
                copies[name].append(path)
    for name in lost:
        free = [path for path in copies[name] if path.name not in taken]
        if found := max(free, key=_erasure_count) if free[1:] else next(iter(free), None):
            names[name] = found.name
            taken.add(found.name)
    renamed = learner.renaming(names)
    return renamed if len(set(renamed.recordings)) == len(learner.recordings) else learner


def changes(learner: Learner, home: Home) -> dict[str, str]:
    """By name, what has become of each recording that is no longer what the learner knows."""
    found, learnt = {}, learner.ticks_learnt
    for name in learner.kept:
        path, known = home.recordings / name, learner.fingerprints.get(name)
        if not path.is_file():
            found[name] = "is missing"
        elif known and not known.fits(path):
            shorter = fingerprint(path).lines < known.lines
            found[name] = "has been cut short or replaced" if shorter else "has been replaced"
        elif known and known.erasures and _erasure_count(path) < known.erasures:
            found[name] = f"has lost erasures, which were in {path.with_suffix(ERASURES).name}"
        elif not known and learnt.get(name, 0) > sum(1 for _ in Recording(path).ticks()):
            found[name] = "has been cut short or replaced"
    return found


def stamped(learner: Learner, home: Home, names: Sequence[str]) -> Learner:
    """The learner, with a new fingerprint for each of these recordings."""
    paths = (home.recordings / name for name in names)
    now = {path.name: replace(fingerprint(path), erasures=_erasure_count(path)) for path in paths}
    return replace(learner, fingerprints=learner.fingerprints | now)


def with_recordings(learner: Learner, home: Home, paths: Sequence[Path]) -> Learner:
    """The learner with these recordings added. Their order does not matter. Copies count once."""
    first_new = len(learner.recordings)
    # The longest go first, so that a partial copy is seen to be part of one.
    for path in sorted(paths, key=lambda p: (-fingerprint(p).lines, fingerprint(p).sha256)):
        learner = _with_recording(learner, home, path)
    return replace(learner, same_batch=(*learner.same_batch, *learner.recordings[first_new + 1 :]))


def _with_recording(learner: Learner, home: Home, path: Path) -> Learner:
    def is_it(name: str) -> bool:
        known = learner.fingerprints.get(name, Fingerprint())
        return _overlap(home.recordings / name, path) or (known.lines > 1 and known.fits(path))

    had = next(filter(is_it, learner.recordings), None)
    old, copy = home.recordings / (had or ""), None
    if had and _overlap(old, path) and not _is_better_copy(path, old):
        name = had
        copy = path
    else:
        name = bring_home(path, home).name
        copy = old if _overlap(old, path) else None
        learner = stamped(learner.renaming({had or name: name}), home, [name])
    if copy and (more := _erasures_beyond(copy, home.recordings / name)):
        Recording(home.recordings / name).erase_later(*more)
    recordings = tuple(dict.fromkeys([*learner.recordings, name]))
    dropped = tuple(other for other in learner.dropped if other != name)
    return replace(learner, recordings=recordings, dropped=dropped)


def bring_home(path: Path, home: Home, move: bool = False) -> Path:
    """The file's place in the home. It is put there, unless the very same is there already."""
    with locked(home.recordings):
        places = numbered(home.recordings / f"{_storable(path)}{SUFFIX}")
        place = next(p for p in places if not p.exists() or _is_same(p, path))
        if place.exists():
            # As the disk spells it, where the disk ignores letter case.
            alike = (p for p in home.recording_paths() if p.name.lower() == place.name.lower())
            return next((p for p in alike if p.samefile(place)), place)
        if move:
            return path.replace(place)
        # The erasures go first, so that the copy is never there without them.
        if erasures_path(path).exists() and not place.with_suffix(ERASURES).exists():
            write_atomically(place.with_suffix(ERASURES), erasures_path(path).read_bytes())
        write_atomically(place, path.read_bytes())
        if missing := _erasures_beyond(path, place):
            Recording(place).erase_later(*missing)
    return place


def _storable(path: Path) -> str:
    """The file's stem, less what `learner.json` cannot hold or another system cannot name."""
    return re.sub(r"[\\:]", "-", printable(path.stem)).lstrip(".")


def _erasure_count(path: Path) -> int:
    return len(Recording(path).later_erasures()) if erasures_path(path).exists() else 0


def _overlap(one: Path, other: Path) -> bool:
    """Whether one is a copy of the other, or of its beginning."""
    if not one.is_file() or fingerprint(one, 3) != fingerprint(other, 3):
        return False
    return fingerprint(one).fits(other) or fingerprint(other).fits(one)


def _is_better_copy(new: Path, old: Path) -> bool:
    """A longer copy takes the other's place. So does an edited copy of a sample."""
    is_sample = old.parent == SHIPPED.recordings and old.name.startswith("sample")
    longer = fingerprint(new).lines > fingerprint(old).lines
    return longer or (is_sample and bool(_erasures_beyond(new, old)))


def _is_same(one: Path, other: Path) -> bool:
    """Whether two files hold the same driving and the same erasures."""
    return fingerprint(one) == fingerprint(other) and not (
        _erasures_beyond(one, other) or _erasures_beyond(other, one)
    )


def _erasures_beyond(path: Path, other: Path) -> list[Erased]:
    """The later erasures, and undoings of them, that a recording has and its copy has not."""
    ours = Recording(path).later_erasures()
    for erased in Recording(other).later_erasures():
        if erased in ours:
            ours.remove(erased)
    return ours
