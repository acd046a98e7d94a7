"""Where each clip stands, from its job and its track."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from django.db.models import Case, Count, F, FilteredRelation, Q, QuerySet, Value, When
from django.utils.translation import gettext_lazy

from webapp.footage.models import Clip
from webapp.jobs.models import PENDING, Job
from webapp.jobs.outlook import first_and_last, outlooks
from webapp.races.models import Race

STATES = {
    "working": gettext_lazy("In progress"),
    "asking": gettext_lazy("Choose the runner"),
    "stopped": gettext_lazy("Failed or cancelled"),
    "ready": gettext_lazy("Ready"),
}
UNMATCHED = Q(runner=None) | Q(point=None)


def with_state(clips: QuerySet[Any]) -> QuerySet[Any]:
    """Adds `state`, one of STATES, and the fields of the clip's own job."""
    return clips.annotate(
        job=FilteredRelation("jobs", condition=Q(jobs__kind="embed")),
        job_id=F("job__pk"),
        job_reason=F("job__reason"),
        state=Case(
            When(job__status__in=PENDING, then=Value("working")),
            When(job__status__in=[Job.Status.FAILED, Job.Status.CANCELLED], then=Value("stopped")),
            When(track=None, then=Value("asking")),
            default=Value("ready"),
        ),
    )


def add_outlooks(clips: Iterable[Any]) -> None:
    """Gives each clip of `with_state` that is being worked on an `outlook`."""
    if working := [clip for clip in clips if clip.state == "working"]:
        by_job = outlooks(clip.job_id for clip in working if clip.job_id)
        for clip in working:
            clip.outlook = by_job.get(clip.job_id)


@dataclass(frozen=True)
class ClipCounts:
    by_state: Counter[str]
    unmatched: int
    seconds_left: float | None
    # What the first clip in line is doing or waiting for.
    sentence: str

    @property
    def total(self) -> int:
        return self.by_state.total()

    @property
    def settled(self) -> int:
        return self.total - self.by_state["working"]

    @property
    def labelled_states(self) -> list[tuple[str, str, int]]:
        return [
            (state, str(label), n) for state, label in STATES.items() if (n := self.by_state[state])
        ]


def clip_counts(race: Race) -> ClipCounts:
    rows = with_state(Clip.objects.filter(race=race)).values_list("state").annotate(Count("pk"))
    by_state = Counter(dict(rows))
    unmatched = race.clips.filter(UNMATCHED).count()
    if not by_state["working"]:
        return ClipCounts(by_state, unmatched, None, "")
    waits = first_and_last(race.jobs.filter(kind="embed"))
    seconds_left = max((wait.seconds_left or 0 for wait in waits), default=0) or None
    return ClipCounts(by_state, unmatched, seconds_left, waits[0].sentence if waits else "")
