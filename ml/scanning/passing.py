"""Which tracks are people going by, and when each passes."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from ml.bibs.reading import BibChange
from ml.bibs.views import best_views
from ml.scanning.ground import at_edge, at_side, course, outward_heights
from ml.scanning.joining import Batch, batches, is_echo
from ml.scanning.parts import Part
from ml.scanning.rules import Rules, feet_shares
from ml.tracking.passages import MIN_FRAMES, Passage, best_window, steadied_boxes, travel_heights
from ml.tracking.tracks import Track, overlaps
from ml.tracking.trails import later, trail_of_track
from ml.video import FPS

_LEAST_DETECTIONS = 3
# Of a track's usual score.
_FAINT_SHARE = 0.5
# Some three metres. In a tight view, crossing half the picture will do.
_LEAST_TRAVEL_HEIGHTS = 1.8
_LEAST_TRAVEL_WIDTHS = 0.5
_LEAST_EXIT_HEIGHTS = 0.55
_EDGES = (at_side, at_edge)
# Someone who comes straight at the camera goes sideways only a little before a side cuts them.
_LEAST_OUTWARD_HEIGHTS, _LEAST_OUTWARD_HEIGHTS_PER_SECOND = 0.09, 0.2
# Someone who neither enters nor leaves by an edge must keep going, as a marshal does not.
_LEAST_HEIGHTS_PER_SECOND = 0.35
_COURSE_SECONDS = 3.5
# A runner who passes in front of a bicycle has it under them only for a moment.
_CYCLIST_SCORE = 0.25
# How long someone who ends up hidden behind another is taken to have gone on.
_MAX_UNSEEN_SECONDS = 4.0


def find_passages(
    parts: Iterable[tuple[int, Part]],
    file_frames: Sequence[range],
    rules: Rules,
    is_growing: bool = False,
    bib_changes: Sequence[BibChange] = (),
) -> Iterator[Passage]:
    """`file_frames` says which frames of the stretch each file holds; `batches` has the rest.

    Times and frames count from the start of the stretch. A window never spans two files.
    """
    for batch in batches(parts, is_growing, bib_changes):
        origin_seconds = batch.origin_frame / FPS
        for track in batch.ended:
            seconds = _passing_seconds(track, batch, rules)
            if seconds is None or is_echo(track, batch.everyone):
                continue
            views = best_views(track, batch.everyone, batch.size)
            yield replace(
                _window(track, batch, file_frames),
                seconds=origin_seconds + seconds,
                trail=later(trail_of_track(track, batch.size), origin_seconds),
                views=[replace(view, seconds=origin_seconds + view.seconds) for view in views],
                colours=track.colours,
                is_cyclist=track.bicycle_score >= _CYCLIST_SCORE,
            )


def _passing_seconds(track: Track, batch: Batch, rules: Rules) -> float | None:
    heeded = rules.heeds(feet_shares(track.boxes, batch.size))
    if heeded.sum() < _LEAST_DETECTIONS:
        return None
    track = track.where(heeded)
    if rules.line:
        return rules.crossing_seconds(track.seconds, feet_shares(track.boxes, batch.size))
    return _nearest_seconds(track, batch) if _goes_by(track, batch) else None


def _goes_by(track: Track, batch: Batch) -> bool:
    # As the detector loses someone who stands, its last faint boxes may slide onto anything.
    is_clear = track.scores >= _FAINT_SHARE * np.median(track.scores)
    boxes = steadied_boxes(track.where(is_clear), batch.drift)
    travel = travel_heights(boxes)
    across_widths = np.ptp(boxes[:, [0, 2]], axis=0).min() / batch.size[0]
    keeps_going = travel >= _LEAST_HEIGHTS_PER_SECOND * np.ptp(track.seconds)
    if _hurries_out(track, batch):
        return True
    # A box that the picture's side cuts grows as someone leans in, which is not travel.
    if (~at_side(track.boxes, batch.size)).sum() < _LEAST_DETECTIONS:
        return bool(across_widths >= _LEAST_TRAVEL_WIDTHS)
    # A short track that ends behind someone is likelier the start of another than a person.
    least_heights = _LEAST_TRAVEL_HEIGHTS * (2 if _hidden_by(track, batch) else 1)
    if travel >= least_heights or across_widths >= _LEAST_TRAVEL_WIDTHS:
        return bool(keeps_going or at_edge(track.boxes[[0, -1]], batch.size).any())
    # In a crowd a runner may show only at the last moment. Each leaves once, so none is doubled.
    ends = track.boxes[[0, -1]]
    leaves = any(last and not first for first, last in (at(ends, batch.size) for at in _EDGES))
    return bool(keeps_going and travel >= _LEAST_EXIT_HEIGHTS and leaves)


def _hurries_out(track: Track, batch: Batch) -> bool:
    """Whether someone makes for a side of the picture all the time that they are seen."""
    cut = at_side(track.boxes, batch.size)
    # The last sliver of someone who has been counted often gets a track of its own.
    if not cut[-1] or (cut.all() and len(cut) <= _LEAST_DETECTIONS):
        return False
    pose = batch.drift[track.frames]
    boxes = track.boxes + np.tile(pose[:, :2] - pose[-1, :2], 2) / pose[-1, 2]
    least = max(_LEAST_OUTWARD_HEIGHTS, _LEAST_OUTWARD_HEIGHTS_PER_SECOND * np.ptp(track.seconds))
    return outward_heights(boxes, batch.size) >= least


def _nearest_seconds(track: Track, batch: Batch) -> float | None:
    """When someone is nearest to the camera, of the instants when the picture holds them."""
    window = best_window(track, batch.drift, batch.size)
    busiest = track.cut(window.start_frame, window.stop_frame)
    busiest = busiest if len(busiest.frames) > 1 else track
    middle = float(np.median(busiest.seconds))
    line = course(busiest, batch.size, middle, max(_COURSE_SECONDS, np.ptp(busiest.seconds) / 2))
    first, last = _held_seconds(track, batch.size)
    if line.nearest_seconds > track.seconds[-1] and (cover := _hidden_by(track, batch)):
        # Someone who never comes out from behind another has gone by with them. If that other
        # stays for long, they do come out, and are counted then.
        leaves = _held_seconds(cover, batch.size)[1]
        return max(last, leaves) if leaves - last <= _MAX_UNSEEN_SECONDS else None
    return float(np.clip(line.nearest_seconds, first, last))


def _held_seconds(track: Track, size: tuple[int, int]) -> tuple[float, float]:
    """The first and the last instant at which the picture's sides do not cut the person."""
    held = track.seconds[~at_side(track.boxes, size)]
    seconds = held if len(held) else track.seconds
    return float(seconds[0]), float(seconds[-1])


def _hidden_by(track: Track, batch: Batch) -> Track | None:
    """Whoever is at the spot inside the picture where a track stops, and is seen afterwards."""
    last = track.seconds[-1:]
    others = [t for t in batch.everyone if t.seconds[0] <= last[0] < t.seconds[-1] - 0.3]
    if not others or at_edge(track.boxes[-1], batch.size):
        return None
    shared = overlaps(track.boxes[-1:], np.vstack([other.boxes_at(last) for other in others]))[0]
    return others[shared.argmax()] if shared.any() else None


def _window(track: Track, batch: Batch, file_frames: Sequence[range]) -> Passage:
    windows = []
    for frames in file_frames:
        piece = track.cut(frames.start - batch.origin_frame, frames.stop - batch.origin_frame)
        if len(piece.frames):
            window = best_window(piece, batch.drift, batch.size)
            start = window.start_frame + batch.origin_frame
            # A fast runner close by is gone in under a second, which is too short to embed.
            short = max(0, min(MIN_FRAMES, len(frames)) - len(window.boxes))
            before = min(short, start - frames.start)
            boxes = np.pad(window.boxes, ((before, short - before), (0, 0)), "edge")
            windows.append(Passage(start - before, boxes, window.interest))
    return max(windows, key=lambda window: window.interest)
