"""A few of the corruptions of `./run bench corruptions`, and the caps that they run under."""

import os
import signal

from benchmarks import corruptions
from benchmarks.support.corruption import capped


def test_each_ends_in_a_result_or_a_clear_error():
    figures = corruptions.run([*range(22), 148])
    assert len(figures) == 4
    assert sum(kind["results"] for kind in figures.values()) > 0
    assert sum(kind["clear errors"] for kind in figures.values()) > 0


def test_a_traceback_a_hang_a_death_and_greed_are_each_a_fault():
    def spin():
        signal.setitimer(signal.ITIMER_PROF, signal.getitimer(signal.ITIMER_PROF)[0] / 1000)
        while True:
            pass

    cases = [lambda: 1 / 0, spin, lambda: os._exit(3), lambda: bytearray(10**10), lambda: "No."]
    ended = list(capped.endings(lambda seed: cases[seed](), range(5)))
    for ending, cause in zip(ended, ["ZeroDiv", "timer", "ended: 3", "MemoryError"], strict=False):
        assert cause in ending.fault
    assert ended[4][:2] == ("No.", "")


def test_a_case_is_charged_its_own_memory_and_not_its_parent_s(monkeypatch):
    monkeypatch.setattr(capped, "MEMORY_MB", 100)
    parent_s = b"x" * (120 * 10**6)
    modest, greedy = capped.endings(lambda mb: str(len(parent_s[:1] * (mb * 10**6))), [50, 150])
    assert (modest.fault, greedy.fault[:7]) == ("", "It took")
