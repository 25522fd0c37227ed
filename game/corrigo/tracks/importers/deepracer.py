"""DeepRacer's `.npy`: a row a point, with the centre, the inner border and the outer border."""

import tokenize
from pathlib import Path

import numpy as np
import shapely

from corrigo.errors import UserError
from corrigo.tracks.crossings import pieces_of
from corrigo.tracks.importers.outline import MAX_ROWS, Outline
from corrigo.tracks.polyline import chords_of


def read_deepracer(path: Path) -> Outline:
    try:
        # Mapped, so that a header which claims a huge shape costs nothing. It never unpickles.
        array = np.lib.format.open_memmap(path, "r")
    except (ValueError, EOFError, SyntaxError, OverflowError, tokenize.TokenError) as error:
        raise UserError(f"damaged, or not a .npy file of plain numbers ({error})") from None
    if array.ndim == 2 and array.shape[1] == 2:
        raise UserError("it has two columns and no borders, as a racing line has")
    if array.ndim != 2 or array.shape[1] != 6 or array.dtype.kind not in "fiu":
        raise UserError(
            f"a DeepRacer track is N rows of 6 numbers, and this is {array.shape} of {array.dtype}"
        )
    rows = np.array(array[: MAX_ROWS + 1], float)
    centre, inner, outer = rows[:, :2], rows[:, 2:4], rows[:, 4:]
    # The outline is thrown away: this checks the rows before shapely is given them.
    Outline.of(centre, *(np.linalg.norm(border - centre, axis=1) for border in (inner, outer)))

    # A row's border points may lie at a slant, so the width is measured to the border lines.
    points, borders = shapely.points(centre), map(shapely.STRtree, map(pieces_of, (inner, outer)))
    widths = [tree.query_nearest(points, None, True, all_matches=False)[1] for tree in borders]
    along, inwards = chords_of(centre), inner - centre
    inner_is_left = np.sum(along[:, 0] * inwards[:, 1] - along[:, 1] * inwards[:, 0]) > 0
    left, right = widths if inner_is_left else widths[::-1]
    return Outline.of(centre, left, right)
