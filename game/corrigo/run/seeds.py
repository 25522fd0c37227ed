"""Three streams of seeds that never meet."""

from enum import IntEnum

import numpy as np


class Stream(IntEnum):
    PRACTICE = 0
    """Collecting labels, and training."""
    VALIDATION = 1
    """Each round's exam, which picks the best round."""
    TEST = 2
    """`eval`, and every published figure."""

    def seed(self, *keys: int) -> int:
        """A seed fixed by `keys`. Its remainder by three names the stream, so none is in two."""
        mixed = int(np.random.SeedSequence([len(keys), *keys]).generate_state(1)[0])
        return mixed * len(Stream) + self
