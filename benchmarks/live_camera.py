"""A 1080p camera through MediaMTX to the board: how soon runners show, and what faults cost."""

import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import psutil
from django.urls import reverse

from benchmarks.support import servers
from benchmarks.support.apart import apart
from benchmarks.support.live_passages import against_an_upload
from benchmarks.support.streams import Camera, publishing, running_mediamtx
from benchmarks.support.viewer import signed_in_viewer
from ml.simulator.camera import FPS
from ml.simulator.long_take import film_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.video import h264
from webapp.analysis.models import Model
from webapp.analysis.results import clip_results
from webapp.base.database import migrate
from webapp.demo.live_race import CAMERA_POINT, live_race
from webapp.footage.models import Passage, Recording
from webapp.jobs.clock import database_now
from webapp.jobs.models import PENDING, Job
from webapp.live.models import LiveCamera
from webapp.live.state import filming_of
from webapp.races.models import Race

CPU_MINUTES = 30
_SEED, _SECONDS, _RUNNERS = 2015, 300, 30
_CAMERA_COUNTS, _STAGGER_SECONDS = (1, 2, 4), 4
_SIZE = (1920, 1080)
# As an IP camera sends it.
_X264 = {"preset": "ultrafast", "b": "4M", "g": "50", "x264-params": "repeat-headers=1"}
_FOOTAGE = Path.home() / f".cache/splitsight/benchmarks/live-{_SEED}.mp4"
# The instant at which each fault begins, and how long each lasts.
_CUT_SECONDS, _KILL_SECONDS, _RESTART_SECONDS, _FAULT_SECONDS = 60, 140, 220, 8

# A race's id and a bib.
_Entrant = tuple[int, str]


def _plan() -> RawRecording:
    starts_at = datetime(2024, 3, 2, 11, tzinfo=UTC)
    return plan_recording(
        _SEED, starts_at, seconds=_SECONDS, runners=_RUNNERS, hidden_share=0, light_hours=(11, 11)
    )


def footage() -> Path:
    if not _FOOTAGE.exists():
        _FOOTAGE.parent.mkdir(parents=True, exist_ok=True)
        frames = (cv2.resize(rgb, _SIZE) for rgb in film_recording(_plan(), range(_SECONDS * FPS)))
        h264.write(frames, _SIZE, draft := _FOOTAGE.with_suffix(".draft"), _X264)
        draft.rename(_FOOTAGE)
    return _FOOTAGE


def run() -> dict[str, Any]:
    footage()
    return {"simulated": True, **apart(steadily), "with_faults": apart(with_faults)}


def _following(race: Race, address: str) -> AbstractContextManager[subprocess.Popen[bytes]]:
    arguments = ["camera", address, "--place", CAMERA_POINT, f"--race={race.pk}"]
    return servers.running([*servers.MANAGE, *arguments])


def _wait_until(condition: Callable[[], object]) -> None:
    while not condition():
        time.sleep(0.2)


def _start(stack: ExitStack) -> tuple[Race, str, subprocess.Popen[bytes]]:
    """A race, the address of its camera, and the process that waits for the stream."""
    race, address = live_race(_plan()), stack.enter_context(running_mediamtx())
    follower = stack.enter_context(_following(race, address))
    waiting = LiveCamera.objects.filter(camera__place__event=race.event).exclude(trouble="")
    _wait_until(lambda: waiting.exists() or follower.poll() is not None)
    if follower.returncode is not None:
        raise RuntimeError("The camera's follower has ended.")
    return race, address, follower


def _is_settled() -> bool:
    due = Job.objects.filter(status__in=PENDING, due_at__lte=database_now())
    return not (due.exists() or Recording.objects.exclude(grows_until=None).exists())


def _usage(*roots: subprocess.Popen[bytes]) -> tuple[float, int]:
    """CPU seconds so far and resident megabytes, of these processes and their children."""
    own = [psutil.Process(root.pid) for root in roots]
    own += [child for each in own for child in each.children(recursive=True)]
    return sum(sum(p.cpu_times()[:2]) for p in own), sum(p.memory_info().rss for p in own) >> 20


def steadily(camera_counts: Sequence[int] = _CAMERA_COUNTS) -> dict[str, Any]:
    """The first run starts from nothing, and leaves the team a model for the others."""
    migrate()
    return {f"cameras_{count}": _steady(count) for count in camera_counts}


def _steady(camera_count: int) -> dict[str, Any]:
    """Each camera plays the same footage to a race of its own, a little later than the last."""
    had_model = Model.objects.exists()
    named: dict[_Entrant, float] = {}
    predicted: dict[_Entrant, float] = {}
    with ExitStack() as stack:
        site = stack.enter_context(servers.running_site())
        races, addresses, followers = zip(
            *(_start(stack) for _ in range(camera_count)), strict=True
        )
        board = signed_in_viewer(races[0])
        usage, cameras = [_usage(site.process, *followers)], []
        for address in addresses:
            time.sleep(_STAGGER_SECONDS)
            cameras.append(stack.enter_context(publishing(footage(), address)))
        while not (cameras[-1].has_ended.is_set() and _is_settled()):
            # As often as the board asks.
            time.sleep(1)
            for race in races:
                shown = board.get(reverse("live_card", args=[race.pk])).content.decode()
                for clip in clip_results(race).exclude(runner=None):
                    if f'<span class="bib">{clip.bib}</span>' in shown:
                        named.setdefault((race.pk, clip.bib), time.time())
                    if clip.predicted_seconds is not None:
                        predicted.setdefault((race.pk, clip.bib), time.time())
            if not cameras[-1].has_ended.is_set():
                usage.append(_usage(site.process, *followers))
                ended = time.time()
        backlog_seconds = time.time() - ended
    left = {
        (race.pk, each.runner.bib): camera.began + each.leaves_seconds
        for race, camera in zip(races, cameras, strict=True)
        for each in _plan().crossings
        if each.runner.bib
    }
    since = 0 if had_model else min(predicted.values())
    with_model = {entrant: at for entrant, at in left.items() if at > since}
    return {
        "named": _waits(left, named, 10),
        "predicted": _waits(with_model, predicted, 20),
        "seconds_to_finish_afterwards": round(backlog_seconds),
        "cores_used": round((usage[-1][0] - usage[0][0]) / _SECONDS, 2),
        "megabytes_by_fifth": [max(mb for _, mb in part) for part in np.array_split(usage, 5)],
    }


def _waits(
    left: dict[_Entrant, float], shown: dict[_Entrant, float], limit_seconds: int
) -> dict[str, Any]:
    waits = sorted(round(shown[each] - at, 1) for each, at in left.items() if each in shown)
    return {
        "runners": len(left),
        "shown": len(waits),
        f"within_{limit_seconds}_seconds": sum(wait <= limit_seconds for wait in waits),
        "median_seconds": round(float(np.median(waits)), 1),
        "longest_seconds": waits[-1],
    }


def with_faults() -> dict[str, Any]:
    migrate()
    with ExitStack() as stack:
        site = stack.enter_context(servers.running_site())
        race, address, follower = _start(stack)
        with publishing(footage(), address) as camera:

            def wait_for(seconds: float) -> None:
                _wait_until(lambda: camera.began and time.time() > camera.began + seconds)

            wait_for(_CUT_SECONDS)
            camera.is_cut.set()
            wait_for(_CUT_SECONDS + _FAULT_SECONDS)
            camera.is_cut.clear()
            wait_for(_KILL_SECONDS)
            follower.kill()
            wait_for(_KILL_SECONDS + _FAULT_SECONDS)
            stack.enter_context(_following(race, address))
            wait_for(_RESTART_SECONDS)
            site.process.terminate()
            site.process.wait()
            wait_for(_RESTART_SECONDS + _FAULT_SECONDS)
            stack.enter_context(servers.running_site())
            _wait_until(lambda: camera.has_ended.is_set() and _is_settled())
    return _against_the_truth(camera) | against_an_upload()


def _against_the_truth(camera: Camera) -> dict[str, Any]:
    filming = filming_of(LiveCamera.objects.get().camera)
    assert filming
    gaps = [[round(at.timestamp() - camera.began, 1) for at in gap] for gap in filming.gaps]
    runners = [each for each in _plan().crossings if each.runner.bib]
    outside = [
        each.runner.bib
        for each in runners
        if not any(each.seconds - 7 < end and start < each.leaves_seconds for start, end in gaps)
    ]
    named = Passage.objects.exclude(clip__runner=None).select_related("clip", "scan")
    seconds = {each.clip.bib: (each.matched_seconds or 0) for each in named if each.clip}
    errors = [
        seconds[each.runner.bib] - camera.began - each.seconds
        for each in runners
        if each.runner.bib in seconds and each.runner.bib in outside
    ]
    return {
        "gaps_seconds": gaps,
        "runners_outside_gaps": len(outside),
        "of_them_named": len(errors),
        "named_twice": len(named) - len(seconds),
        "largest_time_error_seconds": round(max(map(abs, errors)), 1),
    }
