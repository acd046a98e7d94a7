from dataclasses import replace
from datetime import UTC, datetime

import cv2
import numpy as np
import pytest

from ml.live.framing import Framing, framing
from ml.live.view import View, judge
from ml.simulator.long_take import film_recording
from ml.simulator.recording import plan_recording


def brightness(hour, number):
    plan = plan_recording(7, datetime(2024, 3, 2, tzinfo=UTC), seconds=30, runners=4)
    rgb = next(film_recording(replace(plan, light_hours=(hour, hour)), [number]))
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY).astype(np.float32)


def test_a_knock_and_a_lens_cap_show_but_light_and_runners_do_not():
    first = brightness(11, 0)
    view, usual = judge(first, None)
    assert view == View.USUAL
    assert judge(0.5 * brightness(12, 400), usual)[0] == View.USUAL
    assert judge(np.roll(first, (40, 80), (0, 1)), usual)[0] == View.MOVED
    grain = np.random.default_rng(0).normal(10, 3, first.shape).astype(np.float32)
    assert judge(grain, usual)[0] == View.DARK


@pytest.mark.parametrize(
    ("top", "bottom", "expected"),
    [(0.3, 0.8, Framing.GOOD), (0.5, 0.6, Framing.TOO_FAR), (0.2, 1, Framing.TOO_NEAR)],
)
def test_most_of_the_runners_decide_the_framing(top, bottom, expected):
    usual, distant = np.array([[0.4, top, 0.5, bottom]]), np.array([[0.1, 0.1, 0.11, 0.12]])
    assert framing([usual, distant, usual], 1080) == expected
