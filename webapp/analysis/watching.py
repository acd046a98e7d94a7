"""The watch list: clips that are worth a second look, each beside the runner's last one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from django.utils.translation import gettext

from ml.regression import watch
from webapp.analysis.results import clip_results
from webapp.formats import roughly
from webapp.races.models import Race

_COLUMNS = (
    *("pk", "runner_id", "point_id", "gait"),
    *("actual_seconds", "split_doubt", "difference_seconds", "margin_seconds"),
)


@dataclass
class Entry:
    # Both as `clip_results` gives them.
    clip: Any
    earlier: Any
    reasons: list[str] = field(default_factory=list)


def watch_list(race: Race) -> list[Entry]:
    """Furthest along the course first."""
    clips = clip_results(race).filter(
        predicted_seconds__isnull=False, runner__isnull=False, point__isnull=False
    )
    entries, latest = [], dict[int, Any]()
    legs = defaultdict(list)
    # Plain rows, since building every clip with its runner and recording would be most of the work.
    for clip in clips.order_by("point__order", "pk").values_list(*_COLUMNS, named=True):
        entry = Entry(clip, latest.get(clip.runner_id))
        entries.append(entry)
        latest[clip.runner_id] = clip
        if entry.earlier:
            legs[entry.earlier.point_id, clip.point_id].append(entry)
        is_timed = clip.actual_seconds is not None and not clip.split_doubt
        if is_timed and watch.looks_further(clip.difference_seconds, clip.margin_seconds):
            ahead = roughly(clip.difference_seconds)
            entry.reasons.append(
                gettext("Looks {ahead} further into the race than they are.").format(ahead=ahead)
            )
    for leg in legs.values():
        gaits = np.array([(entry.earlier.gait, entry.clip.gait) for entry in leg])
        for entry, changes in zip(leg, watch.gait_changes(gaits[:, 0], gaits[:, 1]), strict=True):
            entry.reasons += changes
    listed = [entry for entry in reversed(entries) if entry.reasons]
    ids = {row.pk for entry in listed for row in (entry.clip, entry.earlier) if row}
    whole = clips.select_related("track").defer("track__boxes").in_bulk(ids)
    return [
        Entry(whole[each.clip.pk], each.earlier and whole.get(each.earlier.pk), each.reasons)
        for each in listed
        if each.clip.pk in whole
    ]
