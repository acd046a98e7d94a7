"""What an encoder is: a function from a passage and its frames to named arrays."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ml.encoders import masking
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.threads import mapped_ahead
from ml.tracking.passages import Passage

Arrays = dict[str, np.ndarray]
# While one encoder waits for its networks, the next has a core to work on.
_AT_ONCE = 2


class Shot:
    """A passage with its frames: RGB, at 25 fps, and each `size` as width and height."""

    def __init__(self, passage: Passage, frames: list[np.ndarray], size: tuple[int, int]) -> None:
        self.passage, self.frames, self.size = passage, frames, size
        # The frames cut to the networks' square, and the boxes in it. Encoders share them.
        self.squares = cache(lambda: masking.framed(frames, passage.boxes, size))

    @property
    def pixel_boxes(self) -> np.ndarray:
        return self.passage.boxes * np.tile(self.size, 2)

    def masked(self, context: str = "sb") -> np.ndarray:
        """The clip as the backbone sees it in that context: (frames, 224, 224, 3), in uint8."""
        return masking.mask(*self.squares(), context).frames


Encoder = Callable[[Shot], Arrays]


def encode(shot: Shot, encoders: Sequence[Encoder], progress: Progress = no_progress) -> Arrays:
    """The arrays of all the encoders. They run on threads, and must leave the frames unchanged."""
    arrays: Arrays = {}
    progress(gettext("Embedding"), 0)
    for done, own in enumerate(mapped_ahead(lambda each: each(shot), encoders, _AT_ONCE), start=1):
        if repeated := own.keys() & arrays.keys():
            raise InputError(f"Two encoders return an array called {min(repeated)}; rename one.")
        arrays |= own
        progress(gettext("Embedding"), done / len(encoders))
    return arrays
