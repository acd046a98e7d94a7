"""One real video worker's memory through 4K footage and then hours of it, on each weight set.

A long recording repeats the same two minutes. The worker scans the first part, and the others are
copies of that. It finds every passage, and all are matched; but only a few are read, cut and
embedded, the last among them, and the other readings are written in.
"""

from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

from django.db import transaction

from benchmarks.support.apart import apart
from benchmarks.support.camera_files import Encoding, camera_file
from benchmarks.support.live_site import LiveSite, import_splits, live_site, new_race
from ml.scanning.parts import PART_SECONDS, part_bytes, part_from_bytes
from ml.simulator.recording import plan_recording
from ml.video import FPS
from webapp.footage.models import Passage, Scan
from webapp.footage.scans import find_again, match_again
from webapp.jobs.models import Job
from webapp.jobs.queue import cancel
from webapp.races.models import Race

CPU_MINUTES = 7
_STARTS_AT = datetime(2024, 3, 2, 18, 30, tzinfo=UTC)
_RACED_SECONDS = 3600
_ULTRA_HD = Encoding((3840, 2160), 50_000_000)
_SMALL = Encoding((640, 360), 200_000)
# The hour is there to show how the time grows, which no weights change.
_HOURS = {"paper": (1, 10), "hub": (10,)}
_ONE_UNREAD_IN = 5


def run() -> dict[str, Any]:
    ultra_hd = camera_file(plan_recording(1, _STARTS_AT, seconds=14, runners=1), _ULTRA_HD)
    pack = replace(plan_recording(2, _STARTS_AT, seconds=24, runners=8), seconds=PART_SECONDS)
    results: dict[str, Any] = {"simulated": True}
    for weights, lengths in _HOURS.items():
        long = {n: camera_file(pack, _SMALL, n * 3600 // PART_SECONDS) for n in lengths}
        results[weights] = apart(measure, ultra_hd, long, SPLITSIGHT_WEIGHTS=weights)
    return results


def measure(ultra_hd: Path, long: dict[int, Path]) -> dict[str, Any]:
    """`long` has a recording for each number of hours. A peak includes the cases before it."""
    cases = [("4K clip", ultra_hd, _as_clip), ("4K recording", ultra_hd, _as_recording)]
    cases += [(f"{hours} h", path, _as_long_recording) for hours, path in long.items()]
    results = {}
    with live_site() as site:
        for name, path, send in cases:
            race = new_race(_STARTS_AT - timedelta(seconds=_RACED_SECONDS))
            import_splits(race, "Hut", [("0", _RACED_SECONDS // 2)])
            send(site, race, path)
            site.wait_for_jobs()
            results[name] = {
                "passages": Passage.objects.filter(scan__race=race).count(),
                "clips": race.clips.count(),
                "clips_embedded": race.clips.exclude(embeddings=None).count(),
                "peak_memory_mb": site.peak_memory_mb(),
                "stages": site.stages(race),
            }
    return results


def _as_clip(site: LiveSite, race: Race, path: Path) -> None:
    site.upload(race, "Hut/0.mp4", path)


def _as_recording(site: LiveSite, race: Race, path: Path) -> None:
    site.upload(race, "Hut/GX010001.MP4", path, "raw")
    site.wait_for_jobs()
    _enter_everyone(race, race.scans.get())


def _as_long_recording(site: LiveSite, race: Race, path: Path) -> None:
    waiting = race.jobs.filter(status=Job.Status.WAITING)
    done = race.jobs.filter(status=Job.Status.DONE)
    site.upload(race, "Hut/GX010001.MP4", path, "raw")
    site.wait_until(done.filter(kind="open_recording").exists)
    cancel(waiting.filter(kind="scan_part").exclude(arguments__part=0))
    site.wait_for_jobs()
    scan = race.scans.get()
    _copy_first_part(scan)
    site.wait_until(done.filter(kind="find_passages").exists)
    last = scan.passages.latest("seconds")
    cancel(waiting.exclude(arguments__passage=last.pk))
    site.wait_for_jobs()
    _enter_everyone(race, scan)
    site.wait_until(race.jobs.filter(kind="embed", clip__passage=last).exists)
    cancel(waiting.filter(kind="embed").exclude(clip__passage=last))


def _copy_first_part(scan: Scan) -> None:
    first = part_from_bytes(bytes(scan.parts.get().content))
    for index in range(1, scan.part_count or 0):
        start = index * PART_SECONDS * FPS
        copy = replace(first, start_frame=start, pieces=[p.shifted(start) for p in first.pieces])
        scan.parts.create(index=index, content=part_bytes(copy))
    find_again([scan])


@transaction.atomic
def _enter_everyone(race: Race, scan: Scan) -> None:
    """Each passage becomes a runner of its own, with a split and, mostly, a clear reading."""
    passages = list(scan.passages.only("seconds").order_by("-seconds"))
    for bib, passage in enumerate(passages, start=1):
        passage.confidences = {str(bib): 0.85} if bib % _ONE_UNREAD_IN else {}
    Passage.objects.bulk_update(passages, ["confidences"], batch_size=500)
    splits = [(str(i), _RACED_SECONDS + int(p.seconds)) for i, p in enumerate(passages, start=1)]
    import_splits(race, "Hut", splits)
    match_again(scan.recording.camera)
