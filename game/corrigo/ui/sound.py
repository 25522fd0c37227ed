"""Engines, rotors, impacts and chimes, all made by arithmetic. With no device there is silence."""

import contextlib
from functools import cache
from typing import Literal

import numpy as np
import pygame

from corrigo.tracks.track import Floats
from corrigo.world.state import State
from corrigo.world.vehicles.base import Vehicle

RATE = 22_050
PIECE_S = 0.05
LOUDEST_BUMP_MPS = 6.0

Effect = Literal[
    "crash", "bump", "fall", "stall", "lap", "medal", "count", "call", "warn", "go", "saved"
]
_NOTES: dict[Effect, tuple[float, ...]] = {
    "stall": (330, 247),
    "lap": (659, 988),
    "medal": (523, 659, 784, 1047),
    "count": (587,),
    "warn": (988, 988),
    "go": (1175,),
    "saved": (784, 1175),
    "call": (880, 740, 880),
}


@cache
def effect(name: Effect) -> Floats:
    """The samples of this sound, from -1 to 1."""
    t = np.arange(int(RATE * 0.9)) / RATE
    if name == "crash":
        rumble = np.convolve(
            np.random.default_rng(0).uniform(-1, 1, len(t)), np.ones(6) / 5, "same"
        )
        wave = (rumble + 0.7 * np.sin(2 * np.pi * 90 * t * (1 - t / 2))) * np.exp(-9 * t)
    elif name == "bump":
        clank = sum(np.sin(2 * np.pi * hertz * t) for hertz in (410, 587, 933)) * np.exp(-30 * t)
        wave = 0.3 * clank + 1.4 * np.sin(2 * np.pi * 70 * t * (1 - t / 2)) * np.exp(-16 * t)
    elif name == "fall":
        wave = 0.45 * np.sin(2 * np.pi * 900 * t * (1 - t / 2.1)) * (1 - t / t[-1])
    else:
        since = (t - 0.1 * np.arange(len(_NOTES[name]))[:, None]).clip(0)
        notes = np.sin(2 * np.pi * np.array(_NOTES[name])[:, None] * since) * np.exp(-9 * since)
        wave = 0.3 * notes.sum(axis=0)
    return np.asarray(np.tanh(wave))


class EngineTone:
    """A tone that glides from piece to piece, so that it never clicks."""

    def __init__(self) -> None:
        self._phase, self._now = 0.0, (60.0, 0.0)

    def piece(self, vehicle: Vehicle, state: State) -> Floats:
        wanted = vehicle.engine_note(state)
        hertz, loudness = np.linspace(self._now, wanted, int(RATE * PIECE_S)).T
        phase = self._phase + 2 * np.pi * np.cumsum(hertz) / RATE
        self._phase, self._now = phase[-1] % (2 * np.pi), wanted
        wave = sum(share * np.sin(n * phase) for n, share in enumerate(vehicle.harmonics, 1))
        return np.asarray(0.16 * loudness * wave)


class Sound:
    def __init__(self) -> None:
        self.volume, self._engine = 0.0, EngineTone()
        with contextlib.suppress(pygame.error):
            pygame.mixer.init(RATE, -16, 1, 512, allowedchanges=0)
            pygame.mixer.set_reserved(1)

    def play(self, name: Effect, loudness: float = 1.0) -> None:
        if self._audible:
            self._sound(loudness * effect(name)).play()

    def bump(self, jolt_mps: float) -> None:
        self.play("bump", min(0.35 + jolt_mps / LOUDEST_BUMP_MPS, 1.0))

    def run_engine(self, vehicle: Vehicle, state: State) -> None:
        """Keep the engine sounding. It falls silent unless this is called at every frame."""
        if self._audible and not (channel := pygame.mixer.Channel(0)).get_queue():
            channel.queue(self._sound(self._engine.piece(vehicle, state)))

    @property
    def _audible(self) -> bool:
        return self.volume > 0 and pygame.mixer.get_init() is not None

    def _sound(self, wave: Floats) -> pygame.Sound:
        return pygame.Sound(buffer=(wave * self.volume**2 * 32767).astype(np.int16).tobytes())
