"""What there is to say of a live camera: its troubles, its gaps, and who has just passed."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise

from django.conf import settings
from django.db.models import QuerySet, Sum
from django.template.defaultfilters import date
from django.utils import timezone
from django.utils.translation import gettext, gettext_lazy

from ml.live.rtsp import Trouble
from ml.live.view import View
from webapp.footage.models import Passage, Scan
from webapp.jobs.models import PENDING, Job
from webapp.live.models import LiveCamera
from webapp.races.models import Camera
from webapp.storage import disk

# Pieces come every 2 s.
_SILENT_AFTER = timedelta(seconds=15)
_BEHIND_AFTER = timedelta(seconds=15)
# Someone who stands before the lens for a moment has not changed the view.
_VIEW_HELD_FOR = timedelta(seconds=20)
_SHOWN_FOR = timedelta(days=1)
_LEAST_GAP = timedelta(seconds=1.5)
_WARNING_HOURS = 6
# Filming stops here, so that the database and the previews of what is in still have room.
RESERVED_BYTES = 1024**3

_TROUBLES = {
    Trouble.NO_ANSWER: gettext_lazy("It does not answer. Check its power, cable and address."),
    Trouble.PASSWORD: gettext_lazy("It refuses the user name or the password."),
    Trouble.NO_STREAM: gettext_lazy("It answers, but has no stream at that address."),
    Trouble.NO_VIDEO: gettext_lazy("Its stream has no H.264 or H.265 video."),
    Trouble.STALLED: gettext_lazy("Its stream has stopped."),
    Trouble.NO_ROOM: gettext_lazy("The disk is full, so its footage is not being stored."),
    Trouble.SWITCHED_OFF: gettext_lazy("It was switched off."),
}
_VIEWS = {
    View.DARK: gettext_lazy("Its picture has been dark or blank since {time}."),
    View.MOVED: gettext_lazy("Its picture changed at {time}. It may have been knocked."),
}


@dataclass(frozen=True)
class State:
    live: LiveCamera
    is_filming: bool
    has_moved: bool
    warnings: list[str]


@dataclass(frozen=True)
class Filming:
    began_at: datetime
    ended_at: datetime
    file_count: int
    size_bytes: int
    gaps: list[tuple[datetime, datetime]]


def trouble_sentence(trouble: Trouble) -> str:
    return str(_TROUBLES[trouble])


def shown_cameras(event_id: int, now: datetime) -> QuerySet[LiveCamera]:
    own = LiveCamera.objects.filter(camera__place__event=event_id, is_dismissed=False)
    recent = own.filter(noted_at__gt=now - _SHOWN_FOR).defer("usual_view")
    return recent.select_related("camera__place").order_by("pk")


def state_of(live: LiveCamera, now: datetime) -> State:
    is_filming = not live.trouble and (live.heard_at or live.noted_at) > now - _SILENT_AFTER
    warnings = [trouble_sentence(Trouble(live.trouble))] if live.trouble else []
    if not is_filming and live.heard_at:
        sentence = gettext("No footage has come since {time}.")
        warnings.append(sentence.format(time=_clock(live.heard_at)))
    held = (live.filmed_until or now) - (live.view_since or now)
    view = View(live.view) if is_filming and held >= _VIEW_HELD_FOR else View.USUAL
    if view and live.view_since:
        warnings.append(_VIEWS[view].format(time=_clock(live.view_since)))
    if (since := unscanned_since(live.camera)) and since < now - _BEHIND_AFTER:
        sentence = gettext("Naming is {behind} behind, at {time}. Nobody is left out.")
        minutes, seconds = divmod(round((now - since).total_seconds()), 60)
        behind = f"{minutes} min {seconds} s" if minutes else f"{seconds} s"
        warnings.append(sentence.format(behind=behind, time=_clock(since)))
    if is_filming and (hours := _hours_of_room(now)) < _WARNING_HOURS:
        sentence = gettext("The disk has room for about {minutes} more minutes of footage.")
        warnings.append(sentence.format(minutes=int(hours * 60)))
    return State(live, is_filming, view == View.MOVED, warnings)


def _clock(instant: datetime) -> str:
    return date(timezone.localtime(instant), "D H:i:s")


def unscanned_since(camera: Camera) -> datetime | None:
    """When the oldest footage that waits to be scanned was filmed."""
    waiting = Job.objects.filter(kind="scan_live", status__in=PENDING)
    ids = [each["scan"] for each in waiting.values_list("arguments", flat=True)]
    scans = Scan.objects.filter(pk__in=ids, recording__camera=camera).exclude(camera_time=None)
    return min((_span(*row)[1] for row in scans.values_list(*_SPAN)), default=None)


def _hours_of_room(now: datetime) -> float:
    """With all of the site's cameras filming on. A bucket's room is not known."""
    filming = LiveCamera.objects.filter(heard_at__gt=now - _SILENT_AFTER)
    bytes_per_hour = 3600 * sum(filming.values_list("bytes_per_second", flat=True))
    if settings.STORAGE_URL or not bytes_per_hour:
        return float("inf")
    return max(disk.free_bytes() - RESERVED_BYTES, 0) / bytes_per_hour


_SPAN = ("camera_time", "recording__measured")


def _span(start: datetime, measured: dict[str, float] | None) -> tuple[datetime, datetime]:
    return start, start + timedelta(seconds=measured["seconds"] if measured else 0)


def filming_of(camera: Camera) -> Filming | None:
    """None unless it has live footage."""
    scans = Scan.objects.filter(recording__camera=camera, recording__is_live=True)
    timed = scans.exclude(camera_time=None).order_by("camera_time")
    if not (spans := [_span(*row) for row in timed.values_list(*_SPAN)]):
        return None
    # A file that is still being scanned may yet reach the next.
    unscanned = unscanned_since(camera)
    gaps = [
        (end, start)
        for (_, end), (start, _) in pairwise(spans)
        if start - end > _LEAST_GAP and not (unscanned and end >= unscanned)
    ]
    size_bytes = scans.aggregate(all=Sum("recording__size_bytes"))["all"]
    return Filming(spans[0][0], spans[-1][1], len(spans), size_bytes, gaps)


def latest_passages(cameras: list[Camera], count: int) -> list[Passage]:
    """The newest first."""
    own = Passage.objects.filter(scan__recording__camera__in=cameras)
    newest = own.exclude(verdict=Passage.Verdict.NOT_A_RUNNER).order_by("-pk")[:count]
    found = newest.select_related("scan__recording__camera__place", "track", "clip__runner__race")
    return sorted(found, key=lambda each: -(each.matched_seconds or float("inf")))
