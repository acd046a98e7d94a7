import numpy as np

from ml.tracking.blurring import blurred, only_the_runner

FRAME = np.random.default_rng(0).integers(0, 2, (200, 400, 3), np.uint8) * 255
RUNNER = [100, 20, 200, 180, 0.9]


class Scripted:
    """Gives each look's detections in turn, and the last from then on."""

    frame_step = 3

    def __init__(self, *looks):
        self.looks = list(looks)

    def __call__(self, rgb):
        look = self.looks.pop(0) if len(self.looks) > 1 else self.looks[0]
        return np.reshape(look, (-1, 5))


def sharp_pixels(*looks):
    """For each of 11 frames, where anything but the blurred frame shows."""
    boxes = np.tile(np.divide(RUNNER[:4], (400, 200, 400, 200)), (11, 1))
    shown = np.array(list(only_the_runner([FRAME] * 11, boxes, Scripted(*looks))))
    return (shown != blurred(FRAME)).any(axis=-1)


def test_blurring_leaves_no_detail():
    assert FRAME.std() > 100 and blurred(FRAME).std() < 10


def test_whoever_the_detector_missed_is_blurred_even_beside_the_runners_head():
    sharp = sharp_pixels([RUNNER])
    assert sharp[:, 80:170, 110:190].all() and not sharp[:, 20:45, 100:124].any()
    sharp[:, 20:181, 100:201] = False
    assert not sharp.any()


def test_someone_who_crosses_the_runners_box_is_blurred_before_and_after_each_look():
    sharp = sharp_pixels([RUNNER], [RUNNER, [160, 10, 260, 190, 0.12]], [RUNNER])
    assert not sharp[1:7, :, 160:].any() and sharp[1:7, 80:170, 110:140].all()
    assert sharp[7:, 80:170, 160:190].all()


def test_while_the_runner_is_not_seen_nothing_is_sharp():
    sharp = sharp_pixels([RUNNER], [], [RUNNER])
    assert sharp.any(axis=(1, 2)).tolist() == [True] + [False] * 6 + [True] * 4
