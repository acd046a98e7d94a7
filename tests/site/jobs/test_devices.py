"""No test has a GPU. A stand-in plays its trial, and torch fails on a card that is not there."""

import sys

import pytest
import torch

from ml.encoders.backbones import gpu_trial
from ml.encoders.backbones.streams import placement
from ml.errors import InputError
from workers import devices
from workers.supervisor import allotments

NO_KERNEL = "CUDA error: no kernel image is available for execution on the device"


@pytest.fixture
def card(monkeypatch):
    monkeypatch.setattr(devices, "_has_nvidia_driver", lambda: True)
    return lambda code: monkeypatch.setattr(devices, "_TRIAL", [sys.executable, "-c", code])


@pytest.mark.parametrize(("gigabytes", "on_card"), [(2, 1), (7.5, 1), (23, 5), (79, 8)])
def test_a_card_gets_as_many_workers_as_its_memory_holds(card, monkeypatch, gigabytes, on_card):
    card(f"print({int(gigabytes * 1024**3)})")
    monkeypatch.setenv("SPLITSIGHT_DEVICE", "cuda:1")
    given = [each.variables["SPLITSIGHT_DEVICE"] for each in allotments("video", 8, "cuda:1")]
    assert given == ["cuda:1"] * on_card + ["cpu"] * (8 - on_card)


@pytest.mark.parametrize(
    ("code", "reason"),
    [
        (f"raise SystemExit({NO_KERNEL!r})", NO_KERNEL),
        ("import os; os.kill(os.getpid(), 9)", "status -9"),
        ("print(300_000_000)", "only 300 MB free"),
    ],
)
def test_workers_fall_back_to_the_cpu_with_a_notice(card, caplog, code, reason):
    card(code)
    [worker] = allotments("video", 1, "auto")
    assert (worker.device, worker.variables["SPLITSIGHT_DEVICE"]) == ("cpu-fallback", "cpu")
    assert reason in caplog.text


def test_a_card_that_hangs_is_given_up(card, caplog, monkeypatch):
    card("import time; time.sleep(60)")
    monkeypatch.setattr(devices, "_TRIAL_SECONDS", 0.1)
    assert devices.video_devices("auto", 1) == ["cpu-fallback"]
    assert "did not answer" in caplog.text


def test_asking_for_the_cpu_tries_no_card(card):
    card("raise SystemExit(1)")
    assert devices.video_devices("cpu", 2) == ["cpu", "cpu"]


def test_the_real_trial_names_a_card_that_is_not_there(caplog):
    assert devices.video_devices("cuda:99", 1) == ["cpu-fallback"]
    assert "The GPU cuda:99 cannot be used: " in caplog.text


def test_the_trials_arithmetic_runs(monkeypatch):
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (5, 8))
    assert gpu_trial.tried_free_bytes("cpu") == 5


def test_a_command_leaves_an_old_card_unless_it_was_asked_for(monkeypatch, caplog):
    def no_kernel(*_, **__):
        raise torch.AcceleratorError(NO_KERNEL)

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    monkeypatch.setattr(torch, "ones", no_kernel)
    assert placement("auto").device.type == "cpu"
    assert NO_KERNEL in caplog.text
    with pytest.raises(InputError, match=NO_KERNEL):
        placement("cuda")
