"""A race's route, and what follows from it for the recording points."""

import json
from collections.abc import Sequence
from hashlib import md5
from typing import NamedTuple

import numpy as np
from django.utils.translation import gettext

from ml.route.gpx import Waypoint
from ml.route.line import Line
from ml.route.placing import Course, Placing, is_about, place, runs_backwards
from ml.timing.wording import KM_PER_UNIT
from webapp.base.cache import RaceCache
from webapp.base.units import distance, height
from webapp.races.course import finish_of, has_given_km
from webapp.races.models import Race, RecordingPoint, Route
from webapp.races.stamps import stamp_of

_DERIVED = ("route_km", "climb_m", "altitude_m", "km_by_route", "km")


class Fit(NamedTuple):
    """A route beside the points as they are now."""

    route: Route
    line: Line  # in running order, and maybe one lap
    is_turned: bool  # from the stored line, since the points run the other way along that
    runs_backwards: bool | None  # against the points; None if they fit either direction
    points: Sequence[RecordingPoint]
    course: Course
    placing: Placing | None  # None if the line is not as long as the course

    @property
    def whole_line(self) -> Line:
        return self.placing.line if self.placing else self.line

    @property
    def version(self) -> str:
        """Pages send it back, so that a second click on Reverse does not undo the first."""
        return md5(json.dumps(self.line.as_json()).encode(), usedforsecurity=False).hexdigest()


def course_of(points: Sequence[RecordingPoint]) -> Course:
    given_km = [point.km if has_given_km(point) else None for point in points]
    altitude_m = np.array([point.listed_altitude_m for point in points], float)
    names = [point.name for point in points]
    return Course(names, np.array(given_km, float), altitude_m, bool(finish_of(points)))


def fit_of(route: Route, points: Sequence[RecordingPoint]) -> Fit:
    line, waypoints = Line.from_json(route.line), [Waypoint(*each) for each in route.waypoints]
    course = course_of(points)
    is_backwards = runs_backwards(line, waypoints, course)
    if is_turned := bool(is_backwards) and not route.has_stated_direction:
        line, is_backwards = line.reversed(), False
    return Fit(route, line, is_turned, is_backwards, points, course, place(line, waypoints, course))


def stored_fit(race: Race) -> Fit | None:
    route = Route.objects.filter(race=race).first()
    return fit_of(route, list(race.points.all())) if route else None


_fits = RaceCache[Fit | None]()


def kept_fit(race: Race) -> Fit | None:
    """For pages that only read it. Nobody may change what it holds."""
    return _fits.get(race.pk, stamp_of(race).base, lambda: stored_fit(race))


def follow_route(race: Race) -> bool:
    """Returns whether a point's distance changed."""
    fit, has_moved = stored_fit(race), False
    points = fit.points if fit else list(race.points.all())
    rows = np.full((len(points), 4), np.nan)
    if fit and (placing := fit.placing):
        line, route_km = placing.line, placing.route_km
        heights = (line.at(route_km, each).round() for each in (line.climb_m, line.altitude_m))
        rows = np.column_stack([route_km.round(3), *heights, placing.km])
    for point, row in zip(points, rows.tolist(), strict=True):
        along_km, climb_m, altitude_m, km = (None if np.isnan(value) else value for value in row)
        if climb_m is None:
            climb_m, altitude_m = point.listed_climb_m, point.listed_altitude_m
        kms = (None, point.km) if has_given_km(point) else (km, km)
        derived = dict(zip(_DERIVED, (along_km, climb_m, altitude_m, *kms), strict=True))
        if any(getattr(point, name) != value for name, value in derived.items()):
            has_moved |= derived["km"] != point.km
            race.points.filter(pk=point.pk).update(**derived)
    return has_moved


def length_problem(fit: Fit, units: str) -> str:
    given_km = float(np.nanmax(fit.course.km))
    sentence = gettext("The GPX track is {drawn} long, but the points go to {given}.").format(
        drawn=distance(fit.line.length_km, units), given=distance(given_km, units)
    )
    if is_about(given_km * KM_PER_UNIT["miles"], fit.line.length_km):
        return f"{sentence} {gettext('Were their distances typed in miles and read as km?')}"
    if is_about(given_km, 2 * fit.line.length_km):
        return f"{sentence} {gettext('If the course goes out and back, export both ways.')}"
    return f"{sentence} {gettext('Is it of another distance, or of another year?')}"


def remarks(fit: Fit, units: str) -> list[str]:
    """What a director should check or put right."""
    if not fit.placing:
        return [length_problem(fit, units), gettext("Until they agree, no point is placed on it.")]
    sentences, line, backwards = [], fit.line, fit.runs_backwards
    if backwards:
        sentences.append(gettext("It fits the points better the other way round."))
    elif backwards is None and not fit.route.has_stated_direction:
        sentences.append(gettext("The file does not show which way the course is run."))
        if line.has_heights and not line.is_loop:
            first, last = (height(metres, units) for metres in line.altitude_m[[0, -1]])
            sentence = gettext("It is taken to start at {first} and end at {last}.")
            sentences.append(sentence.format(first=first, last=last))
        sentences.append(gettext("If it is drawn the wrong way, reverse it."))
    if not line.has_heights:
        sentences.append(gettext("It has no elevation, so there is no profile and no climb."))
    is_lost = np.isnan(fit.placing.route_km)
    if lost := [point.name for point, flag in zip(fit.points, is_lost, strict=True) if flag]:
        sentence = gettext("Give a distance to place these on it: {points}.")
        sentences.append(sentence.format(points=", ".join(lost)))
    return sentences
