"""Embedding many clips side by side, and going on from where an earlier run stopped."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from ml.encoders import pipeline as stages
from ml.encoders.backbones.batch import MOST_CLIPS
from ml.encoders.backbones.streams import placement
from ml.encoders.embeddings import Embeddings, is_built_in
from ml.encoders.interface import Arrays, Encoder, Shot, encode
from ml.encoders.masking import SIDE
from ml.encoders.own import OwnEncoder, require_same_shapes
from ml.encoders.recipe import Recipe
from ml.errors import InputError
from ml.files import written_whole
from ml.library.networks import Networks
from ml.library.runners import Clip
from ml.library.saved_work import SavedWork
from ml.progress import Progress, Say
from ml.threads import core_count, mapped_ahead
from ml.versions import library_versions
from ml.video import h264

_MASKED_QUALITY = {"preset": "veryfast", "crf": "12"}


@dataclass(frozen=True)
class Wanted:
    """What to make of each clip."""

    contexts: Sequence[str]
    own: Sequence[OwnEncoder] = ()
    masked_folder: Path | None = None
    # Built-in encoders that are wanted without the context that brings them.
    measures: Sequence[Encoder] = ()
    # Whether the user's encoders get the context `full` in place of the runner.
    own_see_whole_frame: bool = False


class Embedder:
    def __init__(
        self,
        clips: list[Clip],
        wanted: Wanted,
        recipe: Recipe,
        networks: Networks,
        progress: Progress,
    ) -> None:
        self._clips, self._wanted, self._networks = clips, wanted, networks
        self._progress, pipeline = progress, networks.pipeline(recipe, progress)
        at_once = min(len(clips), max(2, core_count() // 2), MOST_CLIPS)
        self._pipeline = replace(pipeline, clips_at_once=at_once)
        self._masked = _masked_paths(clips, wanted)

    def run(self, out: Path | None, say: Say) -> Embeddings:
        """With `out`, each clip is saved as it is done, until every one is in that file."""
        recipe = self._pipeline.recipe
        say(f"Recipe {recipe.fingerprint}: {recipe.summary}")
        saved = SavedWork(out, self._settings()) if out else None
        has_doubts = saved and self._wanted.own and saved.folder.is_dir()
        if saved and has_doubts and not self._own_encoders_agree_with(saved):
            say("An encoder or a setting is not as it was before, so nothing is reused.")
            saved.discard()
        rows: dict[str, Arrays] = {}
        failures, reused = {}, 0
        results = mapped_ahead(
            lambda clip: self._attempt(clip, saved), self._clips, self._pipeline.clips_at_once
        )
        for clip, (result, is_reused) in zip(self._clips, results, strict=True):
            if isinstance(result, InputError):
                failures[clip.name] = str(result)
                say(f"{clip.name}: {result}")
            else:
                rows[clip.name], reused = result, reused + is_reused
                require_same_shapes(*next(iter(rows.items())), clip.name, result)
                # Only now, or a clip of the wrong shape would stop the mended encoder too.
                if saved and not is_reused:
                    saved.put(_identity(clip), self._masked_files(clip), result)
            self._progress("Embedding", (len(rows) + len(failures)) / len(self._clips))
        if reused:
            say(f"{reused} of {len(self._clips)} clips were done by an earlier run.")
        embeddings = self._stacked(rows, failures)
        if out and saved and rows:
            embeddings.save(out)
            # Whoever puts the failures right runs this again, and need not wait for the rest.
            if not failures:
                saved.discard()
        return embeddings

    def _settings(self) -> Any:
        where = placement(self._networks.device, self._networks.precision)
        return [
            self._pipeline.recipe.fingerprint,
            sorted(self._wanted.contexts),
            [encoder.described for encoder in self._wanted.own],
            [where.device.type, str(where.dtype)],
            library_versions(),
        ]

    def _own_encoders_agree_with(self, saved: SavedWork) -> bool:
        """A function's values also depend on weights and modules, which only running it shows."""
        for clip in self._clips:
            with suppress(InputError):
                if before := saved.get(_identity(clip), self._masked_files(clip)):
                    break
        else:
            return False
        try:
            footage = clip.footage(self._pipeline)
            now = encode(
                self._shot(clip, footage, self._wanted.own_see_whole_frame), self._wanted.own
            )
        except InputError:
            return False
        return now.keys() == {name for name in before if not is_built_in(name)} and all(
            array.shape == before[name].shape
            and np.abs(array - before[name]).max() <= 1e-5 * np.abs(array).max()
            for name, array in now.items()
        )

    def _attempt(self, clip: Clip, saved: SavedWork | None) -> tuple[Arrays | InputError, bool]:
        """The clip's arrays or its fault, and whether an earlier run made them."""
        try:
            if saved and (arrays := saved.get(_identity(clip), self._masked_files(clip))):
                return arrays, True
            return self._embedded(clip), False
        except InputError as error:
            return error, False

    def _shot(self, clip: Clip, footage: stages.Footage, is_whole: bool) -> Shot:
        passage = stages.whole_frame(footage) if is_whole else clip.passage(footage, self._pipeline)
        return stages.shot_of(footage, passage)

    def _embedded(self, clip: Clip) -> Arrays:
        """Nobody is tracked unless something needs the runner."""
        wanted, pipeline = self._wanted, self._pipeline
        shot = cache(partial(self._shot, clip, clip.footage(pipeline)))
        arrays: Arrays = {}
        for is_whole in (False, True):
            contexts = [context for context in wanted.contexts if (context == "full") == is_whole]
            encoders: list[Encoder] = [
                *(wanted.own if wanted.own_see_whole_frame == is_whole else ()),
                *(() if is_whole else wanted.measures),
                *stages.encoders_for(contexts, pipeline),
            ]
            if encoders:
                arrays |= encode(shot(is_whole), encoders)
        for context, path in self._masked.get(clip.name, {}).items():
            with written_whole(path) as unfinished:
                frames = shot(context == "full").masked(context)
                h264.write(frames, (SIDE, SIDE), unfinished, _MASKED_QUALITY)
        return arrays

    def _masked_files(self, clip: Clip) -> list[Path]:
        return list(self._masked.get(clip.name, {}).values())

    def _stacked(self, rows: dict[str, Arrays], failures: dict[str, str]) -> Embeddings:
        names = sorted(next(iter(rows.values()), ()))
        seen = {"context": "full"} if self._wanted.own_see_whole_frame else {}
        return Embeddings(
            list(rows),
            {name: np.stack([row[name].ravel() for row in rows.values()]) for name in names},
            self._pipeline.recipe.described(),
            {
                name: encoder.described | seen
                for encoder in self._wanted.own
                for name in sorted(encoder.array_names)
            },
            any(clip.video.is_simulated for clip in self._clips if clip.name in rows),
            failures,
        )


def _identity(clip: Clip) -> Any:
    return [clip.video.digest, clip.track_id, repr(clip.target)]


def _masked_paths(clips: list[Clip], wanted: Wanted) -> dict[str, dict[str, Path]]:
    """For each clip and context: FOLDER/CONTEXT/, and the video's name under its own folders."""
    if not wanted.masked_folder:
        return {}
    contexts = [context for context in wanted.contexts if context != "bg"] or ["sb"]
    videos = {clip.name: Path(os.path.normpath(clip.video.path.absolute())) for clip in clips}
    root = os.path.commonpath([path.parent for path in videos.values()])
    paths = {}
    for clip in clips:
        name = str(videos[clip.name].relative_to(root)).removesuffix(".mp4")
        name += clip.name.removeprefix(clip.video.name) + ".mp4"
        paths[clip.name] = {context: wanted.masked_folder / context / name for context in contexts}
    written = {path.resolve() for own in paths.values() for path in own.values()}
    if written & {path.resolve() for path in videos.values()}:
        raise InputError(
            f"The masked clips would replace videos in {wanted.masked_folder}; save them in "
            "another folder."
        )
    return paths
