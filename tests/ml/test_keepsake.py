from itertools import islice

import numpy as np
import pytest

from ml import video
from ml.keepsake.blurring import blurred, others_blurred
from ml.keepsake.caption import Caption, captioned
from ml.keepsake.framing import cropped, following, into_view
from ml.tracking.detection import load_detector
from tests.shared_data import shared

FRAME = np.random.default_rng(0).integers(0, 2, (400, 800, 3), np.uint8) * 255
RUNNER, OTHER = [200, 40, 400, 360, 0.9], [600, 100, 680, 300, 0.12]
WHOLE_VIEW = [0, 0, 1, 1]


class Scripted:
    """Sees `looks[n]` in the frames that have n in their corner, and nobody in half a frame."""

    frame_step = 1

    def __init__(self, looks):
        self.looks = looks

    def __call__(self, rgb):
        return np.reshape(self.looks[rgb[0, 0, 0]] if rgb.shape == FRAME.shape else [], (-1, 5))


def sharp_pixels(*looks):
    """For each look's frame, where its own pixels show."""
    frames = np.array([FRAME] * len(looks))
    frames[:, 0, 0, 0] = range(len(looks))
    boxes = np.tile(np.divide(RUNNER[:4], (800, 400, 800, 400)), (len(looks), 1))
    views = np.tile(WHOLE_VIEW, (len(looks), 1))
    shown = np.array(list(others_blurred(frames, boxes, views, Scripted(looks))))
    return (np.abs(shown.astype(int) - frames) < 30).all(axis=-1)


def test_blurring_leaves_no_detail():
    assert FRAME.std() > 100 and blurred(FRAME).std() < 10


def test_someone_who_is_seen_faintly_once_is_blurred_around_that_moment_and_the_scene_is_not():
    sharp = sharp_pixels(*[[RUNNER]] * 4, [RUNNER, OTHER], *[[RUNNER]] * 4)
    assert sharp[:, 100:300, 600:680].any(axis=(1, 2)).tolist() == [True, *[False] * 7, True]
    assert sharp[:, :, :540].all()


def test_someone_in_front_of_the_runner_is_blurred_there_too():
    sharp = sharp_pixels([RUNNER], [RUNNER, [320, 20, 520, 380, 0.12]], [RUNNER])
    assert not sharp[1, 20:380, 320:520].any() and sharp[1, 160:340, 220:260].all()
    assert sharp[::2, 160:340, 220:380].all()


def test_while_the_runner_is_not_seen_their_box_is_blurred():
    sharp = sharp_pixels([RUNNER], [], [RUNNER])
    assert sharp[:, 40:360, 200:400].any(axis=(1, 2)).tolist() == [True, False, True]


@pytest.mark.parametrize(
    ("size", "shown"),
    [((3840, 2160), (1920, 1080)), ((2160, 3840), (1080, 1920)), ((640, 360), (640, 360))],
)
def test_the_view_keeps_an_approaching_runner_in_it_and_ignores_their_stride(size, shown):
    seconds = np.arange(175) / 25
    heights = 0.1 + 0.06 * seconds
    centres = np.c_[0.1 + 0.11 * seconds, 0.5 + 0.01 * np.sin(2 * np.pi * 2.8 * seconds)]
    halves = np.c_[heights / 6, heights / 2]
    boxes = np.c_[centres - halves, centres + halves]
    views, found = following(boxes, size)
    inside = np.array([into_view(box, view) for box, view in zip(boxes, views, strict=True)])
    assert found == shown and views.min() >= 0 and views.max() <= 1
    assert inside.min() > 0 and inside.max() < 1
    assert (inside[0, 3] - inside[0, 1] > 0.25) == (min(size) > 360)
    assert np.abs(np.diff(views[:, 1] + views[:, 3])).max() < 0.001


def test_a_long_name_fits_and_one_that_cannot_be_drawn_is_left_out():
    def drawn(*who):
        frame = np.full((360, 640, 3), 100, np.uint8)
        return next(captioned([frame], Caption(who, ("Garañón",)), (640, 360)))

    assert (drawn("7", "Iñaki Żółć " * 18)[:, -10:] == 100).all()
    assert np.array_equal(drawn("7", "山田"), drawn("7"))
    assert not np.array_equal(drawn("7", "Юлия"), drawn("7"))


def heads_blurred(name, runner_id, detector, frame_count=45):
    """For each other person's head in the view, and for the runner's, whether it is blurred."""
    path = shared(f"footage/tracking/{name}")
    truth = np.loadtxt(path.with_suffix(".gt.txt"), delimiter=",")
    info = video.probe(path)
    size = info.scaled(3840)
    truth[:, 4:6] += truth[:, 2:4]
    truth[:, 2:6] /= np.tile(size, 2)
    own = truth[truth[:, 1] == runner_id][:frame_count]
    views, shown_size = following(own[:, 2:6], size)
    decoded = islice(video.source_frames(path, info, size), int(own[0, 0]) - 1, int(own[-1, 0]))
    frames = [cropped(rgb, view, shown_size) for (_, rgb), view in zip(decoded, views, strict=True)]
    others, runner = [], []
    shown = others_blurred(frames, own[:, 2:6], views, detector)
    for number, view, before, after in zip(own[:, 0], views, frames, shown, strict=True):
        rows = truth[truth[:, 0] == number]
        boxes = into_view(rows[:, 2:6], view) * np.tile(shown_size, 2)
        for person, (left, top, right, bottom) in zip(rows[:, 1], boxes, strict=True):
            x, y = round((left + right) / 2), round(top + 0.08 * (bottom - top))
            if 2 <= x < shown_size[0] and 2 <= y < shown_size[1]:
                head = np.s_[y - 2 : y + 3, x - 2 : x + 3]
                is_blurred = np.abs(after[head].astype(int) - blurred(before)[head]).max() <= 3
                (runner if person == runner_id else others).append(is_blurred)
    return others, runner


@pytest.mark.parametrize(("name", "runner_id"), [("pets09.avi", 12), ("tud_campus.mp4", 4)])
def test_real_bystanders_are_blurred(name, runner_id, paper_models):
    others, _ = heads_blurred(name, runner_id, load_detector(paper_models / "yolox_nano.onnx"))
    assert len(others) > 40 and np.mean(others) > 0.9
