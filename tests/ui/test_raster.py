import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from corrigo.ui.draw.canvas import Canvas

SPOTS = st.lists(
    st.tuples(*[st.integers(-400, 1000).map(lambda x: x / 10)] * 2), min_size=1, max_size=9
)


@given(SPOTS, st.sampled_from([1, 4]))
def test_a_solid_fills_its_convex_hull_and_nothing_else(spots, lines):
    canvas = Canvas((64, 48))
    canvas.scale = 1.0
    canvas.hulls(np.array(spots), [len(spots)], (255, 128, 0), lines)
    hull, (ys, xs) = shapely.MultiPoint(spots).convex_hull, np.mgrid[:48, :64] + 0.5
    assert (canvas.pixels[shapely.contains_xy(hull.buffer(-1), xs, ys)] == (0, 128, 255, 255)).all()
    assert not canvas.pixels[~shapely.contains_xy(hull.buffer(1.5), xs, ys), :3].any()


def test_a_solid_that_is_far_off_or_nowhere_is_not_drawn():
    canvas = Canvas((64, 48))
    for far in (1e30, -1e30, np.nan, np.inf):
        canvas.hulls(np.array([(far, 0), (far, 500), (2 * far, far)]), [3], (255, 255, 255))
    assert not canvas.pixels[..., :3].any()
