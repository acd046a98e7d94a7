"""The watch list: clips that are worth a second look, each beside the runner's last one."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ml.regression import watch
from webapp.analysis.results import clip_results
from webapp.formats import roughly
from webapp.races.models import Race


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
    for clip in clips.select_related("track").defer("track__boxes").order_by("point__order", "pk"):
        entry = Entry(clip, latest.get(clip.runner_id))
        entries.append(entry)
        latest[clip.runner_id] = clip
        if entry.earlier:
            legs[entry.earlier.point_id, clip.point_id].append(entry)
        is_timed = clip.actual_seconds is not None and not clip.split_doubt
        if is_timed and watch.looks_further(clip.difference_seconds, clip.margin_seconds):
            ahead = roughly(clip.difference_seconds)
            entry.reasons.append(f"Looks {ahead} further into the race than they are.")
    for leg in legs.values():
        gaits = np.array([(entry.earlier.gait, entry.clip.gait) for entry in leg])
        for entry, changes in zip(leg, watch.gait_changes(gaits[:, 0], gaits[:, 1]), strict=True):
            entry.reasons += changes
    return [entry for entry in reversed(entries) if entry.reasons]
