"""The steps that read video: track, mask and embed."""

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import numpy as np

from ml import video as decoding
from ml.encoders import pipeline as stages
from ml.encoders.embeddings import Embeddings
from ml.encoders.own import GivenEncoders, own_encoders
from ml.encoders.recipe import CONTEXTS, obtain_detector
from ml.errors import InputError
from ml.files import require_not_footage
from ml.library.embedding import Embedder, Wanted
from ml.library.networks import Networks
from ml.library.runners import Clip, GivenTracks, TrackId, Tracks, clips_of
from ml.progress import Progress, Say, no_progress
from ml.tracking.detection import load_detector
from ml.tracking.people import motchallenge_rows
from ml.tracking.targets import Target, read_targets

# One video, or several.
Videos = Path | str | Iterable[Path | str]
# A table of targets, or each video's.
Targets = Path | str | Mapping[str, Target]
USUAL_CONTEXTS = ("sb", "bg")
# Python shows a warning on standard error unless the caller has set up logging otherwise.
warn: Say = logging.getLogger("ml.library").warning


def track(
    video: Path | str, *, networks: Networks | None = None, progress: Progress = no_progress
) -> np.ndarray:
    """Everyone's boxes, as rows of frame, id, left, top, width, height and score."""
    networks, info = networks or Networks(), decoding.probe(Path(video))
    detector = obtain_detector(networks.folders, networks.weights, progress)
    return motchallenge_rows(Path(video), info, load_detector(detector))


def mask(
    video: Path | str,
    context: str = "sb",
    *,
    tracks: GivenTracks | None = None,
    track_id: int | None = None,
    target: Target | None = None,
    networks: Networks | None = None,
    progress: Progress = no_progress,
) -> np.ndarray:
    """The runner's clip as the backbone sees it: RGB in uint8, of shape (frames, 224, 224, 3)."""
    _require_contexts([context])
    networks = networks or Networks()
    clip = clips_of([str(video)], tracks, track_id, {str(video): target} if target else {})[0]
    pipeline = networks.pipeline(networks.recipe(progress), progress)
    footage = clip.footage(pipeline)
    passage = stages.whole_frame(footage) if context == "full" else clip.passage(footage, pipeline)
    return stages.shot_of(footage, passage).masked(context)


def embed(
    videos: Videos,
    *,
    contexts: Sequence[str] = USUAL_CONTEXTS,
    encoders: GivenEncoders = (),
    tracks: Tracks | None = None,
    track_id: TrackId = None,
    targets: Targets | None = None,
    out: Path | str | None = None,
    save_masked: Path | str | None = None,
    networks: Networks | None = None,
    progress: Progress = no_progress,
    say: Say = warn,
) -> Embeddings:
    """A row for each video's runner. A video that fails is left out, and named in `failures`.

    With `out` the result is saved there, and a run that was interrupted goes on where it stopped.
    """
    _require_contexts(contexts)
    if not contexts and not encoders:
        raise InputError("There is nothing to make; name a context, or give your own encoder.")
    if out:
        require_not_footage(Path(out))
    clips = clips_in(videos, tracks, track_id, targets)
    wanted = Wanted(
        list(dict.fromkeys(contexts)),
        own_encoders(encoders),
        Path(save_masked) if save_masked else None,
        own_see_whole_frame=set(contexts) == {"full"},
    )
    networks = networks or Networks()
    embedder = Embedder(clips, wanted, networks.recipe(progress), networks, progress)
    return embedder.run(Path(out) if out else None, say)


def names_of(videos: Videos) -> list[str]:
    given = [videos] if isinstance(videos, Path | str) else videos
    if not (names := list(dict.fromkeys(map(str, given)))):
        raise InputError("There are no videos to embed.")
    return names


def clips_in(
    videos: Videos, tracks: Tracks | None, track_id: TrackId, targets: Targets | None
) -> list[Clip]:
    names = names_of(videos)
    if isinstance(targets, Path | str):
        targets = read_targets(Path(targets), names)
    return clips_of(names, tracks, track_id, {str(k): v for k, v in (targets or {}).items()})


def _require_contexts(contexts: Sequence[str]) -> None:
    if not set(contexts) <= set(CONTEXTS):
        raise InputError(f"The contexts are {', '.join(CONTEXTS)}; give a list of some of those.")
