"""Whether a timing file shows where the race ends. One made during the race may stop anywhere."""

from ml.timing import Layout, Meaning, Point, Status
from ml.timing.wording import is_finish, phrase, words
from webapp.races.models import RecordingPoint
from webapp.timing.reading import Part

# Timers say these of runners who are still out, and entrant lists of those who have paid.
_VAGUE_STATUSES = {"ok", "ranked", "complete", "completed"}
# The others have a total, but were missed at the line.
_LEAST_SHARE_OF_FINISHERS = 0.9


def has_vague_statuses(part: Part) -> bool:
    """Whether "finished" in this file may mean no more than "has not dropped"."""
    columns = (each for each in part.timing.columns if each.meaning is Meaning.STATUS)
    return any(phrase(cell) in _VAGUE_STATUSES for each in columns for cell in each.sample)


def is_named_finish(name: str) -> bool:
    """A lap number counts against it, since more laps may follow."""
    return Point(name).place == name and (is_finish(name) or "finish" in words(name)[-1:])


def shown_finish(part: Part) -> RecordingPoint | None:
    """The file's last point, if it ends a course list, is so named, or has the finishers."""
    name = part.timing.points[-1].name if part.timing.points else ""
    if not (last := part.points.get(name)):
        return None
    if part.timing.layout is Layout.COURSE or is_named_finish(name):
        return last
    meanings = {each.meaning for each in part.timing.columns}
    is_stated = Meaning.STATUS in meanings and not has_vague_statuses(part)
    finishers = [
        row for row in part.timing.runners if row.status is Status.FINISHED and row.last_point
    ]
    there = sum(row.last_point == name for row in finishers)
    has_finishers = there and there >= _LEAST_SHARE_OF_FINISHERS * len(finishers)
    return last if has_finishers and (is_stated or Meaning.TOTAL in meanings) else None
