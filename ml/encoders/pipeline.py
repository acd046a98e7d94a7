"""From a video file to the embeddings of its runner."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from ml import video, weights
from ml.encoders import gait, gait_v1, masking, scene
from ml.encoders.backbones.streams import Stream, placement, stream_threads
from ml.encoders.flow import flow
from ml.encoders.interface import Arrays, Encoder, Shot, encode
from ml.encoders.recipe import BACKBONES, DETECTOR_FILES, VERSION, Recipe, rgb_file_of
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.tracking.camera import CameraPath
from ml.tracking.detection import Detector, Yolox, load_detector
from ml.tracking.passages import (
    MAX_CLIP_SECONDS,
    MAX_FRAMES,
    MIN_FRAMES,
    Passage,
    pointed_at,
    ranked_passages,
)
from ml.tracking.people import track_people, working_size
from ml.tracking.targets import Target
from ml.video.source import Source

# A longer video's working frames are not kept: its one window is decoded again instead.
_KEPT_FRAMES = 20 * video.FPS
_STILL_FRAMES = 16
# With fewer, a runner's boxes in two frames no longer overlap, and a step falls between frames.
LEAST_FPS = 4


@dataclass(frozen=True)
class Pipeline:
    recipe: Recipe
    detector: Detector
    # For finding a clip's runner. It is quicker, and does a little worse in a dense crowd.
    clip_detector: Detector
    rgb: Stream
    # None for a backbone that was trained on RGB alone.
    flow: Stream | None
    # How many threads embed with this pipeline at the same time.
    clips_at_once: int = 1


@dataclass
class Footage:
    """A video at the working size, which remembers its frames once they have been decoded."""

    path: Source
    info: video.VideoInfo
    size: tuple[int, int]
    kept: list[np.ndarray] | None = None

    def window(self, start: int, stop: int) -> Iterator[np.ndarray]:
        if self.kept:
            return iter(self.kept[start:stop])
        return video.frames(self.path, self.info, self.size, start, stop)


def load_pipeline(
    recipe: Recipe,
    folders: weights.Folders,
    device: str = "auto",
    precision: str = "auto",
    progress: Progress = no_progress,
) -> Pipeline:
    if recipe.version > VERSION:
        raise InputError(
            gettext(
                "These clips were embedded by a newer version of Splitsight; upgrade to add more."
            )
        )
    spec = BACKBONES[recipe.backbone]
    detector_file = DETECTOR_FILES[recipe.weight_set]
    detector = weights.obtain_exact(detector_file, recipe.detector_sha256, folders, progress)
    rgb_file = rgb_file_of(recipe.backbone, folders)
    rgb_path = flow_path = weights.obtain_exact(rgb_file, recipe.rgb_sha256, folders, progress)
    if spec.flow_file and recipe.flow_sha256:
        flow_path = weights.obtain_exact(spec.flow_file, recipe.flow_sha256, folders, progress)
    return _loaded(recipe, detector, rgb_path, flow_path, device, precision)


@lru_cache(maxsize=2)
def _loaded(
    recipe: Recipe, detector: Path, rgb_path: Path, flow_path: Path, device: str, precision: str
) -> Pipeline:
    where = placement(device, precision)
    general = load_detector(detector, str(where.device))
    is_shaped = isinstance(general, Yolox) and not recipe.detects_in_a_square
    return Pipeline(
        recipe,
        general,
        Yolox(detector, is_square=False) if is_shaped else general,
        Stream(recipe.backbone, rgb_path, 3, where),
        Stream(recipe.backbone, flow_path, 2, where) if recipe.has_flow_stream else None,
    )


def open_footage(path: Source, pipeline: Pipeline, info: video.VideoInfo | None = None) -> Footage:
    info = info or video.probe(path)
    if info.frame_count < MIN_FRAMES:
        raise InputError(
            gettext(
                "The video is only {seconds:.2f} s long; a clip needs at least one second."
            ).format(seconds=info.seconds)
        )
    if info.seconds > MAX_CLIP_SECONDS:
        raise InputError(
            gettext(
                "The video is over {minutes} minutes long; cut it to one runner's pass."
            ).format(minutes=MAX_CLIP_SECONDS // 60)
        )
    return Footage(path, info, working_size(info, pipeline.detector))


def find_passages(
    footage: Footage,
    pipeline: Pipeline,
    target: Target | None = None,
    progress: Progress = no_progress,
) -> list[Passage]:
    """Everyone in the footage, the likeliest runner first; or only the target, if one is given."""
    frame_count, camera, kept = footage.info.frame_count, CameraPath(), []
    detector = pipeline.clip_detector

    def sampled() -> Iterator[tuple[int, float, np.ndarray]]:
        for number, rgb in enumerate(_fast_enough(footage.window(0, frame_count))):
            if frame_count <= _KEPT_FRAMES:
                kept.append(rgb)
            if number % detector.frame_step == 0 or number == frame_count - 1:
                progress(gettext("Tracking"), number / frame_count)
                camera.add(number, rgb)
                yield number, number / video.FPS, rgb

    tracks = track_people(sampled(), footage.size, detector)
    footage.kept = kept
    drift = camera.drift(tracks, frame_count)
    if target:
        tracks = [pointed_at(tracks, *located(target, footage))]
    return ranked_passages(tracks, drift, footage.size)


def _fast_enough(frames: Iterator[np.ndarray]) -> Iterator[np.ndarray]:
    """Counts the source's own frames: at 25 fps, each is the same array for as long as it shows."""
    count, own_count, previous = 0, 0, None
    for rgb in frames:
        count, own_count, previous = count + 1, own_count + (rgb is not previous), rgb
        yield rgb
    if round(fps := own_count * video.FPS / count) < LEAST_FPS:
        raise InputError(
            gettext(
                "The video's frame rate is too low to show running: {fps:.1f} frames a second, "
                "where it takes {least}. Use the camera's own file, not a time-lapse."
            ).format(fps=fps, least=LEAST_FPS)
        )


def located(target: Target, footage: Footage) -> tuple[int, np.ndarray]:
    """The target's frame at 25 fps, and its box at the working size."""
    info = footage.info
    seconds = video.source_frame_seconds(footage.path, info, target.frame)
    box = np.array([target.left, target.top] * 2) + np.array([0, 0, target.width, target.height])
    scale = np.divide(footage.size, (info.source_width, info.source_height))
    return round(seconds * video.FPS), box * np.tile(scale, 2)


def whole_frame(footage: Footage) -> Passage:
    """The central square of the middle 7 s, for the `full` context."""
    frame_count = min(footage.info.frame_count, MAX_FRAMES)
    start = (footage.info.frame_count - frame_count) // 2
    return Passage(start, masking.centre_boxes(frame_count, footage.size))


def shot_of(footage: Footage, passage: Passage) -> Shot:
    frames = list(footage.window(passage.start_frame, passage.stop_frame))
    return Shot(passage, frames, footage.size)


def runner_encoder(pipeline: Pipeline, context: str) -> Encoder:
    """The backbone's streams on the runner, over the background that the context names."""
    return lambda shot: _streams(pipeline, masking.mask(*shot.squares(), context), context)


def background_encoder(pipeline: Pipeline) -> Encoder:
    """The backbone's streams on the scene without the runner."""
    return lambda shot: _streams(pipeline, _scenery(shot), "bg")


def scene_encoder(shot: Shot) -> Arrays:
    return {"scene": scene.measure(shot.frames, shot.passage.boxes)}


def gait_encoder(shot: Shot) -> Arrays:
    return {"gait": gait.measure(shot.frames, shot.pixel_boxes, shot.size[0])}


def _first_gait_encoder(shot: Shot) -> Arrays:
    return {"gait": gait_v1.measure(shot.frames, shot.pixel_boxes, shot.size[0])}


ESTIMATE_ENCODERS: Sequence[Encoder] = (gait_encoder, scene_encoder)


def encoders_for(contexts: Sequence[str], pipeline: Pipeline) -> list[Encoder]:
    encoders: list[Encoder] = []
    for context in contexts:
        if context == "bg":
            encoders.append(background_encoder(pipeline))
        else:
            encoders.append(runner_encoder(pipeline, context))
        if context == "sb":
            encoders += ESTIMATE_ENCODERS if pipeline.recipe.has_scene else [_first_gait_encoder]
    return encoders


def embed(
    footage: Footage,
    passage: Passage,
    contexts: Sequence[str],
    pipeline: Pipeline,
    progress: Progress = no_progress,
    before_the_backbone: Callable[[Arrays], None] | None = None,
) -> Arrays:
    """Vectors named `{context}_{rgb or flow}_{width}`, and with `sb` also `gait` and `scene`.

    `before_the_backbone` is given those two as soon as they are known. The estimate needs no more.
    """
    shot, encoders = shot_of(footage, passage), encoders_for(contexts, pipeline)
    first: Arrays = {}
    if before_the_backbone and scene_encoder in encoders:
        before_the_backbone(first := encode(shot, ESTIMATE_ENCODERS))
        encoders = [each for each in encoders if each not in ESTIMATE_ENCODERS]
    return encode(shot, encoders, progress) | first


def _streams(pipeline: Pipeline, clip: masking.Masked, context: str) -> Arrays:
    threads = stream_threads(pipeline.clips_at_once)
    streams = {"rgb": threads.submit(pipeline.rgb, clip)}
    if pipeline.flow:
        streams["flow"] = threads.submit(_embed_flow, clip, pipeline.flow, pipeline.recipe.flow)
    return {
        f"{context}_{name}_{len(vector)}": vector
        for name, future in streams.items()
        for vector in future.result()
    }


def _scenery(shot: Shot) -> masking.Masked:
    """The whole frame without the runner, as a still of fixed length.

    A square placed around the track, or a clip as long as the passage, would tell the control how
    fast the runner went.
    """
    boxes = shot.passage.boxes
    squares, edges = masking.framed(shot.frames, np.tile([0, 0, 1, 1], (len(boxes), 1)), shot.size)
    corner, sides = np.tile(edges[0, :2], 2), np.tile(edges[0, 2:] - edges[0, :2], 2)
    clip = masking.mask(squares, np.round(corner + boxes * sides).astype(int), "bg")
    return masking.Masked(clip.frames[:_STILL_FRAMES], clip.background, clip.boxes[:_STILL_FRAMES])


def _embed_flow(clip: masking.Masked, stream: Stream, method: str) -> list[np.ndarray]:
    return stream(flow(clip, method))
