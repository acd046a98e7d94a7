"""Race time from video: a curve for each named array, and a blend that leans on the best of them.

The scene has a curve for each recording point, and one for all of them, since dusk at one camera
tells of dusk at the next. A new clip is matched to a point by its picture, so a prediction needs
nothing but the video. Nothing that is fitted has a row for each clip.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from ml.encoders import gait, scene
from ml.errors import InputError
from ml.language import gettext
from ml.progress import Progress, no_progress
from ml.regression import curve, light
from ml.regression.algebra import Arrays, batches, standardiser
from ml.regression.calibration import COVERAGE
from ml.regression.configs import GAIT, SCENE
from ml.regression.labels import Labels, without_lone_clips
from ml.regression.protocols import Fold

# Raise this when the stored arrays change their meaning.
FORMAT = 1
Vectors = Mapping[str, np.ndarray]

# Fitting is cubic in the clips, and more than these add little.
_MOST_CLIPS = 2000
# With fewer clips, what is usual at a point is taken from the other points.
_CLIPS_TO_KNOW_A_VIEW = 8
# The average and the main axes of fewer clips than this would give each of them back.
_LEAST_VIEW_CLIPS = 4
# A view learns what must not move an estimate from made-up copies: so many a clip, and at most.
_COPIES_A_CLIP, _MOST_COPIES = 3, 120
# A view that is a tenth further from a clip than another has under half its say.
_VIEW_SHARPNESS = 8
# In times the distance within which nearly every held-out clip lies.
_NOVEL_DISTANCES = 1.25
# The odds that a part may be given against the blend so far, at equal expected errors.
_ODDS = np.array([0.1, 0.3, 1, 3])
# A part joins the blend only if its gain is this many standard errors, and this share of the error.
_LEAST_GAIN_ERRORS, _LEAST_GAIN_SHARE = 2.0, 0.03
# One race cannot show how another day's weather will mislead its model, and at worst cloud leaves
# only a guess. This share of a guess's margin held 80% of the times on other simulated days.
_WEATHER_SHARE = 2 / 3


class Reading(NamedTuple):
    """One of each for every clip."""

    seconds: np.ndarray
    # The mean error to expect, before calibration.
    spread: np.ndarray
    out_of_range: np.ndarray
    # What the scene says alone, or NaN without one.
    scene_seconds: np.ndarray


class Estimate(NamedTuple):
    """One of each for every clip. The interval is meant to hold 80% of the true times."""

    seconds: np.ndarray
    low_seconds: np.ndarray
    high_seconds: np.ndarray
    out_of_range: np.ndarray


def _blended(parts: np.ndarray, odds: np.ndarray | float = 1.0) -> np.ndarray:
    """`parts` are as from `curve.read`. Each counts for more on the clips where it is surer."""
    weights = np.reshape(odds, (-1, 1)) / parts[:, 1] ** 2
    return (parts * (weights / weights.sum(0))[:, None]).sum(0)


def _odds(parts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    """The part with the least held-out error, and then each other that clearly lessens it."""

    def misses(odds: np.ndarray) -> np.ndarray:
        return np.abs(_blended(parts, odds)[0] - seconds)

    alone = np.eye(len(parts))
    odds, *others = sorted(alone, key=lambda each: misses(each).mean())
    for other in others:
        best = min((odds + share * other for share in _ODDS), key=lambda each: misses(each).mean())
        gains = misses(odds) - misses(best)
        chance = _LEAST_GAIN_ERRORS * gains.std() / np.sqrt(len(gains))
        if gains.mean() > max(chance, _LEAST_GAIN_SHARE * misses(odds).mean()):
            odds = best
    return odds


def _limit(distances: np.ndarray) -> float:
    return _NOVEL_DISTANCES * max(float(np.quantile(distances, 0.95)), 1e-6)


def _fit_scene(scenes: np.ndarray, labels: Labels, waves: np.ndarray) -> tuple[Any, np.ndarray]:
    """The clips come in order of their point."""
    views: dict[int, Any] = {}
    by_view, distances = np.zeros((2, len(labels))), np.zeros(len(labels))
    lined_up = []
    for point in np.unique(labels.points):
        rows = labels.points == point
        template, runners = light.template_of(scenes[rows]), labels.runners[rows]
        picked = curve.evenly(_COPIES_A_CLIP * rows.sum(), _MOST_COPIES) // _COPIES_A_CLIP
        blocks = light.in_view(scenes[rows], template)
        originals = [block[picked] for block in blocks]
        copies = light.in_view(light.copied(scenes[rows][picked]), template)
        fitted, by_view[:, rows] = curve.fit(
            blocks, labels.crt_seconds[rows], runners, waves, (originals, copies)
        )
        lined_up.append([light.anywhere(each, template) for each in (blocks, originals, copies)])
        distances[rows] = curve.held_out_distances(blocks[0], runners)
        views[point] = {"template": template.astype(np.float32), "curve": fitted}
    for point, view in views.items():
        rows = labels.points == point
        if rows.sum() < _CLIPS_TO_KNOW_A_VIEW:
            by_view[1, rows] = by_view[1, rows].clip(min=by_view[1].mean())
            bounds = view["curve"]["spread_bounds"]
            view["curve"]["spread_bounds"] = bounds.clip(min=by_view[1].mean())
            rows = np.ones(len(rows), bool)
        view["limit"] = np.array(_limit(distances[rows]))
    pooled, originals, copies = (
        [np.vstack(block) for block in zip(*each, strict=True)]
        for each in zip(*lined_up, strict=True)
    )
    anywhere, by_light = curve.fit(
        pooled, labels.crt_seconds, labels.runners, waves, (originals, copies)
    )
    numbered = {str(index): view for index, view in enumerate(views.values())}
    return {"views": numbered, "anywhere": anywhere}, _blended(np.array([by_view, by_light]))


def _read_scene(
    fitted: Any, scenes: np.ndarray, waves: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """As from `curve.read`, then each clip's distance in limits, and its share in each view."""
    views = [fitted["views"][str(index)] for index in range(len(fitted["views"]))]
    answers, distances, lined_up = [], [], []
    for view in views:
        blocks = light.in_view(scenes, view["template"])
        answers.append(curve.read(view["curve"], blocks, waves))
        lined_up.append(light.anywhere(blocks, view["template"]))
        distances.append(curve.distances(view["curve"]["spaces"]["0"], blocks[0]) + 1e-6)
    shares = (np.min(distances, 0) / distances) ** _VIEW_SHARPNESS
    shares /= shares.sum(0)
    seconds, spreads = np.stack(answers, axis=1)
    mean = (shares * seconds).sum(0)
    by_view = [mean, (shares * np.hypot(spreads, seconds - mean)).sum(0)]
    novelty = np.min(distances / np.array([[view["limit"]] for view in views]), 0)
    pooled = [(shares[..., None] * each).sum(0) for each in zip(*lined_up, strict=True)]
    by_light = curve.read(fitted["anywhere"], pooled, waves)
    return _blended(np.array([by_view, by_light])), novelty, shares.T


def _columns(name: str, values: np.ndarray) -> np.ndarray:
    """The gait gives what pages show of it, with NaN for a measure that is too unclear."""
    return gait.shown(values) if name == GAIT else values


def _standardiser(values: np.ndarray) -> Arrays:
    is_known = np.isfinite(values)
    means = np.nansum(values, 0) / is_known.sum(0).clip(min=1)
    mean, deviation = standardiser(np.where(is_known, values, means))
    return {"mean": mean, "deviation": deviation}


def _scaled(values: np.ndarray, by: Vectors) -> np.ndarray:
    return np.nan_to_num((values - by["mean"]) / by["deviation"])


def _flattened(tree: Mapping[str, Any], path: str) -> Arrays:
    arrays: Arrays = {}
    for name, value in tree.items():
        is_branch = isinstance(value, Mapping)
        arrays |= _flattened(value, f"{path}.{name}") if is_branch else {f"{path}.{name}": value}
    return arrays


def _tree(arrays: Vectors, root: str) -> dict[str, Any]:
    tree: dict[str, Any] = {root: {}}
    for path, array in arrays.items():
        *branches, leaf = path.split(".")
        if branches[:1] == [root]:
            branch = tree
            for name in branches:
                branch = branch.setdefault(name, {})
            branch[leaf] = array
    return tree[root]


@dataclass(frozen=True)
class Estimator:
    """A fitted estimate. `ml.regression.race_model.train` makes one and calibrates its interval."""

    fitted: Mapping[str, Any]

    @property
    def reads(self) -> dict[str, int]:
        """The name and width of each array that a prediction needs."""
        return dict(zip(*(self.fitted[key].tolist() for key in ("names", "widths")), strict=True))

    def calibrated(self, margin_spreads: float) -> Self:
        """With an interval of this many spreads to either side."""
        return replace(self, fitted={**self.fitted, "margin_spreads": np.array(margin_spreads)})

    def to_arrays(self) -> Arrays:
        return _flattened(self.fitted, "estimate")

    @classmethod
    def from_arrays(cls, arrays: Vectors) -> Self:
        """Other arrays may lie among those of `to_arrays`."""
        try:
            estimator = cls(_tree(arrays, "estimate"))
            if estimator.fitted["format"] > FORMAT:
                raise InputError(
                    gettext("The model is from a newer version of Splitsight; upgrade to use it.")
                )
            numbers = [a for a in estimator.to_arrays().values() if a.dtype.kind != "U"]
            blank = {name: np.broadcast_to(1.0, (1, n)) for name, n in estimator.reads.items()}
            with np.errstate(all="ignore"):
                if all(np.isfinite(each).all() for each in (*numbers, *estimator.predict(blank))):
                    return estimator
        except InputError:
            raise
        except (LookupError, ValueError, TypeError, AttributeError, MemoryError):
            pass
        raise InputError(gettext("The model is damaged: its arrays do not fit together."))

    def predict(self, vectors: Vectors, *, same_race: bool = False) -> Estimate:
        """`vectors` has a row for each clip in each array that the model `reads`."""
        reading = self.read(vectors)
        margins = self.margins(reading, same_race)
        low, high = (reading.seconds - margins).clip(min=0), reading.seconds + margins
        return Estimate(reading.seconds, low, high, reading.out_of_range)

    def margins(self, reading: Reading, same_race: bool) -> np.ndarray:
        """Half the width of each clip's interval."""
        margins = self.fitted["margin_spreads"] * reading.spread
        weather = 0 if same_race else _WEATHER_SHARE * self.fitted["guess_margin"]
        return np.hypot(margins, weather)

    def read(self, vectors: Vectors) -> Reading:
        _require(vectors, self.reads)
        count = len(vectors[next(iter(self.reads))])
        pieces = [
            self._read({name: vectors[name][rows].astype(float) for name in self.reads})
            for rows in batches(count)
        ]
        return Reading(*map(np.concatenate, zip(*pieces, strict=True)))

    def _read(self, vectors: Vectors) -> Reading:
        waves, parts, novelties, places = self.fitted["waves"], [], [], []
        for index, (name, values) in enumerate(vectors.items()):
            own = self.fitted["parts"][str(index)]
            if name == SCENE:
                answers, novelty, shares = _read_scene(own, values, waves)
                places = [shares]
            else:
                scaled = _scaled(_columns(name, values), own)
                answers = curve.read(own["curve"], [scaled, *places], waves)
                novelty = curve.distances(own["curve"]["spaces"]["0"], scaled) / own["limit"]
            parts.append(answers)
            novelties.append(novelty)
        odds = self.fitted["odds"]
        seconds, spread = _blended(np.array(parts), odds)
        # The scene says whether this is a known camera, even when it does not tell the time.
        counts = (odds >= odds.max()) | (np.array(list(vectors)) == SCENE)
        novelty = np.array(novelties)[counts].max(0)
        from_scene = parts[0][0] if places else np.full(len(seconds), np.nan)
        return Reading(seconds, spread * novelty.clip(min=1), novelty > 1, from_scene)


def _require(vectors: Vectors, widths: Mapping[str, int]) -> None:
    for name, width in widths.items():
        if name not in vectors:
            problem = gettext("The model reads an array called {name}, which these clips lack.")
        elif vectors[name].shape[1:] != (width,):
            problem = gettext(
                "The array {name} must have {width} columns, and a row for each clip."
            )
        elif not np.isfinite(vectors[name]).all():
            problem = gettext("The array {name} has values that are not finite.")
        else:
            continue
        raise InputError(problem.format(name=name, width=width))


def _guess_margin(labels: Labels) -> np.ndarray:
    """Half the width of an interval about each point's median."""
    times = (labels.crt_seconds[labels.points == point] for point in np.unique(labels.points))
    misses = np.concatenate([np.abs(own - np.median(own)) for own in times])
    return np.array(np.quantile(misses, COVERAGE))


def fit(vectors: Vectors, labels: Labels) -> Estimator:
    """On every array of `vectors`. Its interval is not calibrated."""
    # The scene comes first, since it tells the other parts at which point a clip is.
    names = sorted(vectors, key=lambda name: name != SCENE)
    widths = {name: scene.LENGTH if name == SCENE else vectors[name].shape[1] for name in names}
    _require(vectors, widths)
    rows = np.lexsort((labels.crt_seconds, labels.points))[curve.evenly(len(labels), _MOST_CLIPS)]
    kept, labels = without_lone_clips(labels[rows], _LEAST_VIEW_CLIPS if SCENE in names else 1)
    kept = kept[np.argsort(labels.points[kept], kind="stable")]
    rows, labels, waves = rows[kept], labels[kept], curve.random_waves()
    fitted, parts, places = {}, [], []
    own: dict[str, Any]
    for index, name in enumerate(names):
        values = vectors[name][rows].astype(float)
        if name == SCENE:
            own, answers = _fit_scene(values, labels, waves)
            places = [(labels.points[:, None] == np.unique(labels.points)).astype(float)]
        else:
            own = {**_standardiser(values := _columns(name, values))}
            scaled = _scaled(values, own)
            line, answers = curve.fit([scaled, *places], labels.crt_seconds, labels.runners, waves)
            limit = np.array(_limit(curve.held_out_distances(scaled, labels.runners)))
            own.update(curve=line, limit=limit)
        fitted[str(index)] = own
        parts.append(answers)
    return Estimator(
        {
            "format": np.array(FORMAT),
            "names": np.array(names),
            "widths": np.array(list(widths.values())),
            "waves": waves,
            "parts": fitted,
            "odds": _odds(np.array(parts), labels.crt_seconds),
            "guess_margin": _guess_margin(labels),
        }
    )


def held_out(
    vectors: Vectors, labels: Labels, folds: list[Fold], progress: Progress = no_progress
) -> Reading:
    """Each clip's reading from the fold that tested it, or NaN if none did."""
    table = np.full((len(Reading._fields), len(labels)), np.nan)
    for index, (train, test) in enumerate(folds):
        progress(gettext("Training"), index / len(folds))
        known, new = ({name: a[rows] for name, a in vectors.items()} for rows in (train, test))
        table[:, test] = fit(known, labels[train]).read(new)
    seconds, spread, out_of_range, scene_seconds = table
    return Reading(seconds, spread, out_of_range == 1, scene_seconds)
