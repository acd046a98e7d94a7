"""Finding the runner in a video: by Splitsight's tracker, or in the user's own tracks."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from ml import video
from ml.encoders import pipeline as stages
from ml.encoders.pipeline import Footage, Pipeline
from ml.errors import InputError, listed
from ml.tracking import motchallenge
from ml.tracking.camera import CameraPath
from ml.tracking.passages import MIN_FRAMES, Passage, best_window, doubt, pointed_at
from ml.tracking.people import working_size
from ml.tracking.targets import Target
from ml.tracking.tracks import Track
from ml.video.source import opened
from ml.video.tags import SIMULATED

# A MOTChallenge file, or its rows.
GivenTracks = Path | str | np.ndarray
# Or a folder of such files, or each video's.
Tracks = GivenTracks | Mapping[str, GivenTracks]
TrackId = int | Literal["all"] | None
_CAMERA_FRAME_STEP = 3


class Video:
    """What the clips of one video share. Each part is worked out when it is first needed."""

    def __init__(self, name: str, tracks: GivenTracks | InputError | None = None) -> None:
        self.name, self.path, self._tracks = name, Path(name), tracks
        self.has_own_tracks = tracks is not None
        self._tracks_name = Path(tracks).name if isinstance(tracks, Path | str) else "the tracks"

    @cached_property
    def info(self) -> video.VideoInfo:
        return video.probe(self.path)

    @cached_property
    def is_simulated(self) -> bool:
        with opened(self.path) as (container, _):
            return container.metadata.get("comment") == SIMULATED

    @cached_property
    def table(self) -> np.ndarray:
        assert self._tracks is not None
        if isinstance(self._tracks, InputError):
            raise self._tracks
        if isinstance(self._tracks, np.ndarray):
            return motchallenge.checked_tracks(self._tracks, self._tracks_name)
        return motchallenge.read_tracks(Path(self._tracks))

    @cached_property
    def digest(self) -> str:
        """Of the video's bytes and of its tracks."""
        assert self.info  # Probing says in words why a file cannot be read.
        with self.path.open("rb") as file:
            digest = hashlib.file_digest(file, "sha256")
        digest.update(self.table.tobytes() if self.has_own_tracks else b"")
        return digest.hexdigest()

    @cached_property
    def frame_seconds(self) -> np.ndarray:
        seconds = np.array([frame.seconds for frame in video.decoded(self.path, self.info)])
        if len(seconds) < max(2, (stages.LEAST_FPS - 0.5) * self.info.seconds):
            raise InputError(
                f"The video has only {len(seconds)} frames in {self.info.seconds:.1f} s; it takes "
                f"{stages.LEAST_FPS} a second to show running."
            )
        return np.maximum.accumulate(seconds)

    def tracks(self, size: tuple[int, int], track_id: int | None) -> list[tuple[int, Track]]:
        """The user's tracks that are long enough to embed, at 25 fps and at that size."""
        name, table = self._tracks_name, self.table
        if track_id is not None and not len(table := table[table[:, 1] == track_id]):
            ids = [f"{each:.0f}" for each in np.unique(self.table[:, 1])]
            raise InputError(f"There is no id {track_id} in {name}, only {listed(ids)}.")
        table = motchallenge.inside_video(table, name, self.info, len(self.frame_seconds))
        scale = np.divide(size, (self.info.source_width, self.info.source_height))
        tracks = [
            (identity, track.cut(0, self.info.frame_count))
            for identity, track in motchallenge.resampled(table, self.frame_seconds, scale)
        ]
        if long := [pair for pair in tracks if len(pair[1].frames) >= MIN_FRAMES]:
            return long
        raise InputError(f"In {name}, the runner is not in view for a whole second.")


@dataclass(frozen=True)
class Clip:
    """One row of the embeddings: a video, and what says who its runner is."""

    name: str
    video: Video
    track_id: int | None = None
    target: Target | None = None

    def footage(self, pipeline: Pipeline) -> Footage:
        path, info = self.video.path, self.video.info
        if self.video.has_own_tracks:
            # Nobody has to be found, so the video may have any length.
            return Footage(path, info, working_size(info, pipeline.detector))
        return stages.open_footage(path, pipeline, info)

    def passage(self, footage: Footage, pipeline: Pipeline) -> Passage:
        if self.video.has_own_tracks:
            return self._own_passage(footage)
        passages = stages.find_passages(footage, pipeline, self.target)
        if not self.target and doubt(passages):
            raise InputError(f"{doubt(passages)}; say who it is with --targets.")
        return passages[0]

    def _own_passage(self, footage: Footage) -> Passage:
        tracks = self.video.tracks(footage.size, self.track_id)
        if self.target:
            chosen = pointed_at([t for _, t in tracks], *stages.located(self.target, footage))
            tracks = [pair for pair in tracks if pair[1] is chosen]
        drift = np.tile([0.0, 0.0, 1.0], (footage.info.frame_count, 1))
        if len({identity for identity, _ in tracks}) > 1:
            drift = _camera_drift(footage, [track for _, track in tracks])
        windows = [(identity, _window(track, drift, footage.size)) for identity, track in tracks]
        best: dict[int, Passage] = {}
        for identity, window in sorted(windows, key=lambda pair: -pair[1].interest):
            best.setdefault(identity, window)
        ranked = list(best.values())
        if len(ranked) > 1 and doubt(ranked):
            raise InputError(
                f"{doubt(ranked)}; say which of the ids {listed(list(map(str, best)))} it is with "
                "--track-id or --targets."
            )
        return ranked[0]


def _window(track: Track, drift: np.ndarray, size: tuple[int, int]) -> Passage:
    """With the user's very boxes, which are not smoothed as a detector's are."""
    window = best_window(track, drift, size)
    boxes = track.cut(window.start_frame, window.stop_frame).boxes
    return replace(window, boxes=(boxes / np.tile(size, 2)).clip(0, 1))


def _camera_drift(footage: Footage, tracks: list[Track]) -> np.ndarray:
    camera, frame_count = CameraPath(), footage.info.frame_count
    for number, rgb in enumerate(footage.window(0, frame_count)):
        if number % _CAMERA_FRAME_STEP == 0:
            camera.add(number, rgb)
    return camera.drift(tracks, frame_count)


def clips_of(
    names: Sequence[str], tracks: Tracks | None, track_id: TrackId, targets: Mapping[str, Target]
) -> list[Clip]:
    """A clip for each video, or with the id "all" one called VIDEO#ID for each of its tracks."""
    if tracks is None:
        if track_id is not None:
            raise InputError("A track's id needs the tracks; give them with --tracks.")
        return [Clip(name, Video(name), None, targets.get(name)) for name in names]
    if isinstance(track_id, str) and track_id != "all":
        raise InputError(f'The track\'s id must be a number or "all", and is {track_id!r}.')
    if track_id is not None and targets:
        raise InputError("--track-id and --targets both say who the runner is; give one of them.")
    by_video, clips = _by_video(tracks, names), []
    for name in names:
        lacking = InputError(f"It has no tracks; name its file {Path(name).stem}.txt.")
        own = Video(name, by_video.get(name, lacking))
        if not isinstance(track_id, str):
            clips.append(Clip(name, own, track_id, targets.get(name)))
            continue
        try:
            ids = np.unique(own.table[:, 1]).astype(int).tolist()
            clips += [Clip(f"{name}#{identity}", own, identity) for identity in ids]
        except InputError:
            # It fails again when its turn comes, and is then listed with the others.
            clips.append(Clip(name, own))
    return clips


def _by_video(tracks: Tracks, names: Sequence[str]) -> Mapping[str, GivenTracks]:
    if isinstance(tracks, Mapping):
        return {str(name): own for name, own in tracks.items()}
    if not isinstance(tracks, np.ndarray):
        return motchallenge.track_files(Path(tracks), names)
    if len(names) > 1:
        raise InputError("For several videos, give a dict with each video's tracks.")
    return dict.fromkeys(names, tracks)
