"""A runner's own clip: it follows them, hides other people, and says who, where and when."""

from collections.abc import Iterator, Sequence

import numpy as np

from ml import video
from ml.keepsake.blurring import others_blurred
from ml.keepsake.caption import Caption, captioned
from ml.keepsake.framing import cropped, following
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.tracking import previews
from ml.tracking.detection import Detector
from ml.tracking.passages import Passage
from ml.tracking.trails import Trail, covered
from ml.video.source import Source

# Enough to follow a distant runner in 4K without enlarging them.
_MOST_DECODED_PX = 3840


def keepsake(
    source: Source,
    info: video.VideoInfo,
    passage: Passage,
    caption: Caption,
    detector: Detector | None,
    hidden: Sequence[Trail] = (),
    progress: Progress = no_progress,
) -> bytes:
    """An MP4 of pixels alone, with no sound and no tag. Without a detector nobody is blurred."""
    decoded_size = info.scaled(_MOST_DECODED_PX)
    views, size = following(passage.boxes, decoded_size)

    def frames() -> Iterator[np.ndarray]:
        start, stop = passage.start_frame, passage.stop_frame
        for index, rgb in enumerate(video.frames(source, info, decoded_size, start, stop)):
            progress(gettext("Making the runner's clip"), index / len(views))
            yield cropped(covered(rgb, (start + index) / video.FPS, hidden), views[index], size)

    shown = others_blurred(frames(), passage.boxes, views, detector) if detector else frames()
    return previews.mp4(captioned(shown, caption, size), size, quality=22)
