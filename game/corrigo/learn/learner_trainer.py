"""Training one learner: reading its dataset, fitting a policy, and keeping and examining rounds.

torch is imported only when something is trained, because the window loads this module too.
"""

import dataclasses
import hashlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import json
from msgspec.structs import replace

from corrigo.drivers.own import own_policy
from corrigo.drivers.policy import NetworkPolicy, Policy, load_policy
from corrigo.errors import UserError
from corrigo.learn.config import TeachingConfig
from corrigo.learn.data.dataset import Dataset
from corrigo.learn.data.rules import LabelRule, rule_of
from corrigo.learn.data.samples import samples_of
from corrigo.learn.data.trajectory import Trajectory
from corrigo.learn.practice import worlds_like
from corrigo.learn.pupil import Pupil
from corrigo.names import Device
from corrigo.run.exam import TREMOR, Report, examine, part_of, picking_laps
from corrigo.run.seeds import Stream
from corrigo.store.fingerprint import Fingerprint, fingerprint
from corrigo.store.learners.config import PolicyConfig
from corrigo.store.learners.learner import FINETUNE, Exam, Learner, Round
from corrigo.store.learners.recipe import track_key
from corrigo.store.learners.sources import bring_home
from corrigo.store.learners.store import LearnerStore, Weights
from corrigo.store.lines import PERSON, Header
from corrigo.store.recording import Recorder, Recording
from corrigo.tracks.track import Track
from corrigo.world.physics import World, world_of

if TYPE_CHECKING:
    from torch.nn import Module

    from corrigo.learn.training.models import PolicyModule


@dataclass(frozen=True)
class Update:
    """What a method makes of a dataset: the next round's weights."""

    weights: Weights
    graph: bytes | None = None
    """The graph of a user's own module, which the weights run in."""
    validation_loss: float | None = None
    mixture: tuple[float, ...] = ()
    """For SMILe: the chance of each round's weights, up to these."""
    uses_labels: bool = True
    builds_on: Sequence[Round] = ()
    """Earlier rounds that are part of this one, so that their teacher time counts here too."""
    follows_recipe: bool = True
    """False for weights that were trained outside the course."""
    finetuned_steps: int = 0
    """The ticks of reinforcement learning that this round has added."""


class LearnerTrainer(Pupil):
    """Keeps the learner's observations in memory, so that a round only reads what is new."""

    def __init__(
        self,
        store: LearnerStore,
        config: PolicyConfig | None = None,
        device: Device = "cpu",
        own: tuple[Module, bytes] | None = None,
    ) -> None:
        """A learner that does not exist yet is made with `config`, at its first recording.

        `own` is a user's module to train, and the graph that it has been exported to.
        """
        self.store, self.config = store, store.config_or(config) if config else store.read().config
        """It gains the inputs for other vehicles when a dataset with traffic is read."""
        self._made_with, self._device, self._own = self.config, device, own
        self._read: dict[Path, tuple[Trajectory, Fingerprint]] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        """Unpickling gives the last job's trainer again, which has read the recordings."""
        return _kept_trainer, (self.store, self._made_with)

    @property
    def learner(self) -> Learner:
        return self.store.read() if self.store.exists() else Learner(config=self._made_with)

    @property
    def graph(self) -> bytes | None:
        """The graph that the next round is trained in, unless that is a built-in one."""
        if self.config.model != "own":
            return None
        return self._own[1] if self._own else self.store.graph(self.learner.newest)

    def policy(self, round_: Round | None, teaching: TeachingConfig) -> Policy | None:
        if round_:
            return load_policy(self.store, round_)
        if teaching.method.starts_at_random:
            weights = self.new_module(teaching.recipe.seed).weights()
            return NetworkPolicy(self.config, weights, self.graph)
        return None

    def recorder(self, header: Header, teaching: TeachingConfig) -> Recorder:
        """A person's recording joins the learner at once, and a script's only with its round."""
        if header.teacher != PERSON:
            prefix = f"{self.store.name}-round-{len(self.learner.rounds) + 1}"
            return Recorder(self.store.scratch, header, prefix)
        self.store.create(self._made_with)
        recorder = Recorder(self.store.home.recordings, header)
        self.store.add_growing(recorder.path, teaching.recipe)
        return recorder

    def dataset(
        self,
        teaching: TeachingConfig | None = None,
        joined: int | None = None,
        fresh: Sequence[Path] = (),
    ) -> Dataset:
        """The learner's recordings, read up to now.

        `joined` takes only the first so many. `fresh` adds a script's, which have yet to join.
        """
        self.store.require_recordings()
        learner = self.learner
        names = learner.recordings
        if joined is not None and learner.rounds:
            # Another course may have learnt more of them since this one counted.
            joined = max(joined, len(learner.rounds[-1].ticks))
        paths = [self.store.home.recordings / x for x in names[:joined] if x not in learner.dropped]
        paths += fresh
        own = (teaching.fitter or teaching.method).labels if teaching else None
        plain = (teaching or learner).recipe.is_plain
        try:
            headers = {path: Recording(path).header for path in paths}
            self.adapt_to_traffic(headers.values(), teaching)
            self._read = {x: self._caught_up(x, headers[x], own, plain) for x in paths}
        except UserError as error:
            advice = "To go on without it, leave it out in History or with `edit --drop`."
            raise UserError(f"{error} {advice}") from None
        return Dataset([each for each, _ in self._read.values()], frozenset(learner.same_batch))

    def adapt_to_traffic(self, headers: Iterable[Header], teaching: TeachingConfig | None) -> None:
        """A built-in model has inputs for other vehicles only if it will be trained among them."""
        if self.config.model != "own":
            traffic = [each.traffic for each in headers]
            if teaching and teaching.method.trains_alone:
                traffic.append(teaching.recipe.randomization.traffic)
            self.config = self.config.sensing_vehicles(any(traffic))

    def _caught_up(
        self, path: Path, header: Header, own: LabelRule | None, plain: bool
    ) -> tuple[Trajectory, Fingerprint]:
        """Read on in a recording, or read it anew if its file or its label rule has changed."""
        trajectory, known = self._read.get(path, (None, None))
        self.config.require(header.vehicle, self.store.name, path)
        rule, now = rule_of(header, own, plain), fingerprint(path)
        is_alike = trajectory and (trajectory.labels.rule, trajectory.config) == (rule, self.config)
        if not (trajectory and known and known.fits(path) and is_alike):
            return Trajectory(path, self.config, rule), now
        trajectory.catch_up()
        return trajectory, now

    def unlearnt(self, dataset: Dataset) -> Dataset:
        """The trajectories that hold ticks which the last round had not seen."""
        learnt = self.learner.ticks_learnt
        return Dataset([each for each in dataset if each.ticks > learnt.get(each.name, 0)])

    def has_changed(self, dataset: Dataset) -> bool:
        """Whether there are labels to learn, and they are not the last round's."""
        learner = self.learner
        if not (learner.rounds and dataset.label_count):
            return dataset.label_count > 0
        last, newest = learner.rounds[-1], learner.newest
        if newest and newest is not last and learner.is_undone(last):
            # What came after this round has been taken back, which may leave just its labels.
            if newest.digest:
                return dataset.digest() != newest.digest
            return {x.name: x.ticks for x in dataset} != learner.ticks_of(newest)
        if learner.is_undone(last):
            return True
        if last.digest:
            # The same lines give other labels under another rule, which is no reason to retrain.
            read = _as_read(dataset, learner.recordings[: len(last.ticks)])
            if read == (last.ticks, last.lines, last.erasures) and not any(self.unlearnt(dataset)):
                return False
            return dataset.digest() != last.digest
        # A round from before format 5 has only its count of labels, which is 0 if it used none.
        known = learner.fingerprints
        if any(x.name in known and x.erasures != known[x.name].erasures for x in dataset):
            return True
        return dataset.label_count != last.labels if last.labels else any(self.unlearnt(dataset))

    def new_module(self, seed: int) -> PolicyModule:
        from corrigo.learn.training.supervised import new_module

        return new_module(self.config, seed, self._own_module())

    def module_of(self, round_: Round) -> PolicyModule:
        """A stored round as a module, to be trained further."""
        if round_.mixture:
            raise UserError(f"Round {round_.round} is a mixture, which cannot be trained further.")
        return self.module_with(self.store.weights(round_))

    def module_with(self, weights: Weights) -> PolicyModule:
        from corrigo.learn.training.supervised import new_module

        config = (
            self.config if self.config.sensor.senses_vehicles else self.config.for_weights(weights)
        )
        for align in (False, True):
            module = new_module(config, 0, self._own_module(), align)
            if module.weights().keys() == weights.keys():
                module.load(weights)
                return module.eval()
        raise UserError("Its model was saved by your own code, and only that can train it further.")

    def own_worlds(self, dataset: Dataset, teaching: TeachingConfig) -> list[World]:
        """Where it has been taught, and where it is being taught now."""
        stored = (x for x in self.learner.tracks if track_key(x) in teaching.recipe.focus)
        tracks = *(each.track for each in dataset), *(teaching.tracks or map(Track, stored))
        return [world_of(x, self.config.vehicle) for x in {t.spec: t for t in tracks}.values()]

    def supervised(self, dataset: Dataset, teaching: TeachingConfig, report: Report) -> Update:
        """Supervised learning on the dataset's labels, on top of any fine-tuning that stands."""
        from corrigo.learn.training.supervised import fit

        if not teaching.imitation_only and (finetuned := self._finetuned_round(dataset)):
            return self._learnt_on_top(finetuned, dataset, teaching, report)
        alone = {each.round for each in self.learner.rounds if each.is_finetuned}
        samples, seed = dataset.samples(teaching.recipe, alone), teaching.training_seed
        fitted = fit(self.config, samples, seed, report, None, self._device, self._own_module())
        update = self.trained(fitted.weights, dataset)
        return dataclasses.replace(update, validation_loss=fitted.validation_loss)

    def _finetuned_round(self, dataset: Dataset) -> Round | None:
        """The newest round that gained by training alone, and whose teaching still stands."""
        learner = self.learner
        for round_, parent in pairwise(learner.lineage(learner.newest) if learner.newest else ()):
            if round_.method == FINETUNE and round_.sha256 != parent.sha256:
                erasures = _as_read(dataset, learner.recordings[: len(round_.ticks)])[2]
                if not learner.is_undone(round_) and erasures.items() <= round_.erasures.items():
                    return round_
        return None

    def _learnt_on_top(
        self, finetuned: Round, dataset: Dataset, teaching: TeachingConfig, report: Report
    ) -> Update:
        from corrigo.learn.training.retention import RETAINED_TRACKS, learn_more

        module, recipe = self.module_of(finetuned), teaching.recipe
        newer = dataset.labels_after(self.learner.ticks_of(self.learner.last_taught(finetuned)))
        if any(part.labelled.any() for part in newer):
            own, samples = self.own_worlds(dataset, teaching), samples_of(newer, recipe)
            worlds = [*own, *worlds_like(own, RETAINED_TRACKS)]
            learn_more(
                module, samples, newer, worlds, recipe.randomization, teaching.training_seed, report
            )
        return dataclasses.replace(self.trained(module.weights(), dataset), builds_on=[finetuned])

    def trained(self, weights: Weights, dataset: Dataset, world: World | None = None) -> Update:
        """The update to weights that were trained in `new_module`. A user's graph is checked."""
        if graph := self.graph:
            from corrigo.learn.training.verification import verify_trained

            verify_trained(self.new_module(0), weights, graph, world or self._world_of(dataset))
        return Update(weights, graph)

    def exported(self, module: object, dataset: Dataset) -> Update:
        """The update to a module that a user's own code has trained."""
        from corrigo.learn.training.export import exported

        source = own_policy(replace(self.config, model="own", loss="mse"), module)
        policy = exported(source, self.store, self._world_of(dataset))
        return Update(policy.weights, policy.graph)

    def keep(self, update: Update, dataset: Dataset, teaching: TeachingConfig) -> Round:
        """Store the next round. New recordings join the learner in the same write."""
        fresh = [each for each in dataset if each.recording.path.parent == self.store.scratch]
        for each in fresh:
            read = self._read.pop(each.recording.path)
            each.recording.path = bring_home(each.recording.path, self.store.home, move=True)
            self._read[each.recording.path] = read
        learner, method = self.learner, teaching.fitter or teaching.method
        paths = {each.recording.path: None for each in fresh if each.name not in learner.recordings}
        ticks, lines, erasures = _as_read(dataset, [*learner.recordings, *(x.name for x in paths)])
        seconds = dataset.seconds_by_track
        for key, earlier in (x for r in update.builds_on for x in r.seconds_by_track.items()):
            seconds[key] = max(seconds[key], earlier)
        facts = Round(
            round=0,
            method=method.name,
            labels=dataset.label_count if update.uses_labels else 0,
            teacher_seconds=round(sum(seconds.values()), 3),
            ticks=ticks,
            validation_loss=update.validation_loss,
            sha256="",
            mixture=update.mixture,
            recipe=teaching.recipe if update.follows_recipe else None,
            options=method.options,
            parent=learner.newest.round if learner.newest else None,
            digest=dataset.digest(),
            seconds_by_track={key: round(value, 3) for key, value in seconds.items()},
            lines=lines,
            erasures=erasures,
            finetuned_steps=update.finetuned_steps
            + max((each.finetuned_steps for each in update.builds_on), default=0),
        )
        if update.finetuned_steps:
            recorded = {each.track.spec for each in dataset}
            self.store.add_tracks([x.spec for x in teaching.tracks if x.spec not in recorded])
        return self.store.add_round(update.weights, facts, [*paths], update.graph)

    def examine(self, teaching: TeachingConfig, report: Report) -> None:
        """Examine each round that has had no exam, and the best if its exam was another one."""
        learner = self.learner
        if not (waiting := [round_ for round_ in learner.rounds if not round_.exam]):
            return
        tracks = teaching.exam_tracks or (*self.store.tracks(), *teaching.tracks)
        distinct = sorted({t.spec: t for t in tracks}.values(), key=lambda track: track.name)
        worlds = [world_of(track, self.config.vehicle) for track in distinct]
        in_all = teaching.exam_laps or picking_laps(load_policy(self.store, waiting[0]), worlds)
        laps, varied = math.ceil(in_all / len(worlds)), learner.recipe.randomization
        described = json.encode(
            ([track.spec for track in distinct], laps, varied, TREMOR, "spread")
        )
        names, terms = tuple(t.name for t in distinct), hashlib.sha256(described).hexdigest()[:12]
        is_alone = learner.best and learner.best.is_finetuned
        for best in (learner.top_ranked, learner.best_taught if is_alone else None):
            if best and best.exam and best.exam.terms != terms and best not in waiting:
                waiting.append(best)
        exams = {}
        for i, round_ in enumerate(waiting):
            policy, part = load_policy(self.store, round_), part_of(report, i, len(waiting))
            result = examine(policy, worlds, laps, Stream.VALIDATION, 0, part, varied)
            exams[round_.round] = Exam(names, result.score, terms, result.by_track)
        self.store.add_exams(exams)

    def _world_of(self, dataset: Dataset) -> World:
        return world_of(dataset.trajectories[-1].track, self.config.vehicle)

    def _own_module(self) -> Module | None:
        """The user's module if it was given, and else that module rebuilt from its graph."""
        if self._own:
            return self._own[0]
        if not (graph := self.graph):
            return None
        from corrigo.learn.training.graph_module import GraphModule

        return GraphModule(graph)


@lru_cache(maxsize=1)
def _kept_trainer(store: LearnerStore, config: PolicyConfig) -> LearnerTrainer:
    return LearnerTrainer(store, config)


def _as_read(
    dataset: Dataset, names: Sequence[str]
) -> tuple[tuple[int, ...], dict[int, int], dict[int, int]]:
    """How much of these recordings has been read, as a round's `ticks`, `lines` and `erasures`."""
    by_name = {each.name: each for each in dataset if each.ticks}
    read = {i: by_name[name] for i, name in enumerate(names) if name in by_name}
    return (
        tuple(read[i].ticks if i in read else 0 for i in range(len(names))),
        {i: each.lines for i, each in read.items() if not each.is_closed},
        {i: each.erasures for i, each in read.items() if each.erasures},
    )
