import numpy as np

from ml.scanning.untangling import untangled
from ml.tracking.appearance import unit
from ml.tracking.bytetrack import Detections
from ml.tracking.stitching import stitch
from ml.tracking.tracks import Track

FRAMES = np.arange(0, 120, 3)
RED, BLUE = unit(np.array([[1, 0.3], [0.3, 1]]))


def boxes(speed):
    x = 200 + speed * (FRAMES - 58.5)
    return np.c_[x - 15, np.full(len(x), 100), x + 15, np.full(len(x), 180)]


def piece(own_boxes):
    return Track(FRAMES, FRAMES / 25, own_boxes, np.ones(len(FRAMES)), unit(RED + BLUE))


def test_two_people_whose_tracks_were_swapped_as_they_crossed_get_their_own_back():
    red, blue = boxes(0.5), boxes(-0.5)
    detections = [
        Detections(frame, frame / 25, 400, np.c_[pair, [1, 1]], np.array([RED, BLUE]))
        for frame, *pair in zip(FRAMES.tolist(), red, blue, strict=True)
    ]
    swapped = [piece(np.r_[red[:20], blue[20:]]), piece(np.r_[blue[:20], red[20:]])]
    first, second = stitch(untangled(swapped, detections), 400)
    assert np.array_equal(first.boxes, red)
    assert np.array_equal(second.boxes, blue)
    assert len(untangled([piece(red), piece(blue)], detections)) == 2
