"""Text as pictures. Letters that the game's own font lacks are drawn in one of the computer's."""

import itertools
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files

import pygame
import pygame.freetype

from corrigo.ui.draw.theme import Colour

MAX_LETTERS = 1000


@lru_cache(maxsize=512)
def line(text: str, points: int, bold: bool, colour: Colour, fit: int = 0) -> pygame.Surface:
    """One line, cut short to `fit` pixels if that is given."""
    text = _printable(text)
    while fit and len(text) > 2 and _width(text, points, bold) > fit:
        text = text[:-2] + "…"
    own, runs = _font(_own_font(bold), points), _runs(text, points, bold)
    if all(font is own for font, _ in runs):
        return own.render(text, True, colour)
    picture = pygame.Surface((_width(text, points, bold), own.get_height()), pygame.SRCALPHA)
    x = 0
    for font, letters in runs:
        picture.blit(font.render(letters, True, colour), (x, own.get_ascent() - font.get_ascent()))
        x += font.size(letters)[0]
    return picture


@lru_cache(maxsize=32)
def paragraph(text: str, points: int, colour: Colour, width: int, centred: bool) -> pygame.Surface:
    """Text that is wrapped at spaces, and within any word that is longer than a line."""
    rows = [""]
    for word in _printable(text).split(" "):
        if rows[-1] and _width(rows[-1] + word, points, False) > width:
            rows.append("")
        for letters in word if _width(word, points, False) > width else [word]:
            if rows[-1] and _width(rows[-1] + letters, points, False) > width:
                rows.append("")
            rows[-1] += letters
        rows[-1] += " "
    height = _font(_own_font(False), points).get_linesize()
    page = pygame.Surface((max(width, 1), height * len(rows)), pygame.SRCALPHA)
    for i, row in enumerate(rows):
        picture = line(row.rstrip(), points, False, colour)
        page.blit(picture, ((width - picture.get_width()) // 2 if centred else 0, i * height))
    return page


def forget_fonts() -> None:
    """Clear the font cache, because `pygame.quit` makes its fonts unusable."""
    _font.cache_clear()


def _printable(text: str) -> str:
    """Names and errors come from people's files, and a font cannot draw control characters."""
    composed = unicodedata.normalize("NFC", text[:MAX_LETTERS])
    return "".join(c if c.isprintable() or c in "\u200c\u200d" else " " for c in composed)


def _width(text: str, points: int, bold: bool) -> int:
    return sum(font.size(letters)[0] for font, letters in _runs(text, points, bold))


def _runs(text: str, points: int, bold: bool) -> list[tuple[pygame.Font, str]]:
    """The text in stretches of one script, each with its font."""
    if text.isascii():
        return [(_font(_own_font(bold), points), text)]
    scripts = list[str]()
    for letter, after in zip(text, text[1:] + " ", strict=True):
        # Spaces between words of one script stay with them, which keeps Arabic words in order.
        joins = letter in "\u200c\u200d" or (letter == " " and scripts[-1:] == [_script(after)])
        scripts.append(scripts[-1] if joins and scripts else _script(letter))
    runs = []
    for script, same in itertools.groupby(zip(scripts, text, strict=True), lambda pair: pair[0]):
        letters = "".join(letter for _, letter in same)
        path = script and _system_font(frozenset(filter(_script, letters)))
        runs.append(
            (_font(path, points, script) if path else _font(_own_font(bold), points), letters)
        )
    return runs


@cache
def _script(letter: str) -> str:
    """The ISO 15924 code of a letter's script, or "" if the game's own font has the letter."""
    if letter.isascii() or _has(_own_font(False), letter):
        return ""
    from fontTools.unicodedata import script

    return str(script(letter))


_found: list[str] = []
"""The computer's fonts that have been of use, which are tried first."""


@lru_cache(maxsize=256)
def _system_font(letters: frozenset[str]) -> str | None:
    names = sorted(pygame.font.get_fonts(), key=lambda name: ("sans" not in name, name))
    for path in itertools.chain(_found, filter(None, map(pygame.font.match_font, names))):
        if _has(path, "".join(letters)):
            _found[:] = dict.fromkeys([*_found, path])
            return path
    return None


def _has(path: str, letters: str) -> bool:
    pygame.freetype.init()
    try:
        return None not in pygame.freetype.Font(path, 12).get_metrics(letters)
    except OSError, RuntimeError:
        return False


@cache
def _own_font(bold: bool) -> str:
    name = f"SourceSansPro-{'Bold' if bold else 'Regular'}.ttf"
    return str(files("font_source_sans_pro") / "files" / name)


@lru_cache(maxsize=128)
def _font(path: str, points: int, script: str = "") -> pygame.Font:
    font = pygame.Font(path, points)
    if script:
        from fontTools.unicodedata import script_horizontal_direction

        font.set_script(script)
        if script_horizontal_direction(script, "LTR") == "RTL":
            font.set_direction(pygame.DIRECTION_RTL)
    return font
