"""From tracks to passages, and from passages to the runner of interest."""

from dataclasses import dataclass, field, replace

import numpy as np
from scipy.ndimage import median_filter

from ml.bibs.views import View
from ml.doubts import Doubt
from ml.errors import InputError
from ml.language import gettext
from ml.tracking.tracks import Track, heights, overlaps
from ml.tracking.trails import Trail
from ml.video import FPS

MIN_FRAMES = 1 * FPS
MAX_FRAMES = 7 * FPS
# The longest video that is tracked whole in search of one runner.
MAX_CLIP_SECONDS = 600

# Less than this is shifting one's feet. A slow walk is about 0.5 body heights a second.
_LEAST_TRAVEL_HEIGHTS = 0.7
_LEAST_HEIGHTS_PER_SECOND = 0.15
# Going faster than a jog makes nobody more likely to be the runner.
_JOG_HEIGHTS_PER_SECOND = 1.0
# Someone who comes toward the camera only grows; this is how far away they are taken to be.
_DISTANCE_HEIGHTS = 5
_CLOSE_CALL_SHARE = 0.5
# A box with this share inside another, for this share of its time, is no second person.
_PART_SHARE = 0.85
# The detector's jitter alone moves a standing person's box about this fast.
_STANDING_HEIGHTS_PER_SECOND = 0.04


@dataclass(frozen=True)
class Passage:
    """One person going by, with their best window of up to 7 s, which is what gets encoded."""

    # At 25 fps, from 0.
    start_frame: int
    # For each frame: left, top, right and bottom, as shares of the frame's width and height.
    boxes: np.ndarray
    # How much this looks like the person being filmed; zero for someone who stands about.
    interest: float = 0.0

    # Scanning a raw recording adds the rest. This is the instant at which they pass.
    seconds: float = np.nan
    # All the time that they are in view, which may be longer than the window.
    trail: Trail = field(default_factory=lambda: np.empty((0, 5)))
    views: list[View] = field(default_factory=list)
    colours: np.ndarray = field(default_factory=lambda: np.empty(0))
    is_cyclist: bool = False

    @property
    def stop_frame(self) -> int:
        return self.start_frame + len(self.boxes)

    @property
    def start_seconds(self) -> float:
        return float(self.trail[0, 0])

    @property
    def end_seconds(self) -> float:
        return max(self.seconds, float(self.trail[-1, 0]))


def travel_heights(boxes: np.ndarray) -> float:
    """How far someone gets from where they were, in their own body heights."""
    sizes = boxes[:, 2:] - boxes[:, :2]
    # Top and bottom must move the same way, and width and height must change the same way, so
    # that bending down, waving or being half hidden is not travel.
    across = _agreed(boxes[:, 0] - boxes[0, 0], boxes[:, 2] - boxes[0, 2])
    down = _agreed(boxes[:, 1] - boxes[0, 1], boxes[:, 3] - boxes[0, 3])
    growth = _agreed(*np.log(sizes / sizes[0]).T)
    in_picture = np.hypot(across, down) / np.median(sizes[:, 1])
    return float(np.hypot(in_picture, _DISTANCE_HEIGHTS * growth).max())


def _agreed(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.where(first * second > 0, np.minimum(np.abs(first), np.abs(second)), 0)


def steadied_boxes(track: Track, drift: np.ndarray) -> np.ndarray:
    """A box for each frame of the track's span, as a camera that stayed still would have it."""
    pose = drift[track.span]
    steadied = np.tile(pose[:, :2], 2) + pose[:, 2:] * track.filled_boxes()
    return median_filter(steadied, size=(FPS // 2 | 1, 1), mode="nearest")


def best_window(track: Track, drift: np.ndarray, size: tuple[int, int]) -> Passage:
    shares = (track.filled_boxes() / np.tile(size, 2)).clip(0, 1)
    steadied = steadied_boxes(track, drift)
    # The frames of a long gap are filled in, but nobody saw the person there.
    gap_frames = np.r_[0, np.diff(track.frames)][np.searchsorted(track.frames, track.span)]
    seen_heights = heights(shares) * (gap_frames <= FPS // 2)

    def window(offset: int) -> Passage:
        frames = slice(offset, offset + MAX_FRAMES)
        seconds, travel = len(shares[frames]) / FPS, travel_heights(steadied[frames])
        interest = 0.0
        if travel >= max(_LEAST_TRAVEL_HEIGHTS, _LEAST_HEIGHTS_PER_SECOND * seconds):
            speed = min(travel / seconds, _JOG_HEIGHTS_PER_SECOND)
            interest = float(seen_heights[frames].mean() * seconds * speed)
        return Passage(int(track.frames[0]) + offset, shares[frames], interest)

    offsets = range(0, max(0, len(shares) - MAX_FRAMES) + 1, FPS // 5)
    return max(map(window, offsets), key=lambda passage: passage.interest)


def ranked_passages(tracks: list[Track], drift: np.ndarray, size: tuple[int, int]) -> list[Passage]:
    """Everyone who is in view for long enough to embed, the likeliest runner first."""
    if not tracks:
        raise InputError(gettext("Nobody is in this video; check that it is the right file."))
    passages = [
        best_window(track, drift, size) for track in tracks if len(track.span) >= MIN_FRAMES
    ]
    if not passages:
        raise InputError(
            gettext("Nobody stays in view for a whole second; film the runner for longer.")
        )
    glimpsed = [track for track in tracks if len(track.span) < MIN_FRAMES]
    if any(passage.interest for passage in passages):
        moving = [passage for passage in passages if passage.interest]
        passages = [
            replace(each, interest=0.0) if any(_is_part(each, other) for other in moving) else each
            for each in passages
        ]
        return sorted(passages, key=lambda passage: -passage.interest)
    # A runner who flashed by must not leave the marshal as the only candidate.
    if any(travel_heights(steadied_boxes(t, drift)) >= _LEAST_TRAVEL_HEIGHTS for t in glimpsed):
        return passages
    return _ranked_without_travel(passages, size)


def _is_part(part: Passage, whole: Passage) -> bool:
    """A detector may box one person twice, such as with and without their poles."""
    start, stop = max(part.start_frame, whole.start_frame), min(part.stop_frame, whole.stop_frame)
    if stop - start < _PART_SHARE * len(part.boxes):
        return False
    inner, outer = (p.boxes[start - p.start_frame : stop - p.start_frame] for p in (part, whole))
    sides = np.minimum(inner[:, 2:], outer[:, 2:]) - np.maximum(inner[:, :2], outer[:, :2])
    own, other = ((boxes[:, 2:] - boxes[:, :2]).prod(1) for boxes in (inner, outer))
    is_inside = (sides.clip(min=0).prod(1) >= _PART_SHARE * own) & (own < other)
    return bool(is_inside.sum() >= _PART_SHARE * len(part.boxes))


def _ranked_without_travel(passages: list[Passage], size: tuple[int, int]) -> list[Passage]:
    """A treadmill, or a slow walk at the camera: whoever clearly stands out gets an interest."""

    def prominence(passage: Passage) -> float:
        seconds = len(passage.boxes) / FPS
        steady = median_filter(passage.boxes, size=(FPS // 2 | 1, 1), mode="nearest")
        speed = travel_heights(steady * np.tile(size, 2)) / seconds
        return float(heights(steady).mean() * seconds * max(speed, _STANDING_HEIGHTS_PER_SECOND))

    first, *others = sorted(passages, key=prominence, reverse=True)
    if others and prominence(others[0]) > _CLOSE_CALL_SHARE * prominence(first):
        return [first, *others]
    return [replace(first, interest=prominence(first)), *others]


def doubt(ranked: list[Passage]) -> Doubt | None:
    """Why a person has to say who the runner is, or None when it is clearly the first."""
    if not ranked[0].interest:
        return Doubt.NOBODY_MOVES
    if len(ranked) > 1 and ranked[1].interest > _CLOSE_CALL_SHARE * ranked[0].interest:
        return Doubt.WHICH_PERSON
    return None


def pointed_at(tracks: list[Track], frame: int, box: np.ndarray) -> Track:
    """The track whose box in that frame best matches the one given."""

    def overlap(track: Track) -> float:
        # The detector skips frames, so a track may start or end just short of this one.
        nearest = np.clip(frame, track.frames[0], track.frames[-1])
        if abs(nearest - frame) > FPS // 4:
            return 0
        return overlaps(track.filled_boxes()[[nearest - track.frames[0]]], box[None])[0, 0]

    best = max(tracks, key=overlap, default=None)
    if best is None or overlap(best) < 0.2:
        raise InputError(
            gettext("Nobody was found at the target's box; check its frame and pixels.")
        )
    return best
