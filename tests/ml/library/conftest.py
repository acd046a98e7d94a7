import numpy as np
import pytest

from ml import library
from ml.video import h264
from ml.weights import Folders

SIZE = (320, 180)


@pytest.fixture
def networks(paper_models, tmp_path):
    return library.Networks("paper", folders=Folders(tmp_path / "weights", paper_models))


def crossing(frame_count, identity=7):
    """MOTChallenge's rows for a box that moves to the right."""
    frames = np.arange(1, frame_count + 1)
    return np.array([[n, identity, 20 + 200 * n // frame_count, 40, 30, 90] for n in frames], float)


def write_video(path, rows, fps=25, brightness=255):
    """A bright box on black, exactly where the rows say."""
    frames = np.zeros((len(rows), SIZE[1], SIZE[0], 3), np.uint8)
    for frame, (left, top, width, height) in zip(frames, rows[:, 2:6].astype(int), strict=True):
        frame[top : top + height, left : left + width] = brightness
    path.parent.mkdir(parents=True, exist_ok=True)
    h264.write(frames, SIZE, path, {"preset": "ultrafast", "crf": "10"}, fps=fps)
    return path


@pytest.fixture
def clips(tmp_path):
    """Three videos, each darker than the last, with their tracks beside them."""
    paths = []
    for number in range(3):
        rows = crossing(30 + 5 * number)
        paths.append(write_video(tmp_path / f"{number}.mp4", rows, brightness=250 - 50 * number))
        np.savetxt(tmp_path / f"{number}.txt", rows, "%d", ",")
    return paths


def brightness(shot):
    """Of the pixels inside the runner's boxes."""
    boxes = shot.pixel_boxes.round().astype(int)
    inside = [f[t:b, a:r].mean() for f, (a, t, r, b) in zip(shot.frames, boxes, strict=True)]
    return {"brightness": np.mean(inside)}
