"""Letter shortcuts on any keyboard layout.

Driving keys go by position, and shortcuts by letter. A layout without Latin letters has them where
a US keyboard does. A shortcut whose letter lies under a driving key, as R does on Colemak, moves to
a spare letter, and the hints show that letter.
"""

import string
from collections.abc import Collection

import pygame

SHORTCUTS = "BEFGKLNOPRTUV"
SPARE = "XCHJMIYQZ"
SCANCODES = 512


def places() -> dict[str, int]:
    """The scancode of each capital letter in the present layout."""
    # This is how pygame looks a key up in `get_pressed`. Given a range, it gives the scancode.
    scancodes = pygame.key.ScancodeWrapper(range(SCANCODES))  # type: ignore[arg-type]
    found = {letter: int(scancodes[ord(letter.lower())]) for letter in string.ascii_uppercase}
    us = {letter: pygame.KSCAN_A + i for i, letter in enumerate(string.ascii_uppercase)}
    return {
        letter: place or us[letter]
        for letter, place in found.items()
        if place or us[letter] not in found.values()
    }


class Shortcuts:
    def __init__(self, letters: dict[str, int], driving: Collection[int]) -> None:
        """`letters` has the scancode of each letter, and `driving` those that drive."""
        free = {letter: place for letter, place in letters.items() if place not in driving}
        spare = (letter for letter in SPARE if letter in free)
        self.names = {each: each if each in free else next(spare, "") for each in SHORTCUTS}
        """For each shortcut, the letter to press."""
        self._keys = dict.fromkeys(set(letters.values()) & set(driving), 0)
        self._keys |= {free[name]: ord(each.lower()) for each, name in self.names.items() if name}

    def translate(self, event: pygame.Event) -> pygame.Event:
        """Give the event with `key` as the shortcut that it means, and `symbol` as the real key."""
        if event.type != pygame.KEYDOWN:
            return event
        key = self._keys.get(event.scancode, event.key)
        return pygame.Event(event.type, event.dict | {"key": key, "symbol": event.key})
