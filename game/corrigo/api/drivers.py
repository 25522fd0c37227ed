"""From whatever names a driver to that driver: a learner, a file, a teacher or a user's object."""

import atexit
import math
import shutil
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from corrigo.api.choices import PolicyChoice, WorldChoice, notes
from corrigo.drivers import onnx_file
from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.drivers.teachers import Expert, Teacher, is_teacher_name, teacher_for
from corrigo.errors import UserError
from corrigo.lab.pool import processes, usable_cores
from corrigo.run import exam
from corrigo.run.seeds import Stream
from corrigo.run.solo import is_fast
from corrigo.store.home import Home
from corrigo.store.learners import pack
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import Round
from corrigo.store.learners.roster import find_round, named, stores
from corrigo.store.learners.store import LearnerStore
from corrigo.store.naming import folded
from corrigo.world.physics import World
from corrigo.world.randomization import NO_RANDOMIZATION, Randomization

LONG_EXAM_M = 70_000
"""A shorter exam is over before more processes would have started."""

DriverLike = str | PathLike[str] | Callable[..., Any]
"""A learner's or a teacher's name, a file, a function of the observation, a module or a class."""


def split_round(typed: str) -> tuple[str, str]:
    """`NAME@3` as the name, and `@3`."""
    name, at, number = typed.rpartition("@")
    return (name, at + number) if at and number.isdecimal() else (typed, "")


def is_driver_file(typed: str, suffixes: tuple[str, ...] = (pack.SUFFIX, onnx_file.SUFFIX)) -> bool:
    return split_round(typed)[0].lower().endswith(suffixes)


def stored_round(home: Home, typed: str) -> tuple[LearnerStore, Round]:
    """The round that `typed` names: of a learner, or of a pack, opened in a scratch folder."""
    if _is_pack(home, typed):
        path, number = split_round(typed)
        home = Home(Path(tempfile.mkdtemp(prefix="corrigo-")))
        atexit.register(shutil.rmtree, home.root, ignore_errors=True)
        typed = pack.unpack(Path(path), home).name + number
    return find_round(home, typed)


def at_home(home: Home, typed: str) -> LearnerStore:
    """The learner of this name. A pack is unpacked, unless that has been done before."""
    if is_driver_file(typed, (onnx_file.SUFFIX,)) and Path(typed).is_file():
        raise UserError(
            f"{typed} cannot be trained. Give it as --teacher to copy it, or correct it with "
            "`play --learner` or corrigo.collect."
        )
    if not _is_pack(home, typed):
        return named(home, typed)
    theirs = [round_.sha256 for round_ in stored_round(home, typed)[0].read().rounds]
    for store in stores(home):
        ours = store.try_read()
        if ours and not ours.shipped and [r.sha256 for r in ours.rounds][: len(theirs)] == theirs:
            break
    else:
        store = pack.unpack(Path(split_round(typed)[0]), home)
    notes.info(f"{typed} is the learner '{store.name}' here.")
    return store


def named_policy(
    where: WorldChoice, typed: str, sensor: str | None = None
) -> tuple[Policy, str, int | None]:
    """The policy of a learner, a pack or an ONNX file, with its name and its round."""
    if is_driver_file(typed, (onnx_file.SUFFIX,)) and not _is_learner(where.home, typed):
        policy = onnx_file.open_onnx(Path(typed), where.own_vehicles(), sensor)
        return policy, Path(typed).name, None
    store, round_ = stored_round(where.home, typed)
    return load_policy(store, round_), f"{store.name}@{round_.round}", round_.round


def teacher_from(
    given: DriverLike,
    where: WorldChoice,
    config: PolicyConfig,
    delay_ms: float | None = None,
    label_delay_ms: float | None = None,
) -> Teacher:
    """As `teacher_for`, and a pack or an ONNX file can teach too."""
    given = fspath(given) if isinstance(given, PathLike) else given
    if isinstance(given, str) and is_driver_file(given):
        given = named_policy(where, given)[0]
    return teacher_for(given, config, delay_ms, label_delay_ms)


@dataclass(frozen=True)
class Entrant:
    """A driver, and the worlds that it is to drive in."""

    who: Policy | Teacher
    worlds: list[World]
    name: str
    round: int | None = None

    @property
    def is_finetuned(self) -> bool:
        """Whether it is a learner's round that has trained alone."""
        store = self.who.store if isinstance(self.who, Policy) else None
        return bool(store and self.round and store.read().rounds[self.round - 1].is_finetuned)

    @classmethod
    def of(
        cls,
        driver: DriverLike,
        where: WorldChoice,
        sensor: str | None,
        delay_ms: float | None = None,
        traffic: int = 0,
    ) -> Entrant:
        """Among traffic, a user's function is also given the inputs for other vehicles."""
        name, number = "policy", None
        driver = fspath(driver) if isinstance(driver, PathLike) else driver
        if isinstance(driver, str) and _names_a_policy(where.home, driver):
            driver, name, number = named_policy(where, driver, sensor)
            PolicyChoice(sensor).config(driver.store, driver.config.vehicle)
        if isinstance(driver, Policy):
            return cls(driver, where.worlds(driver.store, driver.config), name, number)
        worlds = where.worlds()
        config = PolicyChoice(sensor).config(None, worlds[0].vehicle).sensing_vehicles(traffic > 0)
        teacher = teacher_for(driver, config, delay_ms)
        return cls(teacher, worlds, teacher.name)

    @property
    def policy(self) -> Policy:
        """The driver as a policy that can be corrected. A scripted teacher is refused."""
        policy = self.who.policy if isinstance(self.who, Expert) else self.who
        if not isinstance(policy, Policy):
            raise UserError(f"{self.name} is a teacher. Give a learner, a file or a function.")
        return policy

    def examine(
        self,
        laps: int,
        seed: int,
        randomization: Randomization = NO_RANDOMIZATION,
        report: exam.Report = exam.silent,
        jobs: int | None = None,
        may_spawn: bool = False,
    ) -> exam.Result:
        """Examine the driver on the test seeds, which neither taught nor picked any round.

        With `jobs` None it uses every core.
        Only a command `may_spawn` processes, because they would run a user's script again.
        """
        if laps < 1 or seed < 0:
            raise UserError("laps must be 1 or more, and seed 0 or more.")
        count = min(jobs or usable_cores(), math.ceil(laps * len(self.worlds) / exam.LAPS_AT_ONCE))
        driven_m = laps * sum(w.track.length / w.vehicle.terrain.size for w in self.worlds)
        take = partial(
            exam.examine, self.who, self.worlds, laps, Stream.TEST, seed, report, randomization
        )
        # A user's own function or class may not survive the journey to another process.
        is_worth_sending = driven_m > LONG_EXAM_M and isinstance(self.who, NetworkPolicy)
        if may_spawn and count > 1 and is_worth_sending and not is_fast(self.who):
            with processes(count) as pool:
                return take(pool)
        return take(count if is_fast(self.who) else 1)


def _is_learner(home: Home, typed: str) -> bool:
    """A person's own learner comes before a simulated player, or a missing file, of that name."""
    name = split_round(typed)[0]
    is_file = is_driver_file(name) and Path(name).is_file()
    return not is_file and folded(name) in (folded(store.name) for store in stores(home))


def _is_pack(home: Home, typed: str) -> bool:
    return is_driver_file(typed, (pack.SUFFIX,)) and not _is_learner(home, typed)


def _names_a_policy(home: Home, typed: str) -> bool:
    return is_driver_file(typed) or not is_teacher_name(typed) or _is_learner(home, typed)
