"""The steps that learn from embeddings and use what was learnt: fit, predict and study."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from pathlib import Path
from typing import Any, NamedTuple

from ml.encoders import pipeline as stages
from ml.encoders.embeddings import Embeddings, is_built_in, require_same_encoders
from ml.encoders.own import GivenEncoders, own_encoders
from ml.encoders.recipe import CONTEXTS, Recipe
from ml.errors import InputError
from ml.library.embedding import Embedder, Wanted
from ml.library.networks import Networks
from ml.library.runners import TrackId, Tracks
from ml.library.videos import Targets, Videos, clips_in, names_of, warn
from ml.progress import Progress, Say, no_progress
from ml.regression.configs import GAIT, SCENE
from ml.regression.model_file import Model
from ml.study.dataset import doubts_about_units, read_dataset
from ml.study.labelling import GivenLabels
from ml.study.outcome import Outcome, carry_out
from ml.study.plan import Settings, plan_study
from ml.study.training import fit_races

# Or the path of their npz file.
GivenEmbeddings = Embeddings | Path | str
Race = tuple[GivenEmbeddings, GivenLabels]


class Prediction(NamedTuple):
    file: str
    crt_seconds: float
    # The 80% interval.
    low_seconds: float
    high_seconds: float
    # The clip is unlike the training clips, so the interval may not hold.
    out_of_range: bool


@dataclass(frozen=True)
class Predictions:
    rows: list[Prediction]
    # Why each video that has no row was left out.
    failures: dict[str, str]


def fit(
    *races: Race, config: str | None = None, progress: Progress = no_progress, say: Say = warn
) -> Model:
    """The site's estimate, from each race's embeddings and labels."""
    if not races or not all(isinstance(race, tuple) and len(race) == 2 for race in races):
        raise InputError("Give each race as a pair: fit((embeddings, labels), ...).")
    datasets = [read_dataset(*race) for race in races]
    for dataset in datasets:
        for note in (*dataset.notes, *doubts_about_units(dataset)):
            say(note)
    return fit_races(datasets, config, progress=progress)


def study(
    embeddings: GivenEmbeddings,
    labels: GivenLabels,
    *,
    other_race: Race | None = None,
    backbones: GivenEmbeddings | Sequence[GivenEmbeddings] = (),
    progress: Progress = no_progress,
    **settings: Any,
) -> Outcome:
    """`settings` may give `configs`, `regressors`, `protocols`, `repeats` and `seed`."""
    plan = plan_study(
        read_dataset(embeddings, labels),
        Settings(**{name: _several(value) for name, value in settings.items()}),
        read_dataset(*other_race) if other_race else None,
        [read_dataset(each, labels) for each in _several(backbones)],
    )
    return carry_out(plan, progress)


def predict(
    model: Model | Path | str,
    clips: Videos | Embeddings,
    *,
    same_race: bool = False,
    encoders: GivenEncoders = (),
    arrays: GivenEmbeddings | Sequence[GivenEmbeddings] = (),
    tracks: Tracks | None = None,
    track_id: TrackId = None,
    targets: Targets | None = None,
    networks: Networks | None = None,
    progress: Progress = no_progress,
    say: Say = warn,
) -> Predictions:
    """Videos are embedded by the model's own recipe, and only as far as the model reads them.

    Intervals allow for another day's weather, unless the clips are of the race that it learnt from.
    """
    model = model if isinstance(model, Model) else Model.load(model)
    clips = clips if isinstance(clips, Embeddings) else _videos_or_embeddings(names_of(clips))
    own = [name for name in model.estimator.reads if not is_built_in(name)]
    if not isinstance(clips, Embeddings):
        if own and not encoders and not arrays:
            raise InputError(
                f"The model reads your own {', '.join(own)}; give the encoder with --encoder, or "
                "the arrays with --arrays."
            )
        recipe, networks = model.own_recipe(), networks or Networks()
        networks.require_recipe(recipe)
        wanted, found = _wanted(model, recipe, encoders), clips_in(clips, tracks, track_id, targets)
        clips = Embedder(found, wanted, recipe, networks, progress).run(None, say)
    if not clips.files:
        return Predictions([], dict(clips.failures))
    clips = reduce(Embeddings.joined, _several(arrays), clips)
    theirs, ours = ((each.recipe or {}).get("fingerprint", "none") for each in (model, clips))
    # Arrays that were made elsewhere have no recipe, and need none.
    is_elsewhere = not clips.recipe and len(own) == len(model.estimator.reads)
    if model.recipe and theirs != ours and not is_elsewhere:
        raise InputError(
            f"The model is from another recipe, {theirs}, than the embeddings, {ours}; give the "
            "videos themselves, which are then embedded by the model's."
        )
    require_same_encoders(model.encoders, clips.encoders)
    estimate = model.estimator.predict(clips.arrays, same_race=same_race)
    columns = (column.tolist() for column in estimate)
    return Predictions(list(map(Prediction, clips.files, *columns)), dict(clips.failures))


def _several(given: Any) -> Any:
    """One name or file needs no list around it."""
    return [given] if isinstance(given, Embeddings | Path | str) else given


def _videos_or_embeddings(names: list[str]) -> list[str] | Embeddings:
    if not any(name.lower().endswith(".npz") for name in names):
        return names
    if len(names) > 1:
        raise InputError("Give videos or one npz file; add your own arrays with --arrays.")
    return Embeddings.load(names[0])


def _wanted(model: Model, recipe: Recipe, encoders: GivenEncoders) -> Wanted:
    """The scene and the gait need no backbone, which is most of the time that `embed` takes."""
    reads = model.estimator.reads
    prefixes = {name.partition("_")[0] for name in reads if is_built_in(name)}
    if GAIT in reads and not recipe.has_scene:
        prefixes.add("sb")
    measures = {} if "sb" in prefixes else {SCENE: stages.scene_encoder, GAIT: stages.gait_encoder}
    return Wanted(
        [context for context in CONTEXTS if context in prefixes],
        own_encoders(encoders),
        measures=[encoder for name, encoder in measures.items() if name in reads],
        own_see_whole_frame=any(each.get("context") == "full" for each in model.encoders.values()),
    )
