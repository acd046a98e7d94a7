"""A second race, on at the time of the faults: a live camera, a timing feed and two editors."""

import json
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from threading import Event
from typing import Any
from urllib.parse import urlsplit

from benchmarks.support.drill.client import PATIENCE_SECONDS, Client
from benchmarks.support.drill.stack import Stack
from benchmarks.support.live_passages import against_an_upload
from benchmarks.support.streams import publishing, running_mediamtx
from ml.simulator.camera import FPS
from ml.simulator.long_take import film_recording
from ml.simulator.recording import RawRecording, plan_recording
from ml.video import h264
from webapp.demo.live_race import CAMERA_POINT, live_race
from webapp.footage.models import Passage, Recording

_SECONDS_A_RUNNER = 12
_X264 = {"preset": "ultrafast", "crf": "23", "g": "50", "x264-params": "repeat-headers=1"}
# What is filmed before the follower has joined the stream and met a keyframe.
_LEAD_IN_SECONDS = 6
_MOST_TIME_ERROR_SECONDS = 3
# The chipped runners never pass the camera, and have longer bibs than those who do.
_FIRST_CHIPPED_BIB, _MAT, _MAT_SECONDS = 50_000, "Old Mill", 5400
_PAUSE_SECONDS = 1


@dataclass(frozen=True)
class Filmed:
    seed: int
    seconds: int
    path: Path


@dataclass
class Findings:
    failures: list[str] = field(default_factory=list)
    figures: dict[str, Any] = field(default_factory=dict)


def _plan(seed: int, seconds: int) -> RawRecording:
    noon, runners = datetime(2024, 3, 2, 12, tzinfo=UTC), seconds // _SECONDS_A_RUNNER
    return plan_recording(seed, noon, seconds=seconds, runners=runners, light_hours=(11, 11))


def film_camera(path: Path, seed: int, seconds: int) -> Filmed:
    h264.write(film_recording(_plan(seed, seconds), range(seconds * FPS)), (640, 360), path, _X264)
    return Filmed(seed, seconds, path)


def _at_the_site(stack: Stack, function: Callable[..., Any], *arguments: int) -> Any:
    """Calls a function of this module with the site's database and disk."""
    call = f"from {__name__} import {function.__name__} as f; print(json.dumps(f(*{arguments})))"
    return json.loads(stack.run("manage.py", "shell", "-v0", "-c", f"import json; {call}").stdout)


def _make_race(seed: int, seconds: int) -> int:
    return live_race(_plan(seed, seconds)).pk


def _camera_results() -> dict[str, Any]:
    named = Passage.objects.exclude(clip__runner=None)
    return against_an_upload() | {
        "seconds_stored": sum(each.info.seconds for each in Recording.objects.filter(is_live=True)),
        "named": [(each.clip.bib, each.matched_seconds) for each in named if each.clip],
    }


def _is_filming() -> bool:
    return Recording.objects.exclude(grows_until=None).exists()


def _post_reads(client: Client, race: str, is_over: Event) -> dict[str, int]:
    """Enters one runner after another, and posts each one's read. Returns their seconds by bib."""
    start = datetime.fromisoformat(client.call("GET", f"{race}/").json()["start"])
    feed = urlsplit(client.write("POST", f"{race}/feeds/", {"name": "Mats"}).json()["url"]).path
    acknowledged: dict[str, int] = {}
    while not is_over.wait(_PAUSE_SECONDS):
        bib, seconds = _FIRST_CHIPPED_BIB + len(acknowledged), _MAT_SECONDS + len(acknowledged)
        client.write("POST", f"{race}/runners/", {"bib": str(bib)})
        at = (start + timedelta(seconds=seconds)).isoformat()
        passing = {"Transponder": f"Z{bib}", "UTCTime": at}
        client.call("POST", feed, json={"Bib": bib, "TimingPoint": _MAT, "Passing": passing})
        acknowledged[str(bib)] = seconds
    return acknowledged


def _count_up(client: Client, runner: str, is_over: Event) -> Counter[bool]:
    """Adds one to a number in a runner's row, again and again. Counts edits by their success."""
    outcomes: Counter[bool] = Counter()
    while not is_over.is_set():
        shown = client.call("GET", runner)
        time.sleep(_PAUSE_SECONDS)
        edit = {"club": str(int(shown.json()["club"] or 0) + 1)}
        outcomes[client.write("PATCH", runner, edit, **{"If-Match": shown.headers["ETag"]}).ok] += 1
    return outcomes


def _wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + 3 * PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise RuntimeError("The race day stands still.")
        time.sleep(1)


@contextmanager
def race_day(stack: Stack, client: Client, filmed: Filmed) -> Iterator[Findings]:
    """It goes on while the block runs. The findings are filled in afterwards."""
    race_id = _at_the_site(stack, _make_race, filmed.seed, filmed.seconds)
    race, is_over, found = f"/api/v1/races/{race_id}", Event(), Findings()
    runner = f"{race}/runners/{client.rows(f'{race}/runners/')[0]['id']}/"
    with ExitStack() as closing:
        address = closing.enter_context(running_mediamtx())
        stack.start("camera", ["camera", address, "--place", CAMERA_POINT, f"--race={race_id}"])
        _wait_until(lambda: client.rows(f"{race}/live-cameras/"))
        camera = closing.enter_context(publishing(filmed.path, address))
        people = closing.enter_context(ThreadPoolExecutor())
        closing.callback(is_over.set)
        timer = people.submit(_post_reads, client, race, is_over)
        editors = [people.submit(_count_up, client, runner, is_over) for _ in range(2)]
        yield found
        camera.has_ended.wait()
    _wait_until(lambda: not _at_the_site(stack, _is_filming))
    jobs = f"{race}/jobs/?status="
    _wait_until(lambda: not client.rows(f"{jobs}waiting") + client.rows(f"{jobs}running"))
    found.failures += [f"A job failed: {job['reason']}" for job in client.rows(f"{jobs}failed")]
    _check_reads(client, race, timer.result(), found)
    _check_edits(client, runner, sum((each.result() for each in editors), Counter()), found)
    _check_camera(_at_the_site(stack, _camera_results), filmed, camera.began, found)


def _check_reads(client: Client, race: str, acknowledged: dict[str, int], found: Findings) -> None:
    sightings = Counter(each["bib"] for each in client.rows(f"{race}/sightings/"))
    splits = {each["bib"]: each["in_seconds"] for each in client.rows(f"{race}/splits/")}
    found.figures["reads_acknowledged"] = len(acknowledged)
    found.failures += [
        f"The read of {bib} gave {sightings[bib]} sightings and the split {splits.get(bib)}."
        for bib, seconds in acknowledged.items()
        if (sightings[bib], splits.get(bib)) != (1, seconds)
    ]


def _check_edits(client: Client, runner: str, outcomes: Counter[bool], found: Findings) -> None:
    found.figures |= {"edits_acknowledged": outcomes[True], "edits_stale": outcomes[False]}
    if (total := int(client.call("GET", runner).json()["club"])) != outcomes[True]:
        found.failures.append(f"{outcomes[True]} edits were acknowledged, and {total} took effect.")


def _check_camera(results: dict[str, Any], filmed: Filmed, began: float, found: Findings) -> None:
    crossings = _plan(filmed.seed, filmed.seconds).crossings
    truth = {each.runner.bib: began + each.seconds for each in crossings if each.runner.bib}
    named = results.pop("named")
    found.figures |= results | {"runners_filmed": len(truth), "runners_named": len(named)}
    if not 0 <= filmed.seconds - results["seconds_stored"] <= _LEAD_IN_SECONDS:
        found.failures.append(f"{results['seconds_stored']} s of {filmed.seconds} were stored.")
    if not 0 < results["equal"] == results["uploaded"] == results["live_passages"]:
        found.failures.append(f"The live passages are not those of an upload: {results}")
    found.failures += [
        f"A passage is wrongly named {bib}."
        for bib, at in named
        if abs(at - truth.get(bib, 0)) > _MOST_TIME_ERROR_SECONDS
    ]
